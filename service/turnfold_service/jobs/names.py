"""Which jobs a match waits for, and what each job and each queue is called."""

from typing import Literal, NamedTuple

from turnfold_engine.match.events import Moved
from turnfold_engine.match.match import Match

# Each stands in place of the AI, in a queue of hints or of reviews.
HINT, REVIEW = "analysis", "review"


class Queue(NamedTuple):
    """The jobs that need the same abilities of a worker, and are equally urgent."""

    game: str
    rules_version: int
    ai: str
    has_people: bool
    components: bool = False
    """Whether its matches have other components, which only some workers know of."""
    sealed: bool = False
    """Whether its decisions are in sealed rounds, which only some workers know of."""

    @classmethod
    def named(cls, name: str) -> "Queue":
        audience, _, ability = name.partition(":")
        return cls.for_ability(ability, has_people=audience == "people")

    @classmethod
    def for_ability(cls, ability: str, *, has_people: bool) -> "Queue":
        game, rules_version, wanted = ability.split(":", 2)
        ai, *needs = wanted.split("+")
        return cls(
            game, int(rules_version), ai, has_people, "components" in needs, "sealed" in needs
        )

    @property
    def kind(self) -> Literal["move", "hint", "review"]:
        return "hint" if self.ai == HINT else "review" if self.ai == REVIEW else "move"

    @property
    def rank(self) -> int:
        """People's moves go first, then the analyses that they wait for, and then the rest."""
        return 1 if self.kind != "move" else 0 if self.has_people else 2

    @property
    def name(self) -> str:
        return f"{'people' if self.has_people else 'unattended'}:{self.ability}"

    @property
    def ability(self) -> str:
        """What a worker must announce in order to serve the queue."""
        return f"{self.version_name}:{self.ai_with_needs}"

    @property
    def version_name(self) -> str:
        return f"{self.game}:{self.rules_version}"

    @property
    def ai_with_needs(self) -> str:
        return self.ai + "+components" * self.components + "+sealed" * self.sealed


class Job(NamedTuple):
    """One decision that a worker is to make or to analyse."""

    queue: Queue
    name: str
    """This is ID:SEQ, or ID:SEQ:SEAT in a round or a review. A name means one decision."""

    @property
    def match_id(self) -> str:
        return self.name.partition(":")[0]

    @property
    def seq(self) -> int:
        return int(self.name.split(":")[1])


def move_jobs(match: Match) -> dict[Job, int]:
    """Return the job of each AI that is to move, with its seat."""
    ais = [seat for seat in match.movers if match.seats[seat].ai]
    has_people = bool(ais) and not all(seat.ai for seat in match.seats)
    return {_job(match, seat, match.seats[seat].ai, has_people): seat for seat in ais}


def hint_job(match: Match, seat: int) -> Job:
    return _job(match, seat, HINT, has_people=True)


def review_job(match: Match, decision: Moved) -> Job:
    """Return a job whose seq is that of the view from which the move was chosen."""
    queue = _queue(match, REVIEW, has_people=False, sealed=decision.sealed)
    return Job(queue, f"{match.id}:{decision.seq - 1}:{decision.seat}")


def possible_jobs(match: Match) -> dict[Job, int]:
    """Return the jobs that could be waiting for the match as it stands, hints included."""
    return {hint_job(match, seat): seat for seat in match.awaited_people} | move_jobs(match)


def _job(match: Match, seat: int, ai: str, has_people: bool) -> Job:
    name = (
        f"{match.id}:{match.round.seq}:{seat}"
        if match.round
        else f"{match.id}:{match.position.seq}"
    )
    return Job(_queue(match, ai, has_people, sealed=match.round is not None), name)


def _queue(match: Match, ai: str, has_people: bool, sealed: bool) -> Queue:
    game, components = match.game, bool(match.created.component_set)
    return Queue(game.name, game.rules_version, ai, has_people, components, sealed)
