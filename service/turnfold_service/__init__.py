"""The service. Its public face is the protos, and CONTRIBUTING.md traces a move through it."""

__all__: list[str] = []
