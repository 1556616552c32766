"""What a position and its zones both write to: what has happened, and what is still to."""

from typing import Any, Final, TypeAlias

from turnfold_engine.rules.cards.knowledge import ALL_VIEWERS, Fact

# A step is one of these kinds, and then its arguments. It is plain data, so that a position clones.
Step: TypeAlias = tuple[Any, ...]
DRAW: Final = "draw"
ROLL: Final = "roll"
ASK: Final = "ask"
PICK: Final = "pick"
CALL: Final = "call"

# A line is a seat, a text, the text for everybody else, those who get the first, and any points.
Line: TypeAlias = tuple[int | None, str, str, int, int]

SPECTATOR: Final = -1


def bit_of(viewer: int) -> int:
    return 1 << (viewer + 1)


class Ledger:
    """Facts are only noted here, and are learnt when somebody looks. A playout never does."""

    def __init__(self, facts: list[Fact], queue: list[Step]) -> None:
        self.facts = facts
        self.queue = queue
        self.cursor = 0
        """What the running method queues goes here, ahead of whatever was waiting before."""
        self.lines: list[Line] | None = None
        """These are kept only while an action is being described."""
        self.move = ""
        self.mover: int | None = None
        self.named_in_secret = ""
        """This is a card that the move names, though not all saw it go."""

    def enqueue(self, step: Step) -> None:
        self.queue.insert(self.cursor, step)
        self.cursor += 1

    def tell(
        self,
        seat: int | None,
        text: str,
        to_others: str = "",
        viewers: int = ALL_VIEWERS,
        points: int = 0,
    ) -> None:
        if self.lines is not None:
            self.lines.append((seat, text, to_others, viewers, points))
