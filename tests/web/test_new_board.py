"""The manual's way to add a board works."""

import re
import shutil
import subprocess

import pytest

from examples.high_card import HighCard
from tests.support.processes import ROOT
from turnfold_engine.rules.registry import Registry


@pytest.mark.slow
def test_a_new_folder_is_all_that_a_board_needs(start_server, visit, tmp_path):
    web = shutil.copytree(ROOT / "clients/web", tmp_path / "clients/web")
    shutil.copytree(ROOT / "clients/typescript/src", tmp_path / "clients/typescript/src")
    shutil.copy(ROOT / "tsconfig.json", tmp_path)
    shutil.copy(ROOT / "package.json", tmp_path)
    (tmp_path / "node_modules").symlink_to(ROOT / "node_modules")
    manual = (ROOT / "docs/browser-table.md").read_text()
    (web / "src/games/high-card").mkdir()
    (web / "src/games/high-card/index.tsx").write_text(
        re.search(r"```tsx\n(.*?)```", manual, re.S)[1]
    )

    subprocess.run([ROOT / "node_modules/.bin/tsc"], cwd=tmp_path, check=True)
    subprocess.run(["node", web / "build.js", tmp_path / "bundle"], check=True)

    visitor = visit(start_server(games=Registry([HighCard()]), http_port=0).inside.http_url)
    visitor.sees("A plug-in game")
    visitor.page.route(
        "**/table.js", lambda route: route.fulfill(path=tmp_path / "bundle/table.js")
    )
    visitor.page.reload()
    visitor.start_match("High card", "me", "easy")
    visitor.press("Twist")
    visitor.sees("plays swap")
