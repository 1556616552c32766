"""The manual's ways to add a board work."""

import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from examples.high_card import HighCard
from tests.support.plug_ins import install
from tests.support.processes import ROOT
from tests.web.visitor import with_url
from turnfold_engine.rules.registry import Registry
from turnfold_service.matches.boards import installed_boards


@pytest.mark.slow
def test_a_new_folder_is_all_that_a_board_needs(start_server, visit, tmp_path):
    web = shutil.copytree(ROOT / "clients/web", tmp_path / "clients/web")
    shutil.copytree(ROOT / "clients/typescript/src", tmp_path / "clients/typescript/src")
    shutil.copy(ROOT / "tsconfig.json", tmp_path)
    shutil.copy(ROOT / "package.json", tmp_path)
    (tmp_path / "node_modules").symlink_to(ROOT / "node_modules")
    manual = (ROOT / "docs/guides/adding-a-board.md").read_text()
    (web / "src/games/high-card").mkdir()
    (web / "src/games/high-card/index.tsx").write_text(
        re.search(r"```tsx\n(.*?)```", manual, re.S)[1]
    )

    subprocess.run([ROOT / "node_modules/.bin/tsc"], cwd=tmp_path, check=True)
    subprocess.run(["node", web / "build.js", tmp_path / "bundle"], check=True)

    visitor = visit(start_server(games=Registry([HighCard()]), http_port=0).inside.http_url)
    visitor.sees("A plug-in game")
    visitor.page.route(
        "**/*.js",
        lambda route: route.fulfill(path=tmp_path / "bundle" / route.request.url.split("/")[-1]),
    )
    visitor.page.reload()
    visitor.start_match("High card", "me", "easy")
    visitor.press("Twist")
    visitor.sees("plays swap")


@pytest.mark.slow
def test_a_plug_in_ships_its_board_and_a_broken_one_gives_way(launch, visit, tmp_path):
    variables = install(tmp_path, "examples/connect-four")
    flags = "--port", 0, "--http-port", 0, "--data", tmp_path / "data"
    url = with_url(launch("up", *flags, **variables)).url
    visitor = visit(url, phone=True)
    visitor.start_match("Connect four", "me", "easy")

    visitor.press("Drop a disc into column 4")
    expect(visitor.page.locator(".coming")).to_have_css("opacity", "0.6")
    visitor.inspect()
    visitor.press("Confirm")
    visitor.sees("Easy AI drops a disc into column")
    expect(visitor.page.locator(".last")).to_have_count(1)

    for broken in ("syntax error", "export default () => ({ Board() { throw Error('no') } })"):
        page = visitor.page.context.new_page()
        reply = {"body": broken, "content_type": "text/javascript"}
        page.route("**/board.js", lambda route, _, reply=reply: route.fulfill(**reply))
        page.goto(visitor.page.url)
        expect(page.get_by_role("button", name="drop 1")).to_be_visible()


@pytest.mark.slow
def test_the_manuals_module_is_a_board(start_server, visit, tmp_path, monkeypatch):
    manual = (ROOT / "docs/guides/adding-a-board.md").read_text()
    (tmp_path / "board.js").write_text(re.search(r"```js\n(.*?)```", manual, re.S)[1])
    monkeypatch.setitem(installed_boards(), "high-card", tmp_path)
    visitor = visit(
        start_server(games=Registry([HighCard()]), http_port=0).inside.http_url, phone=True
    )
    visitor.start_match("High card", "me", "easy")

    visitor.sees(re.compile(r"Your card is \d"))
    visitor.press("Twist")
    visitor.sees("Risk another")
    visitor.press("Confirm")

    visitor.sees("plays swap")
