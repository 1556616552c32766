import json

import pytest

from tests.support.players_match import LEAVER, PEOPLE, STAYER, players_match
from turnfold_engine.match.people import NOBODY, Person
from turnfold_engine.records.audit import audit
from turnfold_engine.records.disclosures import Disclosure, disclosures_of
from turnfold_engine.records.record import record_lines
from turnfold_engine.rules.registry import installed_games

HISTORY = players_match()


def record(people=PEOPLE, *, with_ids=True, disclosures=None):
    disclosures = disclosures or disclosures_of(HISTORY[-1], people, with_ids=with_ids)
    return b"".join(record_lines(HISTORY, None, disclosures))


def audited(data):
    return audit(installed_games(), data)


def test_the_line_can_be_dropped_whole_or_in_part():
    found = [audited(record(people)) for people in (PEOPLE, NOBODY.plus([LEAVER]), NOBODY)]

    assert {(one.verdict, one.hash) for one in found} == {("sound", HISTORY[-1].hash.hex())}
    assert [(one.seats[0].name, one.seats[0].player_id) for one in found] == [
        (STAYER.name, STAYER.player_id),
        ("Player 1", ""),
        ("Player 1", ""),
    ]


def test_a_name_can_be_proved_without_the_id_or_its_salt():
    data = record(with_ids=False)
    assert audited(data).seats[0].name == STAYER.name
    assert LEAVER.player_id.encode() not in data
    assert not any(entry.get("salt") for entry in json.loads(data.splitlines()[-2])["people"])


@pytest.mark.parametrize(
    ("with_ids", "true", "false"),
    [(True, b"Leaver", b"Stayer"), (False, b"Leaver", b"Stayer"), (True, b"player-2", b"player-9")],
)
def test_another_name_or_id_is_found(with_ids, true, false):
    assert audited(record(with_ids=with_ids).replace(true, false)).verdict == "unsound"


def test_somebody_who_was_never_in_the_match_is_found():
    other = Person("player-3", "Other", bytes(16))
    claim = Disclosure(other.pseudonym, other.name, other.player_id, other.salt.hex())
    assert audited(record(disclosures=[claim])).verdict == "unsound"


def test_only_the_entropy_of_a_player_who_stayed_protects_the_deal():
    without = audited(b"".join(record_lines(players_match(stayers_entropy=b""))))

    assert audited(record()).deal_protected
    assert (without.deal_protected, list(without.discounted_entropy)) == (False, [3, 6])
