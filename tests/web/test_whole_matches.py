"""Each game is played to its end by clicking, and the log must hold the very moves meant."""

import pytest
from playwright.sync_api import expect

from examples.high_card import HighCard
from examples.simultaneous.auction import Auction
from tests.support.processes import turnfold
from tests.web.clicking import a_fair_move, click_move
from tests.web.visitor import with_url
from turnfold_client import Client
from turnfold_engine.rules.registry import Registry, installed_games

pytestmark = pytest.mark.slow


def play_by_clicking(address, visitors, until_seq=None):
    """`visitors` is by seat. Returns the last view, and the moves made."""
    match_id = next(iter(visitors.values())).match_id
    tokens = {seat: visitor.token for seat, visitor in visitors.items()}
    moves = []
    with Client(address) as client:
        any_token = next(iter(tokens.values()))
        view = client.get_match(match_id, any_token)
        updates = client.watch_match(match_id, any_token, after=view)
        while not view.end_reason and view.seq != until_seq:
            is_ours = view.HasField("to_move") and view.to_move in visitors
            if is_ours:
                own = client.get_match(match_id, tokens[view.to_move])
                moves.append(a_fair_move(own))
                click_move(visitors[view.to_move], own, moves[-1])
            update = next(updates)
            assert not is_ours or update.event.moved.move == moves[-1]
            view = update.view
    return view, moves


def assert_the_items_add_up(visitor, view):
    visitor.wait_for_event(view.seq)
    *items, total = visitor.score_sheet().values()
    sums = [sum(item[seat] for item in items) for seat in range(len(total))]
    assert sums == total == view.scores


def test_oregon_between_two_browsers_with_a_crash_and_a_reload(launch, visit, tmp_path):
    flags = ["up", "--port", 0, "--workers", 0, "--data", tmp_path / "data", "--http-port"]
    first = with_url(launch(*flags, 0))
    red = visit(first.url, expects_failed_calls=True)
    red.start_match("Oregon", "me", "open", ticks=["Private"])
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
    view, late = play_by_clicking(second.address, seats)

    assert {"start", "farmer", "build", "draw"} <= {m.split()[0] for m in early + middle + late}
    assert blue.fits_its_screen()
    for visitor in seats.values():
        assert_the_items_add_up(visitor, view)
    seats[view.winners[0]].sees("You win!" if len(view.winners) == 1 else "share the win")


def test_cinque_terre_on_a_phone_against_the_ai(up, visit):
    visitor = visit(up.url, phone=True)
    visitor.start_match("Cinque Terre", "easy", "me", choices={"Public orders": "4"})

    view, moves = play_by_clicking(up.address, {1: visitor})

    assert view.options == {"public_orders": "4"}
    assert {"start", "take", "move", "harvest", "sell", "end"} <= {m.split()[0] for m in moves}
    assert_the_items_add_up(visitor, view)
    assert visitor.fits_its_screen()


def test_the_overland_route_and_all_that_follows_a_match(up, visit, tmp_path):
    visitor = visit(up.url)
    visitor.start_match("The Overland Route", "me", "medium")

    view, _ = play_by_clicking(up.address, {0: visitor})

    assert_the_items_add_up(visitor, view)
    visitor.sees(f"audit passes: all {view.seq} events are sound, and the server could not choose")
    is_lit = visitor.page.locator(".route").count() > 0
    assert is_lit == (view.end_reason == "route-completed")

    with visitor.page.expect_download() as download:
        visitor.press("Save record")
    download.value.save_as(tmp_path / "record.jsonl")
    assert turnfold("audit", tmp_path / "record.jsonl").returncode == 0

    visitor.page.get_by_label("Replay").press("Home")
    visitor.sees("0 of 60 moves")
    visitor.press("Step forward")
    visitor.sees("1 of 60 moves")
    expect(visitor.page.locator(".board .target")).to_have_count(0)

    visitor.press("Rematch")
    visitor.sees("Your turn")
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
    expect(state).to_contain_text(f"cards: [{red_card},null]")
    red.page.get_by_label("Seen by").select_option(label="As Blue")
    expect(state).to_contain_text(f"cards: [null,{blue_card}]")


def test_sealed_bids_are_made_in_any_order_on_the_plain_table(start_server, visit):
    server = start_server(games=Registry([Auction()]), http_port=0)
    red = visit(server.inside.http_url)
    red.start_match("Auction", "me", "open")
    blue = visit(red.invitation(), phone=True)
    blue.take_seat("Blue")

    blue.press("bid 6")
    blue.sees("You chose bid 6. Waiting for Red")
    red.sees("has chosen")
    assert "bid 6" not in red.page.get_by_role("log").inner_text()
    red.press("bid 1")

    red.sees("Blue bids 6")
    expect(blue.button("bid 6")).to_have_count(0)
    blue.sees("Your turn.")


def test_the_lobby_offers_the_operators_sets_and_the_board_draws_one(start_server, visit, tmp_path):
    (tmp_path / "cinque-terre").mkdir()
    text = installed_games().newest("cinque-terre").component_file
    (tmp_path / "cinque-terre/my-box.toml").write_text(text.replace("manarola", "levanto"))
    red = visit(start_server(component_sets=tmp_path, http_port=0).inside.http_url)

    red.start_match("Cinque Terre", "me", "easy", choices={"Components": "My box"})

    red.sees("Cinque Terre: my box")
    expect(red.page.get_by_role("region", name="Levanto").locator(".vendor")).to_have_text("10")


def test_the_overland_route_is_offered_with_its_balanced_cards_first(up, visit):
    red = visit(up.url)

    red.start_match("The Overland Route", "me", "easy")

    red.sees("The Overland Route: balanced")
