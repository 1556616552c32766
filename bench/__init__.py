"""Measures the figures in docs/performance.md. Run `make bench ARGS=NAME` on an idle machine."""
