"""The asyncio client behind a blocking face, and matches to try either client on."""

import inspect

from tests.support.servers import in_background
from turnfold_client import AsyncClient
from turnfold_client.play_stream import AsyncPlayStream


class Blocking:
    def __init__(self, inside):
        self.inside = inside

    def __getattr__(self, name):
        def call(*arguments, **settings):
            result = getattr(self.inside, name)(*arguments, **settings)
            if inspect.isasyncgen(result) or isinstance(result, AsyncPlayStream):
                return Blocking(result)
            return in_background(result) if inspect.iscoroutine(result) else result

        return call

    def __iter__(self):
        return self

    def __next__(self):
        async def following():
            return await anext(self.inside, None)

        if (item := in_background(following())) is None:
            raise StopIteration
        return item

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        in_background(self.inside.__aexit__(*exception))


def blocking_async_client(*arguments, **settings):
    async def create():
        return AsyncClient(*arguments, **settings)

    return Blocking(in_background(create()))


def seated(client, **settings):
    created = client.create_match("oregon", ["open", "open"], **settings)
    match_id = created.view.match_id
    return match_id, [client.join_match(match_id, "", created.invitation).seat_token for _ in "ab"]


def move(client, match_id, tokens):
    token = tokens[client.get_match(match_id, tokens[0]).to_move]
    view = client.get_match(match_id, token)
    return client.submit_move(view, view.legal_moves[0], token)
