"""A person with a browser."""

import json
import re

from playwright.sync_api import expect

from tests.support.waiting import until

PATIENCE_MS = 30_000
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


def with_url(running):
    """A running `turnfold up`, once it has printed the table's address."""
    running.ready()
    running.url = until(lambda: re.search(r"http://[\d.:]+", running.output))[0]
    return running


class Visitor:
    def __init__(self, browser, url, *, phone=False, expects_failed_calls=False, **settings):
        settings |= PHONE if phone else DESKTOP
        context = browser.new_context(reduced_motion="reduce", **settings)
        context.set_default_timeout(PATIENCE_MS)
        self.page = context.new_page()
        self._is_phone = phone
        self._origin = url.partition("/#")[0].rstrip("/") + "/"
        self._expects_failed_calls = expects_failed_calls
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
            self.button(start).tap() if self._is_phone else self.button(start).click()

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def start_match(self, title, *players, name="Red", ticks=(), choices=None):
        """Fills in the lobby's form, and sends it."""
        self.press(title)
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
        self.page.wait_for_selector(".board")
        saved = self.page.evaluate(f"localStorage['turnfold.match.{self.match_id}']")
        return json.loads(saved)["seatToken"]

    def fits_its_screen(self):
        width = self.page.evaluate("document.documentElement.scrollWidth")
        return width == self.page.viewport_size["width"]

    def score_sheet(self):
        """Each item's points by seat, and last the total."""
        self.sees("server's audit")
        rows = self.page.locator(".result :is(tbody, tfoot) tr").all_inner_texts()
        cells = [row.split("\t") for row in rows]
        return {label: [int(value) for value in values] for label, *values in cells}
