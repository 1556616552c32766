"""The console, as somebody on call uses it."""

import pytest
from playwright.sync_api import expect

from examples.tabletop.tailwind import Tailwind
from tests.support.api import Api
from tests.support.forgery import KEY
from tests.support.players import guest, play_turn, resign, seated
from tests.support.plug_ins import install
from tests.support.servers import BACKEND_TOKEN, OPERATOR_TOKEN, SUPPORT_TOKEN
from tests.support.waiting import until
from tests.web.visitor import with_url
from turnfold.v1.oregon_pb2 import OregonView
from turnfold_engine.rules.registry import Registry, installed_games
from turnfold_service.auth import revocations

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def server(start_server, tmp_path):
    games = Registry([*installed_games().every_version(), Tailwind()])
    archive = {"archive": str(tmp_path / "archive"), "archive_after_s": 0}
    return start_server(http_port=0, signing_key=KEY, games=games, **archive)


@pytest.fixture
def sign_in(visit):
    def at(url, token, **settings):
        agent = visit(url, expects_failed_calls=True, **settings)
        agent.page.goto(f"{url}/console/")
        agent.page.get_by_label("The support token").fill(f" {token} ")
        agent.press("Sign in")
        return agent

    return at


def find(agent, text):
    agent.page.get_by_label("A player's ID, a label").fill(text)
    agent.press("Find")


def confirm(agent, verb, reason):
    expect(agent.button(verb)).to_be_disabled()
    agent.page.get_by_label("Your name").fill("On call")
    agent.page.get_by_label("The reason").fill(reason)
    agent.inspect()
    agent.press(verb)


def hand_of(api, match_id, seat, seq):
    view = api.get_raw(match_id, BACKEND_TOKEN, as_seat=seat, at_seq=seq).view
    return OregonView.FromString(view.state.value).players[seat].hand


def test_the_first_page_shows_workers_queues_dead_letters_and_a_stop(server, url, sign_in, redis):
    api = server.api
    failing = api.create("easy", "person")
    for _ in range(3):
        api.give_back(api.claim(), failed=True)
    api.create("bot:absent", "person"), api.claim()
    sign_in(url, "a-guess").sees("not the support or operator token")

    agent = sign_in(url, SUPPORT_TOKEN)

    agent.sees("The service is taking moves")
    expect(agent.page.get_by_role("region", name="Queues")).to_contain_text("bot:absent")
    expect(agent.page.get_by_role("region", name="Workers")).to_contain_text("oregon:1")
    expect(agent.page.get_by_role("region", name="Dead letters")).to_contain_text(failing.id)
    agent.inspect()
    assert SUPPORT_TOKEN not in str(agent.page.context.storage_state()) + agent.page.evaluate(
        "JSON.stringify(sessionStorage) + location.href"
    )
    redis.flushall()
    agent.sees("Play is stopped")
    agent.sees("accept-store")
    agent.inspect()


def test_support_finds_an_archived_match_and_sees_its_cards_audit_review_and_record(
    server, url, sign_in, redis, start_worker
):
    api, (ada, bo) = server.api, (pair := (guest(server.api), guest(server.api)))
    match_id = seated(api, *pair, names=[MARKUP, "Bo"], labels={"cup": MARKUP})
    for _ in range(6):
        play_turn(api, match_id, pair)
    resign(api, match_id, bo)
    until(lambda: not redis.keys(f"*match:{match_id}"))
    start_worker(server.address)
    agent = sign_in(url, SUPPORT_TOKEN)
    page = agent.page

    for text, heading in ((ada.id, "As a player's ID"), (f"CUP={MARKUP}", "As a label")):
        find(agent, text)
        expect(page.get_by_role("region", name=heading)).to_contain_text(f"{MARKUP} and Bo")
    agent.inspect()
    find(agent, f" {match_id.upper()} ")

    agent.sees("Sound.")
    expect(page.locator("img[src=x]")).to_have_count(0)
    expect(page.get_by_role("button", name="…")).to_have_count(0)
    page.get_by_role("list", name="Events").get_by_role("button").nth(1).click()
    expect(page.locator(".inspection")).to_have_attribute("data-seq", "2")
    agent.inspect()
    page.get_by_label("Seen by").select_option(label="All cards open")
    expect(page.locator(".several .tray")).to_have_count(2)
    for seat, tray in enumerate(page.locator(".several > div").all()):
        for card in hand_of(api, match_id, seat, 2):
            assert card.replace("-", " ") in tray.locator(".tray").aria_snapshot().lower()
    page.locator(".inspection").scroll_into_view_if_needed()
    agent.inspect()
    page.get_by_label("Seen by").select_option(label="As Bo")
    agent.press("Review its moves")
    agent.sees("the dots are its costliest moves")
    page.get_by_role("button", name="Bo start").click()
    agent.press("Step back")
    agent.sees("Played,")
    agent.inspect()
    with page.expect_download() as saved:
        agent.press("Download the record")
    assert saved.value.path().read_text() == api.export(match_id, BACKEND_TOKEN)


def test_a_match_is_followed_with_no_hidden_card_until_its_end(server, url, sign_in):
    api = server.api
    match = api.create(*["person"] * 4, game="tailwind", private=True)
    agent = sign_in(url, SUPPORT_TOKEN)
    find(agent, match.id)
    agent.sees("no hidden card is shown")

    view = api.play(match, moves=3)

    expect(agent.page.locator(".inspection")).to_have_attribute("data-seq", str(view.seq))
    expect(agent.page.get_by_label("Seen by")).to_have_count(0)
    assert api.get(match.id, SUPPORT_TOKEN) == api.get(match.id, match.invitation)
    events = agent.page.get_by_role("list", name="Events")
    expect(events).to_contain_text("pass in secret")
    agent.inspect()
    api.call("AbortMatch", OPERATOR_TOKEN, match_id=match.id)
    agent.page.get_by_label("Seen by").select_option(label="All cards open")
    expect(events).to_contain_text(
        next(api.watch(match.id, match.tokens[0], after_seq=2)).event.moved.move
    )
    expect(events).not_to_contain_text("in secret")
    agent.inspect()


def test_the_operator_reissues_rules_and_erases_and_each_act_is_logged(
    server, url, sign_in, monkeypatch
):
    monkeypatch.setattr(revocations, "LEASE_S", 0.05)
    api, ada = server.api, guest(server.api)
    seats = [{"player_id": ada.id, "name": "Ada"}, {"name": "Bo"}]
    match_id = api.call(
        "CreateMatch", BACKEND_TOKEN, game="cinque-terre", seats=seats
    ).view.match_id
    operator = sign_in(url, OPERATOR_TOKEN)
    page = operator.page
    find(operator, match_id)

    page.get_by_role("row", name="Bo").get_by_role("button", name="Reissue").click()
    confirm(operator, "Void the old token", "lost phone")
    assert api.get(match_id, page.get_by_label("The new token").input_value()).my_seat == 1
    operator.press("Close", "Rule")
    page.get_by_label("The outcome").select_option(label="Some seats forfeit")
    page.get_by_label("Ada forfeits").check()
    confirm(operator, "End the match", MARKUP)
    operator.sees("Ended: ruled forfeit")
    operator.press("Erase")
    confirm(operator, "Erase for good", "asked by mail")
    operator.sees("erased from 1 match")
    operator.press("Close")
    operator.sees("an erased player")
    page.get_by_label("Seen by").select_option(label="All cards open")
    expect(page.locator(".several .tray")).to_have_count(2)
    operator.inspect()

    page.get_by_role("link", name="Log of acts").click()
    expect(page.locator("tbody tr")).to_have_count(3)
    assert [row.split("\t")[1:] for row in page.locator("tbody tr").all_inner_texts()] == [
        ["On call", "operator", "erased", "", "asked by mail"],
        ["On call", "operator", "ruled: forfeit of seat 0", match_id, MARKUP],
        ["On call", "operator", "reissued a token: seat 1", match_id, "lost phone"],
    ]
    assert api.get(match_id, BACKEND_TOKEN).winners == [1]
    operator.inspect()


def test_no_plug_ins_board_runs_in_the_console_or_gets_hold_of_its_window(
    launch, sign_in, tmp_path
):
    variables = install(tmp_path, "examples/connect-four") | {
        "TURNFOLD_SUPPORT_TOKEN": SUPPORT_TOKEN
    }
    up = with_url(
        launch("up", "--port", 0, "--http-port", 0, "--data", tmp_path / "data", **variables)
    )
    match = Api(up.address).create(game="connect-four")
    agent = sign_in(up.url, SUPPORT_TOKEN)
    page, loaded = agent.page, []
    page.on("request", lambda request: loaded.append(request.url))

    find(agent, match.id)

    expect(page.locator(".inspection .board")).to_have_count(1)
    assert [url for url in loaded if "/boards/" in url] == []
    table = page.context.new_page()
    table.goto(f"{up.url}/console")
    script = "import('./boards/connect-four/board.js').then(() => 'ran', () => 'refused')"
    assert table.evaluate(script) == "refused"
    table.goto(up.url)
    assert table.evaluate(script) == "ran"
    with table.context.expect_page() as opened:
        table.evaluate("window.held = open('console'), 0")
    opened.value.wait_for_load_state()
    assert table.evaluate("held.closed")


def test_it_fits_a_phone(server, url, sign_in):
    match = server.api.create(game="overland-route")
    server.api.play(match)
    agent = sign_in(url, OPERATOR_TOKEN, viewport={"width": 360, "height": 640})

    for text, words in (("", "The newest matches"), (match.id, "Sound.")):
        find(agent, text)
        agent.sees(words)
        assert agent.page.evaluate("document.documentElement.scrollWidth") == 360
        agent.inspect()
