"""No move is played by accident or dropped, and nothing moves under a finger."""

import re

import pytest
from playwright.sync_api import expect

from examples.simultaneous.auction import Auction
from tests.support.waiting import until
from tests.web.matches import Seating, may, reach
from tests.web.visitor import IS_A_FRESH_TAP
from turnfold.v1.cinque_terre_pb2 import CinqueTerreView
from turnfold.v1.oregon_pb2 import OregonView
from turnfold_client import Client
from turnfold_engine.rules.registry import Registry

pytestmark = pytest.mark.slow

PLACES = """[...document.querySelectorAll(".scene, .tray, .tray [aria-label], .bar .primary")]
    .map((part) => JSON.stringify(part.getBoundingClientRect()))"""
# The page reads one time on the next two clicks, however long a busy machine takes between them.
STOP_THE_CLOCK_FOR_TWO_CLICKS = """() => {
    const now = performance.now(), clicks = new Set();
    Object.defineProperty(MouseEvent.prototype, "timeStamp", {
        configurable: true,
        get() {
            if (this.type === "click" && clicks.size < 2) clicks.add(this);
            return clicks.has(this) ? now : Reflect.get(Event.prototype, "timeStamp", this);
        },
    });
}"""


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def double_tap(visitor, name):
    place = centre(visitor.button(name))
    visitor.page.evaluate(STOP_THE_CLOCK_FOR_TWO_CLICKS)
    for _ in range(2):
        visitor.page.touchscreen.tap(*place)


def test_a_double_tap_chooses_once_and_confirms_once(url, client, visit):
    visitor = visit(url, phone=True)
    match, view = reach(client, visitor, "cinque-terre", may("take"))

    double_tap(visitor, "The deck")
    visitor.sees("Take a card from the deck. No undo.")
    assert match.view == view
    double_tap(visitor, "Confirm")

    visitor.sees("2 actions left")
    expect(visitor.button("Confirm")).to_be_disabled()
    assert (match.move_after(view), match.view.seq) == ("take deck", view.seq + 1)


def test_a_double_tap_on_undo_takes_back_one_move(url, client, visit):
    visitor = visit(url, phone=True)
    match, view = reach(client, visitor, "cinque-terre", may("take"))
    visitor.press("Move to")
    expect(visitor.page.locator(".cart.ghost")).to_be_visible()
    visitor.does_not_see("no undo")
    for _ in range(2):
        view = client.submit_move(view, "move 1", visitor.token)
    visitor.wait_for_event(view.seq)
    visitor.press("Move to")
    visitor.sees("Ends your turn, with no undo.")

    double_tap(visitor, "Undo")

    visitor.sees("2 actions left")
    visitor.play("The deck")
    visitor.sees("1 action left")
    assert match.view.seq == view.seq + 2


def test_a_second_tap_does_not_land_on_what_the_first_brought(url, client, visit):
    visitor = visit(url, phone=True)
    match, _ = reach(client, visitor, "overland-route", may("rotate"))
    visitor.open_menu("Resign")
    visitor.page.evaluate("""() => {
        // Two taps at one place, of which the second finds a button there.
        const tap = (target) => target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
        for (const part of ["dialog h2", "dialog .danger"]) tap(document.querySelector(part));
    }""")
    visitor.press("Close")

    visitor.play("Change b1", "Rotate")

    visitor.sees("Blue is to move")
    assert not match.view.end_reason


def test_a_tap_zooms_the_map_round_the_finger_and_shows_the_points(url, client, visit):
    visitor = visit(url, phone=True)

    def earning(view):
        plain = [move for move in view.legal_moves if re.match("farmer (?!.*joker)", move)]
        previews = {move: client.preview_move(view, move, visitor.token) for move in plain}
        points = {move: sum(e.points for e in one.effects) for move, one in previews.items()}
        return next(((move, sum_) for move, sum_ in points.items() if sum_), None)

    match, view = reach(client, visitor, "oregon", earning)
    move, points = earning(view)
    space = visitor.button(f"Place the farmer on {move.split()[1]}")
    before = centre(space)

    space.tap()

    expect(visitor.page.locator(".bar")).to_contain_text(f"You +{points}")
    expect(visitor.page.locator(".ghost")).to_be_visible()
    assert centre(space) == pytest.approx(before, abs=2)
    assert space.bounding_box()["width"] >= 44
    assert visitor.layout_faults() == []
    assert match.view == view
    visitor.press("Confirm")
    assert match.move_after(view) == move
    assert match.view.scores[0] == view.scores[0] + points


def test_a_hint_moves_nothing_plays_nothing_and_outlasts_a_picked_card(up, visit):
    visitor = visit(up.url, phone=True)
    with Client(up.address) as client:
        match, view = reach(client, visitor, "oregon", may("farmer", "build"), hints=True)
        places = visitor.page.evaluate(PLACES)

        visitor.press("Hint")

        visitor.sees(re.compile(r"Hint 1 of 3, \d+% to win"))
        visitor.inspect()
        assert visitor.page.evaluate(PLACES) == places
        visitor.page.locator(".cards .target:not(.hinted)").first.tap()
        expect(visitor.button("Confirm")).to_be_disabled()
        expect(visitor.page.locator(".territory .hinted")).to_be_visible()
        visitor.button("Next hint").evaluate(IS_A_FRESH_TAP)
        double_tap(visitor, "Next hint")
        visitor.sees("Hint 2 of 3")
        assert match.view == view
        visitor.press("Confirm")
        assert match.move_after(view) in view.legal_moves


def test_a_quick_second_sale_is_played_and_the_other_cubes_stay_put(url, client, visit):
    def may_sell_twice(view):
        sales = [move for move in view.legal_moves if move.startswith("sell")]
        view.state.Unpack(table := CinqueTerreView())
        cart = table.players[0].cart
        has_twins = len(sales) > 1 and cart[0] == cart[1]
        return has_twins and "move 1" in view.legal_moves and view.seq < 120

    visitor = visit(url)
    match, view = reach(client, visitor, "cinque-terre", may_sell_twice)
    cubes = visitor.page.locator(".load .crate")
    held = [cube.get_attribute("aria-label") for cube in cubes.all()]

    cubes.evaluate_all("([first, , third]) => [first, third].forEach((cube) => cube.click())")

    visitor.wait_for_event(view.seq + 2)
    left = [cube.get_attribute("aria-label") for cube in cubes.all()]
    assert left == [None, held[1], None, *held[3:]]
    assert match.view.scores[0] - view.scores[0] == sum(int(one.split()[-1]) for one in held[::2])


def test_a_quick_second_click_that_has_come_to_mean_another_move_is_not_played(url, client, visit):
    visitor = visit(url)
    match, view = reach(client, visitor, "cinque-terre", may("move"))

    places = visitor.page.locator(".coast .target")
    places.evaluate_all("(places) => places.slice(0, 2).forEach((place) => place.click())")

    visitor.sees("changed what the second meant")
    assert match.view.seq == view.seq + 1


def test_neither_a_late_hint_nor_a_late_tap_changes_the_move(
    server, url, client, visit, start_worker
):
    visitor, held = visit(url, phone=True, socket=False), []
    match, view = reach(client, visitor, "cinque-terre", may("take"), hints=True)
    visitor.press("Hint", "The deck")
    start_worker(server.address)
    visitor.sees("Hint 1 of 3")
    visitor.page.route("**/SubmitMove", lambda route: held.append(route))

    visitor.press("Confirm")
    expect(visitor.button("Cancel")).to_have_count(0)
    visitor.press("The face-up")

    visitor.sees("Still sending")
    expect(visitor.page.locator(".bar")).to_contain_text("Take a card from the deck")
    held.pop().continue_()
    visitor.wait_for_event(view.seq + 1)
    assert match.move_after(view) == "take deck"


def test_a_late_hint_leaves_a_card_that_the_keyboard_has_picked(
    server, url, client, visit, start_worker
):
    visitor = visit(url)
    match, view = reach(client, visitor, "overland-route", may("rotate"), hints=True)
    for name in ("Hint", "Change d2"):
        visitor.button(name).press("Enter")
    start_worker(server.address)
    visitor.sees("Hint 1 of 3")

    visitor.sees("Your turn.")
    visitor.button("Rotate").press("Enter")

    assert match.move_after(view) == "rotate d2"


def test_a_preview_counts_the_mine_tiles(url, client, visit):
    def mine_by_two_farmers(view):
        view.state.Unpack(table := OregonView())
        for move in view.legal_moves:
            if found := re.fullmatch(r"build (coal|gold)-mine ((\w)(\d+)) (?!joker)\w+", move):
                distances = [
                    max(abs(ord(farmer[0]) - ord(found[3])), abs(int(farmer[1:]) - int(found[4])))
                    for farmer in table.players[0].farmers
                ]
                if distances.count(1) == 2:
                    return found[1], found[2]
        return None

    visitor = visit(url, phone=True)
    _, view = reach(client, visitor, "oregon", mine_by_two_farmers)
    pile, space = mine_by_two_farmers(view)

    visitor.press(f"The {pile} mine", f"Place the {pile} mine on {space}")

    visitor.sees(f"2 {pile} tiles.")
    assert visitor.layout_faults() == []


def test_a_payment_is_named_kept_and_dropped_by_cancel(url, client, visit):
    def twice_payable(view):
        spaces = [move.split()[1] for move in view.legal_moves if re.match("farmer.*joker", move)]
        is_optional = any(re.match("farmer(?!.*joker)", move) for move in view.legal_moves)
        return is_optional and next((space for space in spaces if spaces.count(space) == 2), None)

    visitor = visit(url, phone=True)
    _, view = reach(client, visitor, "oregon", twice_payable)
    space, bar = f"Place the farmer on {twice_payable(view)}", visitor.page.locator(".bar")
    double_tap(visitor, "The joker")
    assert visitor.is_pressed("The joker")
    visitor.press(space, "Pay with the joker and")

    visitor.press(space)

    expect(bar).to_contain_text("with the joker and")
    assert visitor.layout_faults() == []
    visitor.press("Cancel")
    expect(visitor.page.locator(".ghost, .payment")).to_have_count(0)


def test_a_double_click_counts_once_and_says_so(url, client, visit):
    visitor = visit(url)
    match, view = reach(client, visitor, "cinque-terre", may("take"))

    visitor.press("The deck")
    visitor.sees("2 actions left")
    visitor.page.mouse.down(click_count=2)
    visitor.page.mouse.up(click_count=2)

    visitor.sees("That double click counted once")
    assert match.view.seq == view.seq + 1


def test_the_plain_tables_buttons_keep_their_places(start_server, visit):
    server = start_server(games=Registry([Auction()]), http_port=0)
    visitor = visit(server.inside.http_url, phone=True)
    with Client(server.address) as client:
        match = Seating(client, visitor, "auction")
        match.show()
        place = centre(visitor.button("bid 4"))

        visitor.play("bid 2")
        visitor.sees("You chose: Bid 2. Waiting for Blue")
        client.submit_move(client.get_match(match.id, match.tokens[1]), "bid 1", match.tokens[1])

    visitor.sees("Your turn.")
    expect(visitor.button("bid 2")).to_have_count(0)
    assert centre(visitor.button("bid 4")) == place
    visitor.inspect()


def test_with_six_tables_and_no_socket_a_move_still_leaves(server, url, client, visit):
    visitor = visit(url, socket=False)
    match, view = reach(client, visitor, "overland-route", may("rotate"))
    for _ in range(5):
        visitor.page.context.new_page().goto(visitor.page.url)
    until(lambda: len(server.app.watches.watchers) == 6)

    visitor.press("Change b1", "Rotate")

    assert match.move_after(view) == "rotate b1"
