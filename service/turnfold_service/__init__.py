"""The service: use cases, the Redis store and the gRPC edge. Its public face is the protos."""

__all__: list[str] = []
