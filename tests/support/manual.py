"""The manual's pages, and the code in them."""

import re

from tests.support.processes import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "deploy/README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
