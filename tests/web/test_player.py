"""The lobby, and a player's devices."""

import json
import re

import pytest
from playwright.sync_api import expect

from rig.chromium import launch_chromium
from tests.support.waiting import until
from tests.web.cuts import cut_off
from tests.web.matches import ROUTE, Seating, may, player_id_of, reach
from turnfold.v1.match_pb2 import Seat
from turnfold_client import Client

pytestmark = pytest.mark.slow


def entries(visitor, title):
    return visitor.page.get_by_role("region", name=title, exact=True).get_by_role("link")


def test_a_link_brings_the_player_to_a_phone_until_it_is_signed_out(url, client, visit):
    laptop = visit(url, expects_failed_calls=True)
    laptop.start_match(ROUTE, "me", "open")
    match_id, _, invitation = laptop.invitation().split("/match/")[1].partition("/")
    client.join_match(match_id, "Blue", invitation)
    laptop.open_menu("You")
    assert laptop.token not in laptop.page.content()
    laptop.press("Show the link")
    expect(laptop.page.get_by_role("img", name="QR code").locator("path")).to_be_visible()
    laptop.inspect()
    link = laptop.page.get_by_label("Your secret link").input_value()

    phone = visit(url, phone=True, expects_failed_calls=True)
    own, own_id = Seating(client, phone, "oregon"), player_id_of(phone.token)
    phone.page.goto(link)
    phone.sees("has matches of another player")
    assert laptop.token not in phone.page.url
    phone.inspect()
    phone.press("Continue as Red")
    entries(phone, "Your turn").tap()
    phone.play("Change b1", "Rotate")
    laptop.sees("Blue is to move")

    laptop.press("Sign out other devices", "Yes, sign them out")
    laptop.sees("Only this device is signed in")
    phone.sees("This device is signed out")
    phone.inspect()
    phone.page.goto(link)
    phone.press("Continue")
    phone.sees("no longer works")
    laptop.press("Close")
    laptop.sees("Blue is to move")

    phone.page.get_by_role("link", name="No, go to the lobby").tap()
    phone.press("Play as a new guest", "You", f"Switch back to guest {own_id[-4:]}", "Close")
    expect(entries(phone, "Your turn")).to_have_attribute("href", f"#/match/{own.id}")


def test_every_player_that_a_link_displaces_can_be_switched_back_to(url, client, visit):
    visitor, tokens = visit(url, phone=True), {}
    for name in ("Ada", "Bo", "Cy"):
        tokens[name] = client.create_guest().token
        visitor.become(f"{tokens[name]}/name={name}")
        Seating(client, visitor, "overland-route")
    visitor.press("You")
    visitor.inspect()

    for name in ("Ada", "Cy", "Bo"):
        visitor.press(f"Switch back to {name}")
        expect(visitor.page.get_by_label("Your name")).to_have_value(name)
        assert visitor.token == tokens[name]


def test_a_guest_whose_local_storage_is_cleared_comes_back_by_the_cookie(url, client, visit):
    visitor = visit(url)
    match, first = Seating(client, visitor, "oregon"), visitor.token

    def token_after_clearing(meanwhile=lambda: None):
        visitor.page.evaluate("localStorage.clear()")
        visitor.page.goto("about:blank")
        meanwhile()
        visitor.page.goto(url)
        visitor.sees("Pull up a chair")
        return visitor.token

    visitor.page.goto(url)
    until(visitor.page.context.cookies)
    assert token_after_clearing() == first
    expect(entries(visitor, "Your turn")).to_have_attribute("href", f"#/match/{match.id}")
    (cookie,) = visitor.page.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Strict")
    assert cookie["path"] == "/turnfold.guest"

    visitor.press("You", "Sign out other devices", "Yes, sign them out")
    visitor.sees("Only this device is signed in")
    second = visitor.token
    assert token_after_clearing() == second != first

    third = token_after_clearing(lambda: client.replace_guest_token(second))
    assert player_id_of(third) != player_id_of(first)


def test_the_lobby_follows_the_feed_and_pages_every_list(url, client, visit):
    visitor = visit(url, phone=True)
    oldest, *later = [Seating(client, visitor, "overland-route", turn_s=7200) for _ in range(23)]
    for match in later[:17]:
        client.resign_match(match.id, match.tokens[1])
    client.submit_move(later[-1].view, "rotate b1", visitor.token)
    invited = Seat(player_id=player_id_of(visitor.token), open=True)
    client.create_match("oregon", [Seat(name="Ada"), invited], private=True)
    client.rematch(later[0].id, later[0].tokens[1])

    expect(entries(visitor, "Invitations and rematches")).to_have_text(
        [re.compile("Rematch offer from Blue"), re.compile("Invitation")]
    )
    expect(visitor.page).to_have_title(re.compile("^Your turn in 5 matches"))
    expect(entries(visitor, "Your turn").last).to_have_attribute("href", f"#/match/{oldest.id}")
    times = re.compile(r"2 hours left · 2 hours a turn · \d+ \w+, \d\d:\d\d")
    expect(entries(visitor, "Your turn").first).to_contain_text(times)
    expect(entries(visitor, "Waiting for others")).to_have_count(1)
    entries(visitor, "Invitations and rematches").last.scroll_into_view_if_needed()
    visitor.inspect()

    visitor.page.reload()
    for shown in (5, 15):
        expect(entries(visitor, "Your history")).to_have_count(shown)
        visitor.press("Show more: Your history")
    expect(entries(visitor, "Your history")).to_have_count(17)

    for left in (1, 0):
        entries(visitor, "Invitations and rematches").first.tap()
        visitor.press("Decline")
        visitor.sees("Pull up a chair")
        expect(entries(visitor, "Invitations and rematches")).to_have_count(left)


def test_a_link_that_was_only_opened_is_an_invitation_until_it_is_declined_or_gone(
    url, client, visit
):
    declined, missed = [client.create_match("oregon", ["open", Seat()], private=True) for _ in "ab"]
    visitor = visit(url)
    for created in (missed, declined):
        visitor.open_match(f"{created.view.match_id}/{created.invitation}")
        expect(visitor.button("Decline")).to_be_visible()
        visitor.page.get_by_label("Turnfold's lobby").click()
    expect(entries(visitor, "Invitations and rematches")).to_have_count(2)

    client.join_match(missed.view.match_id, "Blue", missed.invitation)
    visitor.page.locator(f"[href$='{declined.view.match_id}']").click()
    visitor.press("Decline")

    expect(entries(visitor, "Other tables")).to_contain_text("Watch")
    expect(visitor.page.locator(".entry")).to_have_count(1)


def test_seats_that_the_first_release_saved_are_listed_and_play(url, client, visit):
    visitor = visit(url)
    seats = [client.create_match("overland-route", [Seat(), Seat()]) for _ in range(22)]
    for age, created in enumerate(seats):
        saved = {"savedMs": 1000 - age, "seatToken": created.seat_tokens[age < 21]}
        key = f"turnfold.match.{created.view.match_id}"
        visitor.page.evaluate("([key, text]) => localStorage[key] = text", [key, json.dumps(saved)])
    visitor.page.evaluate("""localStorage["turnfold.match."] = '{"seatToken": 7}'""")
    visitor.page.reload()

    entries(visitor, "Your turn").click()
    visitor.press("Change b1", "Rotate")

    visitor.sees("Player 2 is to move")
    assert visitor.match_id == seats[-1].view.match_id


def test_without_guests_a_seat_is_kept_by_its_own_token(start_server, visit):
    server = start_server(http_port=0, guests=False)
    with Client(server.address) as client:
        match_id = client.create_match("oregon", ["open"] * 3).view.match_id
    visitor = visit(f"{server.inside.http_url}/#/match/{match_id}", expects_failed_calls=True)
    other = visitor.page.context.new_page()
    other.goto(visitor.page.url)
    expect(other.get_by_text("There is a seat for you")).to_be_visible()

    visitor.take_seat("Red")

    expect(other.get_by_text("Waiting for 2 more players")).to_be_visible()
    visitor.page.get_by_label("Turnfold's lobby").click()
    expect(entries(visitor, "Waiting for others")).to_contain_text("Red")
    expect(visitor.button("Play now")).to_have_count(0)


def test_play_now_pairs_two_people_and_offers_a_third_the_ai(url, client, visit):
    first, second, third = visit(url), visit(url), visit(url, phone=True, expects_failed_calls=True)
    first.press("Play now: Oregon")
    first.sees("Looking for an opponent")
    second.press("Play now: Oregon")
    first.sees("Your turn.")
    assert first.match_id == second.match_id

    third.page.clock.install()
    third.press("Play now: Oregon")
    expect(third.button("Play the AI instead")).to_be_disabled()
    third.inspect()
    sought = third.match_id
    third.page.clock.fast_forward(10_000)
    with cut_off(third, "CreateMatch"):
        third.press("Play the AI instead")
        third.sees("not answering")
    third.sees("This match was cancelled")
    third.press("Play the AI instead")

    third.sees("Medium AI")
    assert client.get_match(sought, third.token).end_reason == "cancelled"


def test_a_hidden_tab_tells_of_the_turn_by_its_title_and_a_notification(
    url, client, visit, playwright
):
    visitor = visit(url, browser=launch_chromium(playwright), permissions=["notifications"])
    match, view = reach(client, visitor, "overland-route", may("rotate"))
    visitor.open_menu("You")
    visitor.page.get_by_label("Notify me").check()
    until(lambda: visitor.page.evaluate("localStorage['turnfold.notify']"))
    client.submit_move(view, "rotate b1", visitor.token)
    expect(visitor.page).to_have_title(re.compile(f"^{ROUTE}"))
    visitor.set_hidden(True)

    match.play_until(may("rotate"))

    expect(visitor.page).to_have_title(re.compile("^Your turn"))
    shown = """async () => (await (await navigator.serviceWorker.ready).getNotifications())
        .map(({ title, body, renotify }) => [title, body, renotify])"""
    assert until(lambda: visitor.page.evaluate(shown)) == [["Your turn", ROUTE, True]]


def test_a_step_of_the_ladder_can_be_chosen_on_a_phone(url, visit, client):
    visitor = visit(url, phone=True)

    visitor.start_match("Oregon", "me", "level-10")
    visitor.wait_for_event(3)

    visitor.sees("Level 10 AI")
    assert client.get_match(visitor.match_id, visitor.token).seats[1].ai == "level-10"
