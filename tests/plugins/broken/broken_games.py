"""Plug-ins that go wrong, each in its own place."""

from connect_four import ConnectFour


class RaisesOnAMove(ConnectFour):
    name = "raises-on-a-move"

    def parse_move(self, state, text):
        if text == "drop 7":
            raise KeyError("a secret card")
        return super().parse_move(state, text)


class RaisesInTheWorker(ConnectFour):
    name = "raises-in-the-worker"

    def from_observation(self, observation):
        raise RuntimeError("no idea")


class RaisesInTheList(ConnectFour):
    name = "raises-in-the-list"

    def components(self):
        raise RuntimeError("no idea")


class Impostor(ConnectFour):
    name = "oregon"
