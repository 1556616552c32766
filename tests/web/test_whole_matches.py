"""Each game is played to its end with every control, and the log must hold the moves meant."""

import re
import shlex

import pytest
from playwright.sync_api import expect

from examples.high_card import HighCard
from examples.simultaneous.auction import Auction
from tests.support.processes import turnfold
from tests.web.clicking import play_by_clicking
from tests.web.matches import Seating
from tests.web.visitor import with_url
from turnfold.v1.match_pb2 import MatchView
from turnfold_client import Client
from turnfold_engine import OVER
from turnfold_engine.rules.registry import Registry, installed_games
from turnfold_engine.views.component_view import game_of
from turnfold_engine.views.packing import state_from_view

pytestmark = pytest.mark.slow


# A verb of ours with its words, an order's number, a face's code or a hyphenated name.
NOTATION = re.compile(
    r"\b(farmer [a-o]\d|build \S+ [a-o]\d|move \d(?! to)|take deck|claim \d"
    r"|order #?\d|flip \w+ \w+al\b)"
    r"|(?<!\w)[=xu][rb]{2}\b|\b[st]\d+\b|\w-(mine|office|order|turn)|\b[Aa] (eagle|olives|oranges)"
)
CROPS_FIT = """(plots) => plots.every((plot) => {
    const rows = new Set([...plot.querySelectorAll(".crop")].map((crop) => crop.offsetTop));
    return rows.size === 1 && plot.scrollWidth <= plot.clientWidth;
})"""


class Learner:
    """Reads each lesson of a guided game, and looks the table over at each new kind of move."""

    def __init__(self):
        self.lessons, self._verbs_seen = [], set()

    def __call__(self, visitor, view):
        dialog = visitor.page.get_by_role("dialog")
        while dialog.count():
            self.lessons.append(title := dialog.get_attribute("aria-label"))
            if len(self.lessons) == 1:
                visitor.inspect()
            visitor.press("Got it")
            expect(visitor.page.get_by_role("dialog", name=title, exact=True)).to_have_count(0)
        verbs = {move.split()[0] for move in view.legal_moves}
        if visitor.is_phone and not verbs <= self._verbs_seen:
            self._verbs_seen |= verbs
            visitor.inspect()
        assert not NOTATION.search(visitor.page.locator("main").inner_text())


def assert_every_word_is_plain(visitor):
    visitor.press("Close", "Players and moves")
    assert not NOTATION.search(visitor.page.get_by_role("log").inner_text())
    visitor.press("Close")
    visitor.open_menu("Rules")
    assert not NOTATION.search(visitor.page.get_by_role("dialog").inner_text())
    visitor.inspect()


def assert_the_items_add_up(visitor, view):
    visitor.wait_for_event(view.seq)
    *items, total = visitor.score_sheet().values()
    sums = [sum(item[seat] for item in items) for seat in range(len(total))]
    assert sums == total == view.scores


def test_oregon_between_two_browsers_with_a_crash_and_a_reload(launch, visit, tmp_path):
    flags = ["up", "--port", 0, "--workers", 0, "--data", tmp_path / "data", "--http-port"]
    first = with_url(launch(*flags, 0))
    red = visit(first.url, expects_failed_calls=True)
    red.start_match("Oregon", "me", "open")
    blue = visit(red.invitation(), phone=True, expects_failed_calls=True)
    blue.take_seat("Blue")
    seats = {0: red, 1: blue}
    _, early = play_by_clicking(first.address, seats, until_seq=30)

    first.kill_all()
    red.sees("Reconnecting")
    second = with_url(launch(*flags, first.url.rpartition(":")[2]))
    expect(red.page.get_by_text("Reconnecting")).to_have_count(0)
    _, middle = play_by_clicking(second.address, seats, until_seq=40)
    blue.page.reload()
    view, late = play_by_clicking(second.address, seats, before_move=Learner())

    assert {"start", "farmer", "build", "draw"} <= {m.split()[0] for m in early + middle + late}
    for visitor in seats.values():
        assert_the_items_add_up(visitor, view)
    seats[view.winners[0]].sees("You win!" if len(view.winners) == 1 else "share the win")
    red.inspect()
    assert_every_word_is_plain(blue)


def test_a_guided_game_of_cinque_terre_on_a_phone(up, visit):
    visitor, learner = visit(up.url, phone=True), Learner()
    visitor.press("Learn as you play: Cinque Terre")

    view, moves = play_by_clicking(up.address, {0: visitor}, before_move=learner)

    assert {"start", "take", "move", "harvest", "sell", "end"} <= {m.split()[0] for m in moves}
    assert learner.lessons[:2] == ["From the fields to the villages", "Three actions in a turn"]
    assert {"Harvesting", "Selling", "Public orders", "The end"} < set(learner.lessons)
    assert len(set(learner.lessons)) == len(learner.lessons)
    assert_the_items_add_up(visitor, view)
    assert_every_word_is_plain(visitor)


@pytest.mark.parametrize("title", ["Oregon", "The Overland Route"])
def test_a_guided_game_begins_with_the_goal_and_can_be_stopped(up, visit, title):
    visitor, learner = visit(up.url, phone=True), Learner()
    visitor.press(f"Learn as you play: {title}")
    visitor.wait_for_event(3)
    learner(visitor, MatchView(legal_moves=["any"]))
    visitor.page.reload()
    visitor.wait_for_event(3)
    visitor.does_not_see("Got it")

    visitor.play(*["Place the"] if title == "Oregon" else ["Change b1", "Rotate"])
    visitor.press("Got it")
    second = "The joker" if title == "Oregon" else "Scoring the route"
    expect(visitor.page.get_by_role("dialog", name=second)).to_be_visible()
    visitor.press("Stop the guide")

    visitor.does_not_see("Got it")
    assert learner.lessons[0] in ("Farmers earn from buildings", "Join the two cities")


def test_the_guide_warns_of_a_move_that_hands_over_the_route(url, client, visit):
    def losing_move(view):
        game = game_of(installed_games(), view)
        for move in (one for one in view.legal_moves if one.startswith("flip")):
            state = state_from_view(game, client.preview_move(view, move, visitor.token).state)
            for reply in state.legal_actions():
                (after := state.clone()).apply(reply)
                if after.to_move() == OVER:
                    return move
        return None

    visitor, learner = visit(url, phone=True), Learner()
    match = Seating(client, visitor, "overland-route")
    while not (view := match.play_until(losing_move)):
        match = Seating(client, visitor, "overland-route")
    visitor.page.evaluate(f"""localStorage["turnfold.match.{match.id}"] = '{{"taught": []}}'""")
    match.show()
    learner(visitor, view)
    _, place, axis = losing_move(view).split()

    visitor.press(f"Change {place}", f"Flip {axis}ly")

    visitor.sees("Careful: your opponent may then join the cities at")
    visitor.inspect()
    assert learner.lessons[:3] == ["Join the two cities", "Change one card", "Following the track"]


def test_the_overland_route_and_all_that_follows_a_match(up, visit, tmp_path):
    visitor = visit(up.url)
    visitor.start_match("The Overland Route", "me", "medium")

    view, _ = play_by_clicking(up.address, {0: visitor})

    assert_the_items_add_up(visitor, view)
    visitor.page.get_by_text("has checked the record").click()
    visitor.sees(f"All {view.seq} events are linked")
    assert not NOTATION.search(visitor.page.locator("main").inner_text())
    is_lit = visitor.page.locator(".route").count() > 0
    assert is_lit == (view.end_reason == "route-completed")

    for button in ("Save record", "Save receipts"):
        with visitor.page.expect_download() as download:
            visitor.press(button)
        download.value.save_as(tmp_path / download.value.suggested_filename)
    _, *arguments = shlex.split(visitor.page.get_by_label("The command").input_value())
    assert {"--key", "--receipt"} < set(arguments)
    assert turnfold(*arguments, cwd=tmp_path).returncode == 0

    visitor.page.get_by_label("Replay").press("Home")
    visitor.sees("0 of 60 moves")
    visitor.press("Step forward")
    visitor.sees("1 of 60 moves")
    expect(visitor.page.locator(".board .target")).to_have_count(0)

    visitor.press("Rematch")
    visitor.sees("Your turn.")
    with Client(up.address) as client:
        rematch = client.get_match(visitor.match_id, visitor.token)
    assert (rematch.rematch_of, rematch.my_seat) == (view.match_id, 1)


def test_a_plug_in_game_gets_a_plain_table_and_a_replay_as_any_seat(start_server, visit):
    server = start_server(games=Registry([HighCard()]), http_port=0)
    red = visit(server.inside.http_url)
    red.start_match("High card", "me", "open")
    blue = visit(red.invitation())
    blue.take_seat("Blue")

    red.press("keep")
    blue.press("keep")

    red_card, blue_card = red.score_sheet()["Total"]
    state = red.page.locator(".plain-state")
    red.page.get_by_label("Replay").press("Home")
    expect(state).to_contain_text(f"CardsRed{red_card}Blue\N{EN DASH}")
    red.page.get_by_label("Seen by").select_option(label="As Blue")
    expect(state).to_contain_text(f"CardsRed\N{EN DASH}Blue{blue_card}")


def test_sealed_bids_are_made_in_any_order_on_the_plain_table(start_server, visit):
    server = start_server(games=Registry([Auction()]), http_port=0)
    red = visit(server.inside.http_url)
    red.start_match("Auction", "me", "open")
    blue = visit(red.invitation(), phone=True)
    blue.take_seat("Blue")

    blue.play("bid 6")
    blue.sees("You chose: Bid 6. Waiting for Red")
    red.sees("has chosen")
    assert "bid 6" not in red.page.get_by_role("log").inner_text()
    red.press("bid 1")

    red.sees("Blue bids 6")
    for visitor in (red, blue):
        news = visitor.page.locator(".news")
        expect(news).to_contain_text(re.compile(r"Red bids 1\. Blue bids 6, buys the lot \(\+\d\)"))
        expect(news).not_to_contain_text("has chosen")
    blue.inspect()
    expect(blue.button("bid 6")).to_have_count(0)
    blue.sees("Your turn.")


def test_the_lobby_offers_the_operators_sets_and_the_board_draws_one(start_server, visit, tmp_path):
    (tmp_path / "cinque-terre").mkdir()
    text = installed_games().newest("cinque-terre").component_file
    for built_in, own in [
        ("manarola", "levanto"),
        ("lire = 25", "lire = 31"),
        ("price_without_die = 1", "price_without_die = 2"),
        ('"north", kinds = 3', '"north", kinds = 4'),
        ('"middle", kinds = 2', '"middle", kinds = 1'),
    ]:
        text = text.replace(built_in, own)
    (tmp_path / "cinque-terre/my-box.toml").write_text(text)
    red = visit(start_server(component_sets=tmp_path, http_port=0).inside.http_url, phone=True)

    red.start_match(
        "Cinque Terre", "me", "easy", choices={"Components": "My box", "Public orders": "4"}
    )

    expect(red.page).to_have_title(re.compile("Cinque Terre: my box"))
    expect(red.page.get_by_label(re.compile("^Levanto")).locator(".vendor")).to_have_text("10")
    expect(red.page.get_by_label(re.compile("^Public order"))).to_have_count(4)
    assert red.page.locator(".plot").evaluate_all(CROPS_FIT)
    red.sees("unlisted sells for 2")
    red.inspect()
    red.open_menu("Rules")
    red.sees("not listed sells for 2")
    red.sees("31 lire")
    red.does_not_see("25 lire")


def test_the_overland_route_is_offered_with_its_balanced_cards_first(up, visit):
    red = visit(up.url)

    red.start_match("The Overland Route", "me", "easy")

    red.sees("The Overland Route: balanced")
