"""`turnfold dev`, as a designer uses it: on a new game that is not even installed."""

import re
import sys
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

from tests.support.processes import turnfold
from tests.support.waiting import until

pytestmark = pytest.mark.slow


@pytest.fixture
def folder(tmp_path):
    turnfold("new", "my-game", cwd=tmp_path)
    return tmp_path / "my-game"


@pytest.fixture
def address(launch, folder):
    running = launch("dev", folder, "--dev-port", 0, "--no-browser")
    return until(lambda: re.search(r"http://[\d.:]+", running.output))[0]


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_a_match_follows_each_save_and_is_kept_as_a_test(address, folder, visit):
    designer, rules = visit(address), folder / "my_game.py"
    page = designer.page

    def reaches(moves):
        page.wait_for_selector(f'main[data-moves="{moves}"]')

    for moves in (1, 2):
        page.locator(".tray .target").first.click()
        reaches(moves)
    expect(page.get_by_role("log")).to_contain_text("takes the trick")
    page.get_by_label("Every card").check()
    expect(page.locator(".seats .face:not(.back)").first).to_be_visible()
    assert designer.accessibility_faults() == []

    edit(rules, "takes the trick", "sweeps the board")
    designer.sees("sweeps the board")
    edit(rules, "def scores(self)", "def scores(self")
    expect(page.get_by_role("alert")).to_contain_text(re.compile(r"my_game.py.*SyntaxError", re.S))
    edit(rules, "def scores(self", "def scores(self)")
    expect(page.get_by_role("alert")).to_have_count(0)

    edit(rules, "self.hands[self.turn]]", "self.hands[self.turn] if not self.trick]")
    designer.sees("Reloaded, up to move 2:")
    reaches(1)
    edit(rules, " if not self.trick]", "]")
    reaches(2)

    designer.press("Save as a test")
    designer.sees("test_my_game_position_1.py")
    tested = turnfold("-m", "pytest", "-k", "position", command=sys.executable, cwd=folder)
    assert "1 passed" in tested.stdout, tested.stdout

    designer.press("Step back")
    reaches(1)
    page.get_by_label("The AI plays Seat 2").click()
    expect(page.get_by_role("button", name="Step forward")).to_be_disabled()
    expect(page.get_by_role("log")).to_contain_text("sweeps the board")


def test_rules_that_loop_for_ever_are_stopped_and_can_be_mended(launch, folder):
    running, rules = launch("dev", folder, "--dev-port", 0, "--no-browser"), folder / "my_game.py"
    until(lambda: "Play at" in running.output)
    sound = rules.read_text()

    rules.write_text(f"{sound}\nwhile True:\n    pass\n")
    until(lambda: re.search(r"loop for ever.*my_game.py", running.output, re.S))
    rules.write_text(sound)

    until(lambda: "Reloaded" in running.output)


def test_another_site_cannot_call_it_and_a_bad_call_is_named(address):
    def status(body, **headers):
        request = urllib.request.Request(f"{address}/dev", body, headers)
        try:
            return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).status
        except urllib.error.HTTPError as refusal:
            return refusal.code

    as_json = {"Content-Type": "application/json"}
    assert status(b'{"do": "wait"}', **as_json) == 200
    assert status(b'{"do": "save"}') == 415
    assert status(b'{"do": "save"}', Host="elsewhere.example", **as_json) == 400
    assert status(b'{"do": "dance"}', **as_json) == 400


@pytest.mark.parametrize(
    ("game", "saying"), [("nothing", "no installed game"), ("oregon", "your own")]
)
def test_a_game_that_cannot_be_edited_is_refused(game, saying):
    failed = turnfold("dev", game)

    assert (failed.returncode, saying in failed.stderr) == (1, True), failed.stderr
