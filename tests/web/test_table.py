"""All that the table offers round the moves themselves."""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.support.servers import BACKEND_TOKEN, OPERATOR_TOKEN
from tests.support.waiting import until
from turnfold.v1.match_pb2 import Seat
from turnfold_client import Client

pytestmark = pytest.mark.slow

ROUTE = "The Overland Route"


@pytest.fixture
def server(start_server):
    """It has no worker."""
    return start_server(http_port=0)


@pytest.fixture
def url(server):
    return server.inside.http_url


@pytest.fixture
def client(server):
    with Client(server.address) as client:
        yield client


def last_move(client, match_id, seq):
    before = client.get_match(match_id, at_seq=seq - 1)
    return next(client.watch_match(match_id, after=before)).event.moved.move


def test_the_lobby_leads_to_an_open_seat_a_running_match_and_ones_own(url, visit):
    name = "<img src=x onerror=alert(1)><b>Red</b>"
    host = visit(url)
    host.start_match("Oregon", "me", "open", name=name)
    host.sees("Waiting for 1 more player")

    guest = visit(url)
    guest.page.get_by_role("link", name=re.compile("Join$")).click()
    guest.take_seat("Blue")
    onlooker = visit(url, phone=True)
    host.sees("Your turn")
    onlooker.page.get_by_role("link", name=re.compile("Watch$")).click()
    host.page.get_by_label("Turnfold's lobby").click()
    host.page.get_by_role("link", name=re.compile("Your turn$")).click()
    host.press("Place the")

    guest.sees("Your turn")
    expect(onlooker.page.get_by_role("log")).to_contain_text(f"{name}builds a")
    expect(onlooker.page.locator(".board :is(.target, .card), main img")).to_have_count(0)
    assert onlooker.fits_its_screen()


def test_a_private_match_needs_its_whole_link_and_can_be_cancelled(url, visit):
    host = visit(url)
    host.start_match("Oregon", "me", "open", ticks=["Private"])
    link = host.invitation()

    stranger = visit(link.rpartition("/")[0], expects_failed_calls=True)
    stranger.sees("This match is private")
    stranger.page.goto(link + "x")
    stranger.sees("not valid for this match")
    stranger.page.goto(f"{url}/#/match/{'0' * len(host.match_id)}")
    stranger.sees("There is no such match")
    stranger.page.goto(link)
    stranger.sees("There is a seat for you")
    host.press("Cancel the match")

    stranger.sees("This match was cancelled")


def test_the_lobby_asks_for_the_api_key(start_server, visit):
    key = "the-key-of-this-test"
    url = start_server(http_port=0, api_key=key).inside.http_url
    visitor = visit(url, expects_failed_calls=True)

    visitor.start_match("Oregon", "me", "easy")
    visitor.sees("This server needs its API key")
    visitor.page.get_by_label("API key").fill("another")
    visitor.press("Start")
    visitor.sees("That is not this server's key")
    visitor.page.get_by_label("API key").fill(key)
    visitor.press("Start")

    visitor.sees("Your turn")


def test_the_keyboard_alone_starts_a_match_and_moves(url, client, visit):
    visitor = visit(url)
    keys, focused = visitor.page.keyboard, visitor.page.locator(":focus")
    visitor.button(ROUTE).press("Enter")
    expect(focused).to_have_text("Start")
    keys.press("Enter")
    visitor.sees("Your turn")

    for key, place in [("ArrowRight", "b1"), ("ArrowDown", "b2"), ("ArrowRight", "c[23]")]:
        keys.press(key)
        expect(focused).to_have_attribute("aria-label", re.compile(f"^Change {place}"))
    keys.press("Enter")
    expect(focused).to_have_attribute("aria-pressed", "true")
    keys.press("Escape")
    expect(focused).to_have_attribute("aria-pressed", "false")
    keys.press("Enter")
    visitor.sees("Replace it with")
    while focused.get_attribute("aria-label").startswith("Change"):
        keys.press("ArrowDown")
    visitor.sees(re.compile("^preview$"))
    move = focused.get_attribute("aria-label").partition(":")[0]
    keys.press("Enter")

    assert last_move(client, visitor.match_id, 4) == move


def test_a_finger_previews_a_change_before_it_plays_it(url, client, visit):
    visitor = visit(url, phone=True)
    visitor.start_match(ROUTE, "me", "easy")

    visitor.press("Change b1", "flip b1 vertical")
    visitor.sees("tap again")
    assert client.get_match(visitor.match_id).seq == 3
    visitor.press("flip b1 vertical")

    assert last_move(client, visitor.match_id, 4) == "flip b1 vertical"


def test_a_missing_worker_is_told_of_and_then_gives_hints_and_a_slip_is_undone(
    server, url, client, visit, start_worker
):
    visitor = visit(url)
    visitor.start_match("Cinque Terre", "easy", "me")
    visitor.sees("No AI worker is connected")
    start_worker(server.address)
    visitor.press("Start at North")
    expect(visitor.page.get_by_text("No AI worker")).to_have_count(0)

    visitor.press("Drive to South")
    expect(visitor.page.get_by_role("log")).to_contain_text("Red moves to the south field")
    visitor.press("Undo")
    visitor.sees("3 actions left")
    expect(visitor.page.get_by_role("log")).not_to_contain_text("Red moves")

    visitor.press("Hint")
    best = visitor.page.get_by_label("Hints").get_by_role("button").first
    move, seq = best.inner_text().splitlines()[0].strip(), client.get_match(visitor.match_id).seq
    expect(visitor.page.locator(".board .hinted").first).to_be_visible()
    best.click()
    assert last_move(client, visitor.match_id, seq + 1) == move


def test_the_clock_the_rules_resigning_and_a_rematch_that_both_accept(url, client, visit):
    red = visit(url)
    clock = {"Time for a turn": "5 minutes", "When time runs out": "The AI takes over"}
    red.start_match(ROUTE, "me", "open", choices=clock)
    blue = visit(red.invitation())
    blue.take_seat("Blue")
    expect(blue.page.get_by_role("timer")).to_have_text(re.compile(r"^4:\d\d$"))
    assert client.get_match(red.match_id).clock.hand_to_ai
    blue.press("Rules")
    blue.sees("Turn it by 180 degrees")
    blue.press("Close", "Resign", "Yes, resign")

    red.sees("You win!")
    blue.sees("Red wins.")
    red.press("Rematch")
    red.sees("Waiting for 1 more player")
    blue.press("Accept the rematch")

    blue.sees("Your turn")
    red.sees("Blue is to move")


def test_a_player_who_runs_out_of_time_is_told(url, client, visit):
    match_id = client.create_match("oregon", ["open", "easy"], turn_s=1).view.match_id
    visitor = visit(f"{url}/#/match/{match_id}")

    visitor.take_seat("Red")

    visitor.sees("Red runs out of time")
    visitor.sees("Easy AI wins")


def test_a_hidden_tab_holds_no_connection_and_catches_up(server, url, client, visit):
    def set_hidden(is_hidden):
        visitor.page.evaluate(
            """(value) => {
                Object.defineProperty(document, "hidden", { value, configurable: true });
                document.dispatchEvent(new Event("visibilitychange"));
            }""",
            is_hidden,
        )

    watchers = server.app.watches.watchers
    visitor = visit(url)
    visitor.start_match(ROUTE, "open", "me")
    joined = client.join_match(visitor.match_id, "Blue")
    visitor.sees("Blue is to move")
    until(lambda: len(watchers) == 1)

    set_hidden(True)
    until(lambda: not watchers)
    client.submit_move(joined.view, "rotate c2", joined.seat_token)
    set_hidden(False)

    visitor.sees("rotates c2")
    expect(visitor.page).to_have_title(re.compile("^Your turn"))
    visitor.page.get_by_label("Turnfold's lobby").click()
    until(lambda: not watchers)


def test_a_reissued_token_leads_back_to_the_seat_and_no_link_keeps_it(server, url, visit):
    def reissue():
        with Client(server.address) as operator:
            return operator.reissue_token(match_id, 0, OPERATOR_TOKEN)

    visitor = visit(url, expects_failed_calls=True)
    visitor.start_match(ROUTE, "me", "easy")
    match_id, old = visitor.match_id, visitor.token
    token = reissue()
    for typed, outcome in [(old, "not a seat's token"), (token, "Your turn")]:
        visitor.page.get_by_label("Seat token").fill(typed)
        visitor.press("Return to my seat")
        visitor.sees(outcome)

    visitor.page.evaluate("localStorage.clear()")
    visitor.page.goto(f"{url}/#/match/{match_id}/{token}")
    visitor.page.wait_for_url(re.compile(f"{match_id}$"))
    visitor.sees("Your turn")
    visitor.press("Share")
    expect(visitor.page.get_by_label("Anybody with")).to_have_value(re.compile(f"{match_id}$"))


def test_a_second_tab_shares_the_seat_and_junk_in_storage_hides_no_match(url, client, visit):
    match_id = client.create_match("oregon", ["open"] * 3).view.match_id
    visitor = visit(f"{url}/#/match/{match_id}", expects_failed_calls=True)
    other = visitor.page.context.new_page()
    other.goto(visitor.page.url)
    expect(other.get_by_text("There is a seat for you")).to_be_visible()

    visitor.take_seat("Red")
    expect(other.get_by_text("Waiting for 2 more players")).to_be_visible()

    other.evaluate("""localStorage["turnfold.match."] = '{"seatToken": 7}'""")
    visitor.page.get_by_label("Turnfold's lobby").click()
    expect(visitor.page.get_by_label("Your matches")).to_contain_text("Red")


def test_a_wrong_device_clock_and_a_double_click_cost_nothing(url, client, visit):
    visitor = visit(url)
    visitor.page.clock.set_system_time(time.time() + 3600)
    visitor.start_match("Cinque Terre", "me", "open", choices={"Time for a turn": "5 minutes"})
    joined = client.join_match(visitor.match_id, "Blue")
    # Sooner than the first heartbeat.
    expect(visitor.page.get_by_role("timer")).to_have_text(re.compile("^[45]:"), timeout=10_000)
    visitor.press("Start at North")
    visitor.sees("Blue is to move")
    view = client.get_match(visitor.match_id, token=joined.seat_token)
    client.submit_move(view, view.legal_moves[0], joined.seat_token)

    visitor.press("The deck")
    visitor.sees("2 actions left")
    visitor.page.mouse.down(click_count=2)
    visitor.page.mouse.up(click_count=2)
    visitor.press("Drive to South")

    visitor.sees("moves to the south field")
    visitor.sees("1 action left")


def test_a_rate_limit_only_slows_the_table(start_server, visit):
    visitor = visit(
        start_server(http_port=0, calls_per_s=10).inside.http_url, expects_failed_calls=True
    )
    visitor.start_match(ROUTE, "me", "easy")

    visitor.press("Resign", "Yes, resign")

    visitor.sees("audit passes")


def test_a_reserved_seat_is_shown_and_can_be_taken_once_it_is_declined(url, visit, client):
    ada, bo = client.create_guest(), client.create_guest()
    seats = [Seat(player_id=ada.player_id, name="Ada"), Seat(player_id=bo.player_id, open=True)]
    match_id = client.create_match("oregon", seats, token=BACKEND_TOKEN).view.match_id
    visitor = visit(f"{url}/#/match/{match_id}")
    visitor.sees("Reserved for a player")
    expect(visitor.button("Take a seat")).to_have_count(0)

    client.leave_match(match_id, bo.token)
    visitor.take_seat("Cy")

    expect(visitor.page.get_by_role("log")).to_have_text("The match starts.")
