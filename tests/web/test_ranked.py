"""Banks, offers, coming back, signals, rulings and matchmaking, at the table."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.servers import BACKEND_TOKEN
from tests.support.waiting import until
from tests.web.matches import ROUTE, Seating, player_id_of
from turnfold.v1.match_pb2 import Seat
from turnfold_service.schema.keys import OUTAGES

pytestmark = pytest.mark.slow
OFFERS = ["draw", "take_back", "pause"]


def seconds_in(figures):
    minutes, seconds = map(int, figures.split(":"))
    return 60 * minutes + seconds


def test_two_people_play_with_banks_pause_and_agree_to_a_draw(url, visit):
    red = visit(url)
    red.start_match(ROUTE, "me", "open", choices={"Clock": "3 minutes + 2 s a turn"})
    red.sees("Each player has 3:00 in all, and gains 0:02 a turn")
    blue = visit(red.invitation(), phone=True)
    blue.take_seat("Blue")
    expect(blue.page.locator(".bank")).to_have_text([re.compile("^2:5"), "3:00"])

    blue.open_menu("Offer")
    expect(blue.button("Take back")).to_be_disabled()
    blue.inspect()
    blue.press("Ask for a pause")
    red.sees("Blue asks for a pause.")
    blue.sees("The pause waits for Red")
    red.press("Accept")
    blue.sees("Paused.")
    expect(blue.page.locator(".bank.running")).to_have_count(0)
    blue.inspect()
    blue.press("Resume")
    red.sees("Blue ends the pause")

    red.open_menu("Offer")
    red.press("Offer a draw")
    blue.sees("Red offers a draw.")
    blue.inspect()
    blue.press("Accept")
    for visitor in (red, blue):
        visitor.sees("It is a draw.")
    red.page.goto(url)
    red.sees("Drawn")


def test_a_take_back_leaves_the_log_and_an_offer_leaves_a_half_made_move(url, client, visit):
    visitor = visit(url, phone=True)
    match = Seating(client, visitor, "overland-route", offers=OFFERS)
    view = match.show()
    visitor.page.locator(".board [role=button], .board button").first.tap()
    chosen = visitor.page.locator("[aria-pressed=true]").count()
    offered = client.make_offer(match.id, "draw", match.tokens[1])
    visitor.press("Decline")
    visitor.sees("Red declines the draw")
    assert 0 < chosen == visitor.page.locator("[aria-pressed=true]").count()

    moved = client.submit_move(offered, view.legal_moves[0], match.tokens[0])
    visitor.wait_for_event(moved.seq)
    visitor.open_menu("Offer")
    visitor.press("Take back")
    client.answer_offer(
        until(lambda: (now := match.view).HasField("offer") and now), True, match.tokens[1]
    )

    visitor.sees("1 move taken back")
    visitor.press("Players and moves")
    expect(visitor.page.get_by_role("log").locator(".turn")).to_have_count(0)


def test_the_table_says_that_the_ai_has_a_seat_and_its_player_comes_back(url, client, visit):
    visitor = visit(url, phone=True)
    match = Seating(client, visitor, "oregon", bank_s=1, hand_to_ai=True)
    visitor.open_match(match.id)
    visitor.sees("Red runs out of time, and the AI takes the seat")
    visitor.sees("You can take it back 3 more times")
    visitor.inspect()

    visitor.press("I am back")

    visitor.sees("You can take it back 2 more times")
    client.resign_match(match.id, match.tokens[1])
    visitor.sees("The AI wins for you.")
    visitor.does_not_see("You win!")
    visitor.page.goto(url)
    visitor.sees("The AI won for you")


def test_presence_and_fixed_phrases_show_and_can_be_muted(url, client, visit):
    visitor = visit(url)
    match = Seating(client, visitor, "oregon")
    match.show()
    visitor.sees("not connected")
    watch = client.watch_match(match.id, match.tokens[1], heartbeats=True)
    next(watch)
    visitor.does_not_see("not connected")

    visitor.open_menu("Say")
    visitor.inspect()
    visitor.press("Good luck!")
    assert next(one.signal for one in watch if one.HasField("signal")).text == "Good luck!"
    for text in ("Thanks!", "<b>You are bad</b>"):
        client.send_signal(match.id, text, match.tokens[1])
    visitor.sees("Blue: “Thanks!”")
    visitor.open_menu("Say")
    visitor.page.get_by_label("Mute the others").check()
    visitor.press("Hello!")
    visitor.sees("Red: “Hello!”")
    client.send_signal(match.id, "Oops!", match.tokens[1])
    visitor.wait_for_event(
        client.submit_move(view := match.view, view.legal_moves[0], match.tokens[0]).seq
    )

    for text in ("Oops!", "You are bad"):
        assert text not in visitor.page.locator(".note").inner_text()
    watch.close()


def test_a_clock_stands_still_during_an_outage(url, client, visit, redis):
    visitor = visit(url, expects_failed_calls=True)
    Seating(client, visitor, "oregon", bank_s=60).show()
    timer = visitor.page.get_by_role("timer")

    redis.config_set("maxmemory", 1)
    visitor.sees("stopped")
    shown = timer.inner_text()
    expect(visitor.page.locator(".bank.running")).to_have_text(shown)
    redis.config_set("maxmemory", 0)

    visitor.sees("or forfeit")
    assert redis.zcard(OUTAGES) == 1
    assert seconds_in(timer.inner_text()) >= seconds_in(shown) - 3


def test_a_referee_is_shown_as_one_and_a_time_to_come_counts_down(url, client, visit):
    visitor = visit(url, phone=True)
    seats = [Seat(player_id=player_id_of(visitor.token), name="Red", open=True), Seat(name="Blue")]
    settings = {"token": BACKEND_TOKEN, "bank_s": 600, "increment_s": 5, "start_by_s": 300}
    match_id = client.create_match("oregon", seats, **settings).view.match_id
    visitor.sees(re.compile(r"[45]:\d\d to come · 10:00 \+ 5 s"))
    visitor.open_match(match_id)
    visitor.sees("Whoever has not taken their seat in")
    visitor.inspect()
    visitor.press("Take a seat")
    visitor.wait_for_event(3)

    client.adjust_clock(match_id, 0, 120, BACKEND_TOKEN, reason="a fire alarm")
    visitor.sees("gets 2:00 more from the referee")
    client.end_match(match_id, BACKEND_TOKEN, forfeits=[1], reason="<i>Used an engine</i>")

    visitor.sees("You win!")
    visitor.sees(re.compile("Blue forfeits. The referee ruled so: .*<i>Used an engine</i>"))
    visitor.inspect()


def test_two_who_press_play_now_and_wait_apart_meet(server, url, visit):
    first, third, api = visit(url), visit(url, expects_failed_calls=True), server.api
    first.press(f"Play now: {ROUTE}")
    oldest = api.get(first.match_id, first.token)
    second = api.call("CreateGuest").token
    wish = {"clock": oldest.clock, "offers": oldest.offers, "component_set": oldest.component_set}
    assert api.call("FindMatch", second, game=oldest.game, **wish).view.match_id == oldest.match_id
    third.press(f"Play now: {ROUTE}")
    third.sees("Looking for an opponent")

    api.call("LeaveMatch", second, match_id=oldest.match_id)

    first.sees("Your turn")
    third.sees("is to move")
    assert third.match_id == oldest.match_id


def test_five_banks_fit_on_a_phone(url, client, visit):
    visitor = visit(url, phone=True)
    seats = [Seat(player_id=player_id_of(visitor.token)), *[Seat()] * 4]
    view = client.create_match("cinque-terre", seats, bank_s=7200, token=visitor.token).view

    visitor.open_match(view.match_id)

    expect(visitor.page.locator(".bank")).to_have_count(5)
    visitor.inspect()
