"""All that knows of Redis. The keys are described in docs/architecture.md."""
