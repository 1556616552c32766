import json
import re

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from examples import verify_record
from tests.support.forgery import KEY, PUBLIC_KEY, events_of, sealed
from tests.support.matches import played_match
from tests.support.processes import ROOT
from turnfold_engine.match.dealer import Dealer
from turnfold_engine.records.audit import audit
from turnfold_engine.records.record import read_record, record_lines
from turnfold_engine.records.signatures import receipt_for
from turnfold_engine.rules.registry import installed_games

GAMES = installed_games()
each_game = pytest.mark.parametrize("game", ["cinque-terre", "oregon", "overland-route"])


def audited(lines, keys=(PUBLIC_KEY,), receipts=()):
    return audit(GAMES, b"".join(lines), keys, receipts)


def changes_of(value):
    """Each way to change one leaf of a JSON value, keeping its type and its length."""
    if isinstance(value, dict):
        return [value | {key: new} for key in value for new in changes_of(value[key])]
    if isinstance(value, list):
        return [
            [*value[:n], new, *value[n + 1 :]] for n, v in enumerate(value) for new in changes_of(v)
        ]
    return [value + 1 if isinstance(value, int) else value[:-1] + "01"[value[-1] == "0"]]


@pytest.mark.slow
@each_game
def test_every_event_changed_dropped_repeated_or_swapped_is_caught_where_it_is(game):
    lines = sealed(events_of(game))
    assert audited(lines).verdict == "sound"

    for n, line in enumerate(lines[:-1]):
        before, after, later = lines[:n], lines[n + 1 :], json.loads(line)
        later["event"]["time_ms"] += 1
        changed = audited([*before, json.dumps(later).encode() + b"\n", *after])
        dropped = audited([*before, *after])
        repeated = audited([*before, line, line, *after])
        swapped = audited([*before, after[0], line, *after[1:]])

        assert {found.verdict for found in (changed, dropped, repeated, swapped)} == {"unsound"}
        assert (changed.event, dropped.event, repeated.event) == (n + 1, n + 1, n + 2)
        assert swapped.line == n + 1


@each_game
def test_no_readable_field_can_be_changed(game):
    lines = sealed(events_of(game))

    for n in (0, 1, 2, 3, len(lines) - 3, len(lines) - 2, len(lines) - 1):
        for change in changes_of(json.loads(lines[n])):
            found = audited([*lines[:n], json.dumps(change).encode() + b"\n", *lines[n + 1 :]])
            assert found.verdict in ("unsound", "unreadable"), change


@each_game
def test_an_illegal_move_or_a_wrong_score_is_caught_though_hashed_and_signed(game):
    events, legal_earlier = events_of(game), events_of(game)[3]["move"]
    events[4]["move"] = legal_earlier.replace("start", "sell")
    illegal = audited(sealed(events))

    events = events_of(game)
    events[-1]["scores"][1] += 1
    wrong_score = audited(sealed(events))

    assert (illegal.verdict, illegal.event) == ("unsound", 5)
    assert "expected a legal move" in illegal.problem
    assert (wrong_score.verdict, wrong_score.event) == ("unsound", len(events))
    assert f"scores {events_of(game)[-1]['scores']}, winners" in wrong_score.problem
    assert f"scores {events[-1]['scores']}, winners" in wrong_score.problem


@each_game
def test_a_rigged_draw_is_caught_though_all_else_is_in_order(game, monkeypatch):
    honest = Dealer.next_draw

    def rigged(dealer, state):
        """The first draw only."""
        patch.undo()
        fair = honest(dealer, state)[1]
        other = next(action for action in state.legal_actions() if action != fair)
        return GAMES.newest(game).action_text(state, other), other

    with monkeypatch.context() as patch:
        patch.setattr(Dealer, "next_draw", rigged)
        history = played_match(game)

    found = audited(record_lines(history, KEY))

    assert (found.verdict, found.event) == ("unsound", 3)
    assert re.search(f"expected the draw .* found '{history[2].event.draws[0]}'", found.problem)


def test_a_record_cut_short_never_passes():
    events = events_of("overland-route")
    lines = sealed(events)

    for n in range(1, len(lines)):
        assert audited(lines[:n], keys=()).verdict == "unsound"
    for n in range(1, len(events)):
        assert audited([*lines[:n], lines[-1]], keys=()).verdict == "unsound"
        # The start and the end are stored with the events that bring them about.
        resealed = "unsound" if events[n]["type"] in ("started", "ended") else "unfinished"
        assert audited(sealed(events[:n], events[-1]["seed"])).verdict == resealed


def test_a_trusted_key_must_have_signed():
    events = events_of("oregon")
    stranger = sealed(events, key=Ed25519PrivateKey.generate())
    unsigned = [(ROOT / "tests/records/oregon-2.jsonl").read_bytes()]

    assert [audited(lines).verdict for lines in (stranger, unsigned)] == ["unsound"] * 2
    without_key = [audited(lines, keys=()) for lines in (stranger, unsigned)]
    assert [(f.verdict, f.signature) for f in without_key] == [
        ("sound", "untrusted"),
        ("sound", "none"),
    ]


def test_a_receipt_exposes_a_rewrite_by_the_holder_of_the_key():
    events = events_of("oregon")
    history = read_record(GAMES, b"".join(sealed(events))).history
    early, late = receipt_for(KEY, history[5]), receipt_for(KEY, history[40])
    assert audited(sealed(events), receipts=[early, late]).receipts == 2
    cut = audited(sealed(events[:30], events[-1]["seed"]), receipts=[late])

    events[20]["time_ms"] += 1

    assert audited(sealed(events), receipts=[early]).verdict == "sound"
    rewritten = audited(sealed(events), receipts=[early, late])
    assert (rewritten.verdict, cut.verdict) == ("unsound", "unsound")
    assert "rewritten at or before event 41" in rewritten.problem


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "count"), [("overland-route", 850), ("oregon", 130), ("cinque-terre", 20)]
)
def test_a_thousand_honest_matches_pass(game, count):
    rules = GAMES.newest(game)
    for number in range(count):
        players = rules.min_players + number % (rules.max_players - rules.min_players + 1)
        history = played_match(game, players, number, entropy=number.to_bytes(number % 16 + 2))

        found = audited(record_lines(history, KEY))

        assert (found.verdict, found.signature) == ("sound", "trusted")
        assert found.deal_protected == (number % 16 + 2 >= 8)


def test_the_independent_verifier_agrees_and_imports_nothing_of_turnfold():
    source = (ROOT / "examples/verify_record.py").read_text()
    lines = list(record_lines(played_match(), KEY))
    assert "sealed" in verify_record.verify(b"".join(lines), PUBLIC_KEY)

    for n in (0, 5, len(lines) - 2, len(lines) - 1):
        for change in changes_of(json.loads(lines[n])):
            with pytest.raises((verify_record.Unsound, KeyError)):
                verify_record.verify(
                    b"".join([*lines[:n], json.dumps(change).encode() + b"\n", *lines[n + 1 :]]),
                    PUBLIC_KEY,
                )
    assert not re.search(r"^(from|import) turnfold", source, re.MULTILINE)
