"""Keeps a game's failure to the one request that met it."""

from typing import final

from turnfold_engine.rules.errors import BadEvent, GameFault, MoveRejected, RequestError
from turnfold_engine.rules.game import IllegalMove


@final
class running_game:
    """Turns whatever a game's code raises into an error for this one request.

    A class, because a generator would cost more than many of the calls that it guards.
    """

    def __init__(self, name: str) -> None:
        self._name = name

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if error is None:
            return
        if isinstance(error, IllegalMove):
            raise MoveRejected(str(error)) from None
        if isinstance(error, Exception) and not isinstance(error, (RequestError, BadEvent)):
            # Only the type: the exception's own text might show a hidden card.
            message = f"the game {self._name!r} raised {type(error).__name__}"
            raise GameFault(message) from error
