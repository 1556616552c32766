"""The service: use cases, the Redis store and the edges. Its public face is the protos."""

__all__: list[str] = []
