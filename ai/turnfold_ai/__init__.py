"""The search, each game's knowledge, and the worker. All of it is internal."""

__all__: list[str] = []
