"""`turnfold components`, and --components on the commands that play."""

import csv
import json

import pytest

from tests.support.plug_ins import install
from tests.support.processes import turnfold

pytestmark = pytest.mark.slow


@pytest.fixture
def short(tmp_path):
    printed = turnfold("components", "Oregon").stdout
    (tmp_path / "short.toml").write_text(printed.replace("farmers = 14", "farmers = 2"))
    return tmp_path / "short.toml"


def playtest(folder, *flags, game="oregon"):
    usual = "--player", "random", "--games", 12, "--processes", 1, "--json"
    done = turnfold("playtest", game, *usual, *flags, cwd=folder)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), list(csv.DictReader((folder / f"{game}-playtest.csv").open()))


def test_the_arena_plays_and_saves_a_file_of_components(short, tmp_path):
    flags = "--games", 2, "--components", short, "--save", tmp_path / "games"
    turnfold("arena", "oregon", "hard@5", "random", *flags)

    for game in map(json.loads, (tmp_path / "games").read_text().splitlines()):
        assert game["components"]["farmers"] == 2
        assert sum(text.startswith("farmer") for _, text in game["actions"]) <= 4


def test_a_playtest_compares_two_sets_over_the_same_deals(short, tmp_path):
    report, rows = playtest(tmp_path, "--versus-components", short)

    turns = next(one for one in report["differences"] if one["name"] == "turns")
    assert turns["is_clear"]
    assert turns["difference"] < -10
    assert [row["components"] for row in rows] == ["built-in"] * 12 + ["short.toml"] * 12


def test_a_sweep_changes_the_values_of_components(short, tmp_path):
    grid = "Farmers=1/3,gold.values.3=5/9"
    _, rows = playtest(tmp_path, "--components", short, "--sweep", grid)

    assert len({(row["farmers"], row["gold.values.3"]) for row in rows}) == 4
    assert all(float(row["farmers placed"]) <= int(row["farmers"]) for row in rows)
    assert max(float(row["farmers placed"]) for row in rows) > 2


def test_a_sweep_takes_faces_that_begin_with_an_equals_sign(tmp_path):
    _, rows = playtest(tmp_path, "--sweep", "cards.t1.front==rb/xbb", game="overland-route")

    assert {row["cards.t1.front"] for row in rows} == {"'=rb", "xbb"}


def test_training_takes_components(short, tmp_path):
    flags = "--minutes", 0.02, "--players", 2, "--processes", 1, "--json"
    done = turnfold("train", "oregon", "--components", short, *flags, cwd=tmp_path)

    assert json.loads(done.stdout)["games"] > 0, done.stderr


@pytest.mark.parametrize(
    ("words", "error"),
    [
        ("arena oregon easy easy --components bad.toml", "bad.toml: farmers: must be"),
        ("train oregon --components gone.toml", "cannot read gone.toml"),
        ("check oregon --components large", "oregon has no set 'large'; give one of built-in"),
        ("check oregon --components utf16.toml", "is not UTF-8"),
        ("playtest oregon --versus-components built-in", "the same components"),
        ("playtest oregon --sweep farmers=2/99", "farmers: must be a whole number from 1 to 30"),
        ("playtest oregon --sweep farmers=many", "'many' is not a value like 14"),
        ("playtest oregon --sweep coal=1", "name one value, such as coal.tiles"),
        ("playtest oregon --sweep buildings.inn.points=1", "there is no 'inn'; there are church"),
    ],
)
def test_bad_components_are_named_before_any_game(short, tmp_path, words, error):
    (tmp_path / "bad.toml").write_text(short.read_text().replace("= 2", "= 0"))
    (tmp_path / "utf16.toml").write_text(short.read_text(), "utf-16")

    done = turnfold(*words.split(), cwd=tmp_path)

    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert error in done.stderr


def test_the_terminal_draws_what_the_match_has(open_screen, tmp_path):
    printed = turnfold("components", "cinque-terre").stdout
    (tmp_path / "mine.toml").write_text(
        printed.replace("manarola", "Levanto").replace("north", "Hill")
    )
    screen = open_screen(
        "play", "cinque-terre", "Ada", "easy", "--components", tmp_path / "mine.toml"
    )

    assert "Levanto" in screen.prompt()
    assert "hill, middle or south" in screen.text
    assert "3 actions left" in screen.type("hill")
    assert "Manarola" not in screen.text


def test_two_people_at_one_keyboard_do_not_see_a_sealed_bid(open_screen, tmp_path):
    variables = install(tmp_path, "examples/simultaneous")
    screen = open_screen("play", "auction", "Ada", "Bo", "hard", **variables)
    assert "Ada (1), press Enter" in screen.prompt()
    screen.type("")

    assert "hand over to Bo" in screen.type("bid 5")
    screen.type("")
    assert "bid 5\n" not in (seen_by_bo := screen.type(""))
    assert "Ada (1) has chosen." in seen_by_bo
    assert "Ada (1) bids 5" in screen.type("bid 2")
