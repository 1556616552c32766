"""A plot of a run's learning, as SVG that needs no other file."""

from collections.abc import Sequence
from html import escape

from turnfold_ai.training.progress import Measure

WIDTH, HEIGHT = 640, 380
LEFT, RIGHT, TOP, FLOOR = 56, 616, 64, 330
INK, RULE = "#22272e", "#d5d9de"
COLOURS = ("#1f6fb2", "#c2570c", "#22272e")


def learning_plot(title: str, measures: Sequence[Measure]) -> str:
    last_s = max(measure.seconds for measure in measures)

    def x(seconds: float) -> float:
        return round(LEFT + (RIGHT - LEFT - 8) * seconds / last_s, 1)

    def y(share: float) -> float:
        return round(FLOOR - (FLOOR - TOP) * share, 1)

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="#fff"/>']
    parts.append(_text(LEFT, 22, f"{title}: points against the untrained AI, with 95% intervals"))
    for quarter in range(5):
        stroke = f'stroke="{INK}" stroke-dasharray="4"' if quarter == 2 else f'stroke="{RULE}"'
        parts.append(f'<path d="M{LEFT} {y(quarter / 4)}H{RIGHT}" {stroke}/>')
        parts.append(_text(LEFT - 8, y(quarter / 4) + 4, f"{25 * quarter}%", "end"))
        parts.append(
            _text(x(last_s * quarter / 4), FLOOR + 18, f"{last_s * quarter / 240:.1f}", "middle")
        )
    parts.append(_text((LEFT + RIGHT) / 2, FLOOR + 38, "minutes", "middle"))
    for number, method in enumerate(dict.fromkeys(measure.method for measure in measures)):
        own = [measure for measure in measures if measure.method == method]
        colour = INK if method == "final" else COLOURS[number % len(COLOURS)]
        line = " ".join(f"{x(one.seconds)},{y(one.share)}" for one in own)
        parts.append(f'<g stroke="{colour}" fill="{colour}">')
        parts.append(f'<polyline points="{line}" fill="none" stroke-width="2"/>')
        for one in own:
            low, high = map(y, one.interval)
            parts.append(f'<path d="M{x(one.seconds)} {low}V{high}" opacity=".5"/>')
            parts.append(f'<circle cx="{x(one.seconds)}" cy="{y(one.share)}" r="3"/>')
        parts.append(f'<circle cx="{LEFT + 190 * number + 4}" cy="42" r="4"/></g>')
        parts.append(_text(LEFT + 190 * number + 14, 46, f"{method}, at {own[0].think_ms:g} ms"))
    frame = f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="13" role="img"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>{"".join(parts)}</svg>\n'


def _text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{INK}">{escape(words)}</text>'
