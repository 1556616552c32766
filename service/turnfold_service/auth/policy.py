"""Who may do what. docs/guides/clients.md has the same table, and a test walks every cell of it."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from turnfold_engine.match.match import Match
from turnfold_engine.match.people import NOBODY, People
from turnfold_engine.rules.errors import RequestError
from turnfold_service.auth.principal import Player, Principal
from turnfold_service.errors import NotAllowed, TokenRequired, WrongToken
from turnfold_service.settings import SECRET_VARIABLES, Role


class Holder(NamedTuple):
    """One kind of caller in the table."""

    credential: str
    """What such a caller sends, in words that fit a refusal."""
    includes: Callable[[Principal, Match | None, People], bool]
    role: Role | None = None


Holders: TypeAlias = tuple[Holder, ...]


class Action(NamedTuple):
    """One row of the table."""

    name: str
    holders: Holders
    if_public: Holders = ()
    """These may do it too, in a match that is not private."""
    is_an_extra: bool = False
    """Whether it is a part of a call that the caller was let into, perhaps with no token."""


def _role(role: Role, credential: str) -> Holder:
    return Holder(credential, lambda caller, match, people: role in caller.roles, role)


def _in_a_match(credential: str, includes: Callable[[Principal, Match, People], bool]) -> Holder:
    return Holder(
        credential,
        lambda caller, match, people: match is not None and includes(caller, match, people),
    )


def _shown(caller: Principal) -> set[str]:
    """Return the hashes of the caller's tokens that only a match can know."""
    return {caller.match_token_hash, caller.invitation_hash} - {""}


def _onlookers(match: Match) -> set[str]:
    """Return the hashes of the tokens that open the match, and give no seat in it.

    In a rematch, the seat tokens of the match before are among them.
    """
    created = match.created
    earlier = {seat.reserved_hash for seat in created.seats}
    if not match.keeps_seats:
        earlier -= {departure.seat.reserved_hash for departure in match.departures}
    return {created.invitation_hash, created.creator_hash, *earlier}


def _has_strange_token(caller: Principal, match: Match, people: People) -> bool:
    """Return whether a token is foreign to the match. That is refused even where none is needed."""
    has_place = caller.place_in(match, people) is not None
    return not (has_place or caller.is_staff) and bool(_shown(caller) - _onlookers(match))


def _is_visitor(caller: Principal, match: Match | None, people: People) -> bool:
    # The support token changes nothing, not even what anybody could without it.
    return not caller.rules.needs_sign_in and "support" not in caller.roles


def _is_invited(caller: Principal, match: Match, people: People) -> bool:
    return caller.reservation_in(match, people) is not None


def _is_creator(caller: Principal, match: Match, people: People) -> bool:
    """Return whether the caller has the creator's token, or is known to have created the match."""
    if caller.token_hash and caller.token_hash == match.created.creator_hash:
        return True
    is_in_person = not caller.match_token_hash or caller.seat_in(match, people) is not None
    return is_in_person and match.created.host == caller.as_host_of(match.id) != ""


def _is_host_by_default(caller: Principal, match: Match, people: People) -> bool:
    """Return whether the caller's seat is all that there is to know a match's creator by."""
    if match.created.host or (seat := caller.seat_in(match, people)) is None:
        return False
    others = [one for number, one in enumerate(match.seats) if number != seat]
    is_alone = not any(one.token_hash or one.is_reserved for one in others)
    return is_alone or not match.created.seats[seat].is_open


VISITOR = Holder("", _is_visitor)
PLAYER = Holder("a player's token", lambda caller, match, people: caller.player is not None)
SEAT = _in_a_match(
    "a seat's token", lambda caller, match, people: caller.seat_in(match, people) is not None
)
INVITED = _in_a_match("", _is_invited)
IN_A_REMATCH = _in_a_match(
    "",
    lambda caller, match, people: (
        bool(match.created.rematch_of) and caller.place_in(match, people) is not None
    ),
)
HOST_BY_DEFAULT = _in_a_match("", _is_host_by_default)
CREATOR = _in_a_match("the creator's token", _is_creator)
ONLOOKER = _in_a_match(
    "the invitation", lambda caller, match, people: bool(_shown(caller) & _onlookers(match))
)
KEY = _role("key", "the API key")
BACKEND = _role("backend", "the backend's token")
OPERATOR = _role("operator", "the operator's token")
SUPPORT = _role("support", "the support token")
WORKER = _role("worker", "the worker token")
BOT = _role("bot", "")

_INSIDERS = SEAT, INVITED, ONLOOKER, BACKEND
_STAFF = BACKEND, OPERATOR, SUPPORT
_PUBLIC = PLAYER, VISITOR

CREATE = Action("creating a match", (BACKEND, *_PUBLIC))
CREATE_WITH_KEY = Action("creating a match here", (KEY, BACKEND))
SET_LABELS = Action("setting labels", (BACKEND,), is_an_extra=True)
GIVE_COMPONENTS = Action(
    "giving a component_file, in place of a component_set,", (BACKEND,), is_an_extra=True
)
SEAT_ANOTHER = Action(
    "seating another player, where an open seat would reserve it,", (BACKEND,), is_an_extra=True
)
SUMMON_ANOTHER = Action("setting start_by_s for another player", (BACKEND,), is_an_extra=True)
CHOOSE_RULES = Action("asking for other rules than the default", (BACKEND,), is_an_extra=True)
FIND = Action("FindMatch", (PLAYER,))
LIST = Action("listing matches", (*_STAFF, KEY, *_PUBLIC))
LIST_OWN = Action("listing a player's matches", (*_STAFF, PLAYER))
LIST_ANY = Action("listing another player's matches", _STAFF)
LIST_BY_LABEL = Action("listing matches by label", _STAFF)
FOLLOW = Action("WatchEvents", (BACKEND, OPERATOR, PLAYER))
WATCH = Action("seeing a private match", (*_INSIDERS, OPERATOR, SUPPORT), if_public=_PUBLIC)
JOIN = Action("joining a private match", _INSIDERS, if_public=_PUBLIC)
LEAVE = Action("leaving a match", (SEAT, INVITED))
CANCEL = Action(
    "cancelling a match for everybody, in place of LeaveMatch,",
    (CREATOR, HOST_BY_DEFAULT, IN_A_REMATCH),
)
REFEREE = Action("a ruling", (BACKEND, OPERATOR))
PLAY = Action("acting for a seat", (SEAT,))
EXPORT = Action("exporting a private match", (*_INSIDERS, OPERATOR, SUPPORT), if_public=_PUBLIC)
EXPORT_UNFINISHED = Action("exporting a match that is not over", (OPERATOR,))
PLAY_BOT = Action("working", (WORKER, BOT))
PLAY_ANY_AI = Action("doing any job but a bot's own moves", (WORKER,))
OPERATE = Action("this call", (OPERATOR,))
INSPECT = Action("this call", (OPERATOR, SUPPORT))


def can(
    caller: Principal, action: Action, match: Match | None = None, people: People = NOBODY
) -> bool:
    """Return whether the caller may take the action, in that match if it is about one."""
    if match is not None and _has_strange_token(caller, match, people):
        return False
    is_public = match is not None and not match.created.private
    holders = action.holders + action.if_public if is_public else action.holders
    return any(holder.includes(caller, match, people) for holder in holders)


def authorise(
    caller: Principal, action: Action, match: Match | None = None, people: People = NOBODY
) -> None:
    """Raise, with the error that fits the caller's token, unless they may take the action."""
    if not can(caller, action, match, people):
        raise _refusal(caller, action, match, people)


def authorise_seat(caller: Principal, match: Match, people: People) -> int:
    """Return the seat that the caller plays. Every move comes here, so it looks only once."""
    if (seat := caller.seat_in(match, people)) is None:
        raise _refusal(caller, PLAY, match, people)
    return seat


def authorise_player(caller: Principal, action: Action) -> Player:
    """Return the caller's player, for an action that only a player may take."""
    authorise(caller, action)
    assert caller.player is not None
    return caller.player


def authorise_creation(caller: Principal) -> None:
    if "key" not in caller.rules.roles:
        # A backend with a mistyped token would otherwise make public matches, as a visitor does.
        if caller.match_token_hash:
            raise _refusal(caller, CREATE, None, NOBODY)
        authorise(caller, CREATE)
    elif not can(caller, CREATE_WITH_KEY):
        # A player's token is good, and lacks only the key beside it.
        if caller.player or not caller.token_hash:
            raise TokenRequired(
                "creating a match here needs the API key, as the token or in api_key"
            )
        raise _refusal(caller, CREATE_WITH_KEY, None, NOBODY)


def authorise_ais(caller: Principal, *ais: str) -> None:
    """Let a worker play seats that ask for these AIs, and a bot only those that ask for it."""
    if not can(caller, PLAY_ANY_AI) and any(ai != caller.bot for ai in ais):
        raise NotAllowed(f"this token plays only {caller.bot}")


def _refusal(
    caller: Principal, action: Action, match: Match | None, people: People
) -> RequestError:
    """Tell a missing token from one that is not good here, and that from one that may not."""
    holders, name = action.holders, action.name
    if match is not None and action.if_public and not match.created.private:
        holders, name = action.if_public + holders, "a call on a match here"
    *others, last = [holder.credential for holder in holders if holder.credential]
    credentials = f"{', '.join(others)} or {last}" if others else last
    need = f"{name} needs {credentials}"
    if not (caller.token_hash or caller.invitation_hash or caller.roles):
        if action.is_an_extra:
            return NotAllowed(need)
        return TokenRequired(f"{need}; send it as 'authorization: Bearer TOKEN'")
    if match is not None and _has_strange_token(caller, match, people):
        what = "invitation" if caller.invitation_hash and not caller.match_token_hash else "token"
        return WrongToken(f"the {what} is not one of this match's")
    if match is not None or not caller.match_token_hash:
        return NotAllowed(need)
    role = holders[0].role
    if role and role not in caller.rules.roles:
        variable = SECRET_VARIABLES[role]
        return WrongToken(f"the service was started without {variable}, so it takes no {role}")
    if role in ("backend", "operator", "worker"):
        others_fit = ", nor any other that fits" if others else ""
        return WrongToken(f"the token is not the service's {role} token{others_fit}")
    return WrongToken(f"the token is not {credentials}")
