"""The report as one HTML page, which loads nothing."""

from collections.abc import Iterable, Sequence
from html import escape

from turnfold_ai.playtest import plots
from turnfold_ai.playtest.findings import Findings, Spread

STYLE = """
:root { color-scheme: light dark; --paper: #fff; --ink: #1d232b; --faint: #5d6875;
  --rule: #d5dae0; --a: #6aa5d8; --b: #e8a03c }
@media (prefers-color-scheme: dark) { :root { --paper: #161a1f; --ink: #e8ebee; --faint: #a2acb7;
  --rule: #39414b; --a: #3d7db5; --b: #b9741a } }
body { font: 16px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper);
  max-width: 70rem; margin: 0 auto; padding: 1.5rem }
main { display: grid; gap: 1rem 3rem;
  grid-template-columns: repeat(auto-fit, minmax(min(26rem, 100%), 1fr)) }
section { min-width: 0; border-top: 1px solid var(--rule); overflow-x: auto }
h1 { margin-bottom: .2rem } h2 { font-size: 1.1rem; margin: .8rem 0 .1rem }
p { margin: .2rem 0 .7rem } section > p, header > p { color: var(--faint); font-size: .9rem }
svg text { font-size: 13px; fill: var(--ink) } .swatch { width: .9em; vertical-align: -.1em }
.ink { stroke: var(--ink); fill: none } .rule { stroke: var(--rule); fill: none }
.dashed { stroke-dasharray: 3 3 }
table { border-collapse: collapse; width: 100%; font-size: .9rem;
  font-variant-numeric: tabular-nums }
th, td { text-align: right; padding: .15rem .4rem } tr > :first-child { text-align: left }
th { color: var(--faint); font-weight: 500; border-bottom: 1px solid var(--rule) }
"""


def verdicts(found: Findings, players: int) -> list[str]:
    """The findings that a designer would read first."""
    fair = 1 / players
    uneven = [r for r in found.wins_by_seat if not r.interval[0] <= fair <= r.interval[1]]
    if not found.is_contest:
        listed = ", ".join(f"{rate.name} gets {rate.rate:.0%}" for rate in found.wins_by_seat)
        lines = [f"Of the most that a game can be worth, {listed}."]
    elif uneven:
        listed = ", ".join(f"{rate.name} wins {rate.rate:.0%}" for rate in uneven)
        lines = [f"The seats look uneven: {listed}, where {fair:.0%} is fair."]
    elif found.wins_by_seat:
        reach = max(abs(end - fair) for rate in found.wins_by_seat for end in rate.interval)
        lines = [
            f"No seat shows an edge; each is within {100 * reach:.0f} percentage points of fair."
        ]
    else:
        lines = []
    if found.no_winner.rate:
        lines.append(f"Nobody wins {found.no_winner.rate:.0%} of games.")
    turns, ending = found.turns, found.endings[0]
    lines.append(
        f"A game takes {turns.median} turns, and {turns.p5} to {turns.p95} nine times in ten; "
        f"{ending.rate:.0%} end by {ending.name}."
    )
    if found.skill and not found.is_contest:
        weaker = ", ".join(f"{rate.name} gets {rate.rate:.0%}" for rate in found.skill)
        lines.append(f"In the tested player's place, {weaker}.")
    elif found.skill:
        beaten = ", ".join(f"{rate.rate:.0%} against {rate.name}" for rate in found.skill)
        lines.append(f"The tested player wins {beaten}.")
    return lines


def name_of(found: Findings) -> str:
    return ", ".join(f"{name}={value}" for name, value in found.options.items())


def page(title: str, method: str, players: int, variants: Sequence[Findings]) -> str:
    is_contest = variants[0].is_contest
    fair = 1 / players if is_contest else None
    summary = "".join(
        (f"<h2>{plots.swatch(index)} {escape(name_of(found))}</h2>" if name_of(found) else "")
        + f"<ul>{''.join(f'<li>{escape(line)}</li>' for line in verdicts(found, players))}</ul>"
        for index, found in enumerate(variants)
    )
    seats = plots.rates([found.wins_by_seat for found in variants], "Wins by seat", fair)
    skill = plots.rates([found.skill for found in variants], "Wins against weaker players", fair)
    endings = plots.rates([found.endings for found in variants], "Endings")
    seats_note, skill_note = (
        (
            "Of the games that somebody won, with 95% intervals.",
            "The tested player among weaker ones. Near the fair line, luck rules.",
        )
        if is_contest
        else (
            "What a game is worth to each seat on average, with 95% intervals.",
            "The same for a table of weaker players. If they do as well, luck rules.",
        )
    )
    sections = [
        _section("Wins by seat", seats_note, seats),
        _section("Skill against luck", skill_note, skill),
        _spreads("Game length", "Turns, all seats together.", [f.turns for f in variants]),
        _spreads("Scores", "Every player's final score.", [f.scores for f in variants]),
        _spreads("Margins", "The best score less the next.", [f.margins for f in variants]),
        _section("How games end", "With 95% intervals.", endings),
        _section(
            "Actions",
            "Uses by one player in one game. The correlation is between winning and using an "
            "action more than the others did; it does not show that one causes the other.",
            _actions(variants),
        ),
    ]
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{STYLE}</style>{plots.DEFINITIONS}"
        f"<header><h1>{escape(title)}</h1><p>{escape(method)}</p>{summary}</header>"
        f"<main>{''.join(sections)}</main></html>\n"
    )


def _section(title: str, note: str, body: str) -> str:
    return f"<section><h2>{title}</h2><p>{note}</p>{body}</section>"


def _spreads(title: str, note: str, spreads: Sequence[Spread]) -> str:
    rows = (
        [plots.swatch(index), f"{s.mean:.1f}", f"{s.deviation:.1f}", s.p5, s.median, s.p95]
        for index, s in enumerate(spreads)
    )
    table = _table(["", "mean", "deviation", "5%", "median", "95%"], rows)
    return _section(title, note, plots.histogram(spreads, title) + table)


def _actions(variants: Sequence[Findings]) -> str:
    def shown(number: float | None, form: str) -> str:
        return "none" if number is None else format(number, form)

    rows = (
        [
            f"{plots.swatch(index)} {escape(verb)}",
            *(shown(n, ".1f") for n in (usage.per_game, usage.by_winners, usage.by_others)),
            shown(usage.correlation, "+.2f"),
        ]
        for verb in dict.fromkeys(usage.verb for found in variants for usage in found.actions)
        for index, found in enumerate(variants)
        for usage in found.actions
        if usage.verb == verb
    )
    return _table(["action", "all", "winners", "others", "correlation"], rows)


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table><tr>{head}</tr>{body}</table>"
