"""Fuzzes our own parsers. Each input must give a result or a clear error."""
