"""A person with a browser."""

import json
import re
from pathlib import Path

from playwright.sync_api import expect

from tests.support.processes import ROOT
from tests.support.waiting import until

PATIENCE_MS = 30_000
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
UPRIGHT, SIDEWAYS = {"width": 360, "height": 640}, {"width": 640, "height": 360}
PHONE = {"viewport": UPRIGHT, "has_touch": True, "is_mobile": True}
INSPECTION = Path(__file__).with_name("inspection.js").read_text()
# The page takes a tap that follows sooner than this, at the same place, for half a double tap.
DOUBLE_TAP_MS = 400
TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
NO_SOCKET = "window.WebSocket = class extends WebSocket { constructor(url) { super(`${url}-`); } }"
NOTE_TAPS = """addEventListener("click", ({ clientX: x, clientY: y, timeStamp }) => {
    window.lastTap = { x, y, timeStamp };
}, true)"""
IS_A_FRESH_TAP = f"""(control) => new Promise(function check(resolve) {{
    control.scrollIntoViewIfNeeded();
    const {{ x, y, width, height }} = control.getBoundingClientRect(), last = window.lastTap;
    const isNear = last && Math.hypot(x + width / 2 - last.x, y + height / 2 - last.y) < 24;
    if (!isNear || performance.now() - last.timeStamp > {DOUBLE_TAP_MS}) resolve();
    else setTimeout(check, 20, resolve);
}})"""


def with_url(running):
    """A running `turnfold up`, once it has printed the table's address."""
    running.ready()
    running.url = until(lambda: re.search(r"http://[\d.:]+", running.output))[0]
    return running


class Visitor:
    def __init__(
        self, browser, url, *, phone=False, socket=True, expects_failed_calls=False, **settings
    ):
        settings = (PHONE if phone else DESKTOP) | settings
        context = browser.new_context(reduced_motion="reduce", **settings)
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(NOTE_TAPS)
        if not socket:
            context.add_init_script(NO_SOCKET)
        self.page = context.new_page()
        self.is_phone = phone
        self._origin = url.partition("/#")[0].rstrip("/") + "/"
        self._expects_failed_calls = expects_failed_calls or not socket
        self._messages, self._requests = [], []
        self.page.on("console", lambda message: self._messages.append(message.text))
        self.page.on("pageerror", lambda error: self._messages.append(str(error)))
        self.page.on("request", lambda request: self._requests.append(request.url))
        self.page.on("websocket", self._note_socket)
        self.socket_frames = []
        """What the page has sent over any socket."""
        self.page.goto(url)

    def _note_socket(self, socket):
        self._requests.append(socket.url.replace("ws", "http", 1))
        socket.on("framesent", lambda payload: self.socket_frames.append(payload))

    @property
    def http_calls(self):
        return [url.rpartition("/")[2] for url in self._requests if "Service/" in url]

    def faults(self):
        # Chromium itself reports each call that is rejected or cut off. No page can prevent that.
        reports = "Failed to load resource", "WebSocket connection to"
        excused = reports if self._expects_failed_calls else ()
        return [text for text in self._messages if not text.startswith(excused)] + [
            url for url in self._requests if not url.removeprefix("blob:").startswith(self._origin)
        ]

    def button(self, start):
        """The first button whose name starts with these words."""
        return self.page.get_by_role("button", name=re.compile(rf"^{re.escape(start)}(?!\w)")).first

    def press(self, *starts):
        for start in starts:
            self.tap(self.button(start))

    def tap(self, button):
        if self.is_phone:
            button.evaluate(IS_A_FRESH_TAP)
            button.tap()
        else:
            button.click()

    def play(self, *starts):
        """Presses what makes a move. A finger then confirms it."""
        self.press(*starts, *["Confirm"] * self.is_phone)

    def open_menu(self, item):
        self.press(*["Menu"] * self.is_phone, item)

    def is_pressed(self, start):
        return self.button(start).get_attribute("aria-pressed") == "true"

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def does_not_see(self, text):
        expect(self.page.get_by_text(text)).to_have_count(0)

    def start_match(self, title, *players, name="Red", ticks=(), choices=None):
        """Fills in the lobby's form, and sends it."""
        self.press(f"{title}: friends or AI")
        self.page.get_by_label("Your name").fill(name)
        for place, player in enumerate(players, 1):
            if place > 2:
                self.press("+ Add a player")
            self.page.get_by_label(f"Seat {place}", exact=True).select_option(player)
        for label in ticks:
            self.page.get_by_label(label).check()
        for label, choice in (choices or {}).items():
            self.page.get_by_label(label).select_option(label=choice)
        self.page.locator("[type=submit]").click()

    def invitation(self):
        return self.page.get_by_label("Send this link").input_value()

    def take_seat(self, name):
        self.page.get_by_label("Your name").fill(name)
        self.press("Take a seat")

    def wait_for_event(self, seq):
        self.page.wait_for_selector(f'main[data-seq="{seq}"]:not([aria-busy="true"])')

    @property
    def match_id(self):
        self.page.wait_for_url(re.compile("#/match/"))
        return self.page.url.split("/")[5]

    @property
    def token(self):
        """The player's."""
        stored = until(lambda: self.page.evaluate("localStorage['turnfold.player']"))
        return json.loads(stored)["token"]

    def layout_faults(self):
        return self.page.evaluate(INSPECTION)

    def inspect(self):
        """Fails if axe-core finds anything serious or, on a phone, if the layout has a fault."""
        assert self.accessibility_faults() == []
        if self.is_phone:
            self.inspect_both_ways_up()

    def inspect_both_ways_up(self):
        for size in (SIDEWAYS, UPRIGHT):
            self.page.set_viewport_size(size)
            self.page.evaluate(TWO_FRAMES)
            assert self.layout_faults() == [], size

    def become(self, token):
        """Signs in as that guest."""
        self.page.goto(f"{self._origin}#/device/{token}")
        self.press("Continue")
        self.sees("Pull up a chair")

    def open_match(self, match_id):
        self.page.goto(f"{self._origin}#/match/{match_id}")

    def set_hidden(self, is_hidden):
        self.page.evaluate(
            """(value) => {
                Object.defineProperty(document, "hidden", { value, configurable: true });
                document.dispatchEvent(new Event("visibilitychange"));
            }""",
            is_hidden,
        )

    def accessibility_faults(self):
        """All that axe-core finds serious or critical."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate((ROOT / "node_modules/axe-core/axe.min.js").read_text())
        found = self.page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })")
        return [
            f"{fault['id']}: {node['html'][:120]}"
            for fault in found["violations"]
            if fault["impact"] in ("serious", "critical")
            for node in fault["nodes"]
        ]

    def score_sheet(self):
        """Each item's points by seat, and last the total."""
        self.sees("has checked the record")
        rows = self.page.locator(".result :is(tbody, tfoot) tr").all_inner_texts()
        cells = [row.split("\t") for row in rows]
        return {
            label: [int(value.replace("\N{MINUS SIGN}", "-")) for value in values]
            for label, *values in cells
        }
