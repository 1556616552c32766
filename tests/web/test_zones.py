"""The table that is drawn from a game's zones: each example is played to its end by tapping."""

import random
from importlib.metadata import EntryPoint

import pytest
from playwright.sync_api import expect

from examples.intrigue.intrigue import Intrigue
from examples.tabletop.hedgerow import Hedgerow
from examples.tabletop.night_market import NightMarket
from examples.tabletop.tailwind import Tailwind
from tests.web.matches import Seating
from turnfold_client import Client
from turnfold_engine.rules.registry import Registry
from turnfold_service.matches import boards

pytestmark = pytest.mark.slow

GAMES = [Intrigue(), Hedgerow(), NightMarket(), Tailwind()]
PLAYERS = {"intrigue": 3, "hedgerow": 2, "night-market": 2, "tailwind": 4}


@pytest.fixture
def seat(start_server, visit):
    server = start_server(games=Registry(GAMES), http_port=0)
    with Client(server.address) as client:

        def at(game, **settings):
            visitor = visit(server.inside.http_url, **settings)
            return visitor, Seating(client, visitor, game, PLAYERS[game]), client

        yield at


def others_move(client, match, chance):
    """Play the other seats at random, and return the visitor's view."""
    while not (view := match.view).legal_moves and not view.end_reason:
        own = client.get_match(match.id, token := match.tokens[view.to_move])
        client.submit_move(own, chance.choice(own.legal_moves), token)
    return view


def tap_until_a_move_is_made(visitor, view, chance):
    """Tap whatever is lit, as somebody who does not know the game might."""
    page, confirm = visitor.page, visitor.button("Confirm")
    lit = page.locator('.board .target:not([aria-pressed="true"])')
    waiting = page.locator(f'main[data-seq="{view.seq}"]:not([aria-busy="true"])')
    while waiting.count():
        if visitor.is_phone and confirm.is_enabled():
            visitor.press("Confirm")
            break
        # The last of them go on with a move, where the first would start it again.
        lit.evaluate_all(
            "(all, share) => all.at(-1 - Math.floor(share * all.length))?.focus()",
            chance.random() ** 1.5,
        )
        if visitor.is_phone:
            visitor.tap(page.locator(":focus"))
        else:
            page.keyboard.press("Enter")
    # A choice of several cards is several moves, and the page is busy until the last.
    expect(page.locator(f'main[data-seq="{view.seq}"], main[aria-busy="true"]')).to_have_count(0)


def play_to_the_end(visitor, match, client, by_page, look=lambda view: None):
    """Make the first `by_page` decisions on the page, and the rest through the API."""
    chance, decisions = random.Random(1), 0
    match.show()
    while not (view := others_move(client, match, chance)).end_reason:
        if (decisions := decisions + 1) > by_page:
            client.submit_move(view, chance.choice(view.legal_moves), visitor.token)
            continue
        visitor.wait_for_event(view.seq)
        look(view)
        tap_until_a_move_is_made(visitor, view, chance)
    visitor.wait_for_event(view.seq)
    return view


@pytest.mark.parametrize("game", ["intrigue", "hedgerow"])
def test_an_example_is_played_on_a_phone(seat, game):
    visitor, match, client = seat(game, phone=True)

    view = play_to_the_end(visitor, match, client, 1, lambda view: visitor.inspect())

    assert visitor.score_sheet()["Total"] == view.scores


@pytest.mark.heavy
@pytest.mark.parametrize("phone", [True, False])
@pytest.mark.parametrize("game", PLAYERS)
def test_an_example_is_played_to_its_end_from_the_page_alone(seat, game, phone):
    visitor, match, client = seat(game, phone=phone)
    verbs_seen = set()

    def look(view):
        if not (verbs := {move.split()[0] for move in view.legal_moves}) <= verbs_seen:
            verbs_seen.update(verbs)
            visitor.inspect()

    view = play_to_the_end(visitor, match, client, 10_000, look)

    assert visitor.score_sheet()["Total"] == view.scores
    assert visitor.accessibility_faults() == []


def test_two_cards_are_passed_as_one_choice_which_only_the_partner_is_told(seat):
    visitor, match, client = seat("tailwind", phone=True)
    first, second = (move.removeprefix("pass ") for move in match.show().legal_moves[:2])
    visitor.sees("Choose 2 more")
    expect(visitor.page.locator(".seats > li").nth(2)).to_contain_text("partner")

    visitor.press(first.capitalize(), second.capitalize(), "Pass 2 cards")
    visitor.sees(f"Pass {first}, {second}.")
    visitor.inspect()
    visitor.press("Confirm")
    visitor.sees("is to move")

    visitor.wait_for_event(others_move(client, match, random.Random(1)).seq)
    expect(visitor.page.locator(".seats > li").nth(2).locator(".face:not(.back)")).to_have_count(2)
    visitor.press("Players and moves")
    expect(visitor.page.get_by_role("log")).to_contain_text("passes in secret")


def test_a_card_is_bought_from_the_market_where_its_text_is(seat):
    visitor, match, client = seat("night-market")
    while "buy sieve" not in (view := others_move(client, match, random.Random(1))).legal_moves:
        client.submit_move(
            view, "cash in" if "cash in" in view.legal_moves else "end turn", visitor.token
        )
    match.show()
    visitor.sees("Discard any cards, and draw as many.")

    visitor.press("Costs 2, Sieve")

    assert match.move_after(view) == "buy sieve"
    expect(visitor.page.get_by_role("log")).to_contain_text("buys sieve")


def test_a_cards_picture_comes_from_a_package_with_no_script(
    start_server, visit, monkeypatch, tmp_path
):
    class Pictured(Hedgerow):
        def card_faces(self):
            return {
                name: {"picture": "tile.svg", "text": "<i>x</i>"} for name in super().card_faces()
            }

    (tmp_path / "tile.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>'
    )
    monkeypatch.syspath_prepend(tmp_path.parent)
    entry = EntryPoint("hedgerow", tmp_path.name, boards.ENTRY_POINT_GROUP)
    monkeypatch.setattr(boards, "entry_points", lambda group: [entry])
    (tmp_path / "__init__.py").touch()
    boards.installed_boards.cache_clear()
    try:
        server = start_server(games=Registry([Pictured()]), http_port=0)
        with Client(server.address) as client:
            Seating(client, visitor := visit(server.inside.http_url), "hedgerow").show()
    finally:
        boards.installed_boards.cache_clear()

    expect(visitor.page.locator(".tray img").first).to_have_js_property("naturalWidth", 7)
    visitor.sees("<i>x</i>")
