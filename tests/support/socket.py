"""The socket, spoken frame by frame through a WebSocket library that the server does not use."""

import itertools

from websockets.sync.client import connect

from turnfold.v1.socket_pb2 import ClientFrame, ServerFrame


def socket_url(server):
    return server.inside.http_url.replace("http", "ws", 1) + "/turnfold.v1.Socket"


class Socket:
    def __init__(self, url, **settings):
        self._connecting = connect(url, ping_interval=None, proxy=None, **settings)
        self._ids = itertools.count(1)

    def __enter__(self):
        self.ws = self._connecting.__enter__()
        return self

    def __exit__(self, *error):
        self._connecting.__exit__(*error)

    def send(self, **fields):
        self.ws.send(ClientFrame(**fields).SerializeToString())

    def open(self, request, token="", **fields):
        """A call of the MatchService method that takes this request. Gives its ID."""
        method = "turnfold.v1.MatchService/" + type(request).__name__.removesuffix("Request")
        call_id, data = next(self._ids), request.SerializeToString()
        self.send(call_id=call_id, method=method, token=token, request=data, **fields)
        return call_id

    def read(self):
        return ServerFrame.FromString(self.ws.recv(timeout=30))

    def call(self, request, token=""):
        """The next frame, which must be this call's."""
        call_id, frame = self.open(request, token), self.read()
        assert frame.call_id == call_id
        return frame

    def read_end(self):
        return next(frame for frame in iter(self.read, None) if frame.HasField("end")).end
