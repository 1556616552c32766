"""Over whole seeded games, each line of news fits its place and says what the log says."""

import re
from itertools import groupby

import pytest

from tests.web.matches import NAMES, Seating
from tests.web.visitor import DESKTOP, TWO_FRAMES, UPRIGHT
from turnfold.v1.cinque_terre_pb2 import CinqueTerreEffect
from turnfold_client import Client

pytestmark = pytest.mark.slow

NEWS_AT = """async (seqs) => {
    const slider = document.querySelector("[type=range]"), lines = [];
    for (const seq of seqs) {
        slider.value = seq;
        slider.dispatchEvent(new Event("input"));
        do await new Promise(requestAnimationFrame);
        while (document.querySelector("main").dataset.seq != seq);
        const news = document.querySelector(".news");
        const sentences = [...news.children].map((part) => part.textContent.trim());
        lines.push({ sentences, isCut: news.scrollHeight > news.clientHeight + 2 });
    }
    return lines;
}"""
ARE_ON_TOP = """(rows) => rows.every((row) => {
    const { x, y, height } = row.getBoundingClientRect();
    return row.contains(document.elementFromPoint(x + 2, y + height - 2));
})"""


def points_in(text):
    return sum(map(int, re.findall(r"\+(\d+)", text)))


def points_of(seat, effects):
    return sum(effect.points for effect in effects if effect.seat == seat)


def effects_of(events):
    return [effect for event in events for effect in event.effects]


def check_oregon(sentence, seat, events):
    placed = [(one, re.search(r"\b[a-o]\d+\b", one.moved.move)) for one in events]
    logged = [(space[0], points_of(seat, one.effects)) for one, space in placed if space]
    told = re.findall(r"on ([a-o]\d+)(?: \(\+(\d+)\))?", sentence)
    assert [(space, int(points or 0)) for space, points in told] == logged


def check_cinque_terre(sentence, seat, events):
    sales, orders = [], 0
    for effect in effects_of(events):
        effect.detail.Unpack(deed := CinqueTerreEffect())
        sales += [(deed.sold.village.title(), effect.points)] * deed.HasField("sold")
        orders += effect.points * (deed.scored.source == "public-order")
    told = re.findall(r"sells (\d) cubes?(?: in (\w+))?(?: \(\+(\d+)\))?", sentence)
    for count, village, points in told:
        there = [lire for place, lire in sales if village in ("", place)]
        assert int(count) == len(there)
        assert not points or int(points) == sum(there)
    for points in re.findall(r"wins an order \(\+(\d+)\)", sentence):
        assert int(points) == orders
    assert told or not sales or "wins" in sentence


@pytest.mark.parametrize(
    ("game", "players", "check"),
    [
        ("oregon", 4, check_oregon),
        ("cinque-terre", 2, check_cinque_terre),
        ("cinque-terre", 5, check_cinque_terre),
    ],
)
def test_the_news_agrees_with_the_log(start_server, visit, game, players, check):
    server = start_server(http_port=0, fixed_seed="news")
    visitor = visit(server.inside.http_url, phone=True)
    with Client(server.address) as client:
        match = Seating(client, visitor, game, players)
        match.play_until(lambda view: view.end_reason)
        updates = list(client.watch_match(match.id, visitor.token))
        match.show()
    visitor.page.wait_for_selector(".proof summary")
    moves = [update for update in updates if update.event.HasField("moved")]
    turns = [list(turn) for _, turn in groupby(moves, lambda one: one.event.moved.seat)]
    # Each has the others' turns before one of the visitor's.
    rounds = [turns[end - players + 1 : end] for end in range(players, len(turns), players)]
    assert len(rounds) > 5

    # These are the longest score sheets, and a phone must show every row of them.
    assert visitor.page.locator(".result tr").evaluate_all(ARE_ON_TOP)
    visitor.press("Close")
    for size in (DESKTOP["viewport"], UPRIGHT):
        visitor.page.set_viewport_size(size)
        visitor.page.evaluate(TWO_FRAMES)
        lines = visitor.page.evaluate(NEWS_AT, [others[-1][-1].view.seq for others in rounds])
        for others, line in zip(rounds, lines, strict=True):
            assert not line["isCut"], line
            check_line(line["sentences"], others, check)


def check_line(sentences, others, check):
    turns = [[update.event for update in turn] for turn in others]
    for seat, (events, sentence) in enumerate(zip(turns, sentences, strict=False), 1):
        assert sentence.startswith(f"{NAMES[seat]} ")
        assert points_in(sentence) == points_of(seat, effects_of(events)), sentence
        check(sentence, seat, events)
    own = sum(points_of(0, effects_of(events)) for events in turns)
    assert sentences[len(turns) :] == [f"You get +{own}."] * bool(own)
    assert len(sentences) >= len(turns)
