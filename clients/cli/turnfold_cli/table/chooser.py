"""Asks a person for one move, and only for the parts of it that are ambiguous."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby

import rich.table
from rich.text import Text

from turnfold.v1.match_pb2 import MatchView
from turnfold_cli.output.errors import printable
from turnfold_cli.table.completion import first_difference, moves_matching, next_words
from turnfold_cli.table.local_rules import LocalRules
from turnfold_cli.table.narration import effect_lines
from turnfold_cli.table.renderer import Renderer
from turnfold_cli.table.terminal import Terminal
from turnfold_engine.rules.errors import RequestError

LONGEST_MENU = 9
MOST_WORDS_LISTED = 40
COMMANDS = {
    "board": "Draw the table again.",
    "moves": "List the legal moves; add words to list fewer.",
    "preview": "Show what a move would do, without playing it.",
    "hint": "Ask the AI for the best moves, if the match allows hints.",
    "undo": "Take back your last move of this turn, if it drew or showed nothing.",
    "offer": "Offer a draw, a take-back or a pause, if the match allows it.",
    "accept": "Accept the open offer.",
    "decline": "Refuse the open offer, or withdraw your own.",
    "say": "Send a short signal to the others.",
    "mute": "Hide the others' signals, or show them again.",
    "resign": "Give up the match.",
    "rules": "Show the rules.",
    "help": "Show this.",
    "quit": "Leave. The match is saved.",
}
# A letter or two of these may as well begin a move, unless the match has offers.
FOR_OFFERS = ("offer", "accept", "decline", "say", "mute")


class Chooser:
    """Reads what a person types until it names one move, and obeys commands on the way."""

    def __init__(
        self,
        terminal: Terminal,
        renderer: Renderer,
        view: MatchView,
        actions: Mapping[str, Callable[[str], None]],
    ) -> None:
        """`actions` carry out the commands that need more than the view, given their words."""
        self._terminal = terminal
        self._renderer = renderer
        self._view = view
        self._actions = actions
        self._moves = list(view.legal_moves)
        self._rules: LocalRules | None = None
        with suppress(RequestError):
            self._rules = LocalRules(view)

    def choose(self, prompt: Callable[[], str]) -> str:
        self._terminal.show(self._renderer.task(self._view))
        # The moves that what was typed so far could mean, while a question about them is open.
        candidates: list[str] = []
        while True:
            answer = self._terminal.ask(prompt, partial(self._suggest, candidates))
            command, _, rest = answer.partition(" ")
            if command in (*COMMANDS, "?") and not any(m.startswith(command) for m in self._moves):
                self._obey(command, rest)
                candidates = []
                continue
            narrowed = _narrow(candidates, answer)
            was_listed = bool(narrowed) and _is_menu(candidates)
            candidates = narrowed or self._interpret(answer)
            if len(candidates) == 1 and (
                was_listed or not self._needs_confirming(candidates[0], answer)
            ):
                return candidates[0]
            if candidates:
                self._ask_which(candidates)

    def _needs_confirming(self, move: str, typed: str) -> bool:
        """Few moves can be taken back, and "h" may have meant help."""
        commands = [one for one in COMMANDS if self._view.offers or one not in FOR_OFFERS]
        may_be_command = typed not in move.split() and any(c.startswith(typed) for c in commands)
        return bool(typed) and (may_be_command or self._renderer.surprises(move, typed))

    def _interpret(self, text: str) -> list[str]:
        """The legal moves that the text could mean. If there is none, say why."""
        if text in self._moves or (not text and len(self._moves) == 1):
            return [text or self._moves[0]]
        if not text:
            self._terminal.show(self._renderer.task(self._view), "Type help for more.")
            return []
        if self._rules is None:
            # Without the rules here, let the service read it, and name the rule if it rejects it.
            return moves_matching(self._moves, text.split()) or [text]
        try:
            return [self._rules.canonical(text)]
        except RequestError as broken_rule:
            matching = moves_matching(self._moves, text.split())
            if not matching:
                reason = self._renderer.why_not(self._view, text.split()) or broken_rule
                self._terminal.warn(f"not legal: {reason}.")
            return matching

    def _ask_which(self, candidates: Sequence[str]) -> None:
        if _is_menu(candidates):
            width = max(map(len, candidates))
            for number, move in enumerate(candidates, 1):
                self._terminal.show(f"  {number}  {move:<{width}}  {self._points(move)}".rstrip())
            how = "Which? Type its number, Enter for 1" if candidates[1:] else "Enter plays it"
            self._terminal.show(f"{how}, or type another move.")
            return
        position, words = first_difference(candidates)
        verb = next(
            (v for v in self._renderer.game.grammar if v.name == candidates[0].split()[0]), None
        )
        meaning = verb.words[position - 1] if verb and 0 < position <= len(verb.words) else "move"
        too_many = f"Such as {words[0]}; Tab lists all {len(words)}."
        listed = ", ".join(words) if len(words) <= MOST_WORDS_LISTED else too_many
        self._terminal.show(f"Which {meaning}? {listed}")

    def _points(self, move: str) -> str:
        gains: Counter[int] = Counter()
        for effect in self._rules.preview(move)[0] if self._rules else ():
            gains[effect.seat] += effect.points
        return ", ".join(
            f"{points:+}"
            + ("" if seat == self._view.my_seat else f" for {self._renderer.mark(seat)}")
            for seat, points in gains.items()
            if points
        )

    def _suggest(self, candidates: Sequence[str], typed: str) -> list[str]:
        if len(candidates) > 1 and not typed:
            return first_difference(candidates)[1]
        words = next_words(candidates or self._moves, typed.removeprefix("preview").strip())
        return words if typed else [*words, *COMMANDS]

    def _obey(self, command: str, rest: str) -> None:
        if command in self._actions:
            self._actions[command](rest)
        elif command == "rules":
            rules = self._view.rules or self._renderer.game.rules
            self._terminal.show(rules.rstrip() or "This game gives no rules.")
        elif command == "moves":
            self._list_moves(moves_matching(self._moves, rest.split()))
        elif command == "preview":
            self._preview(rest)
        else:
            self._help()

    def _list_moves(self, moves: Sequence[str]) -> None:
        """A long list is folded to one line for each verb."""
        if len(moves) <= MOST_WORDS_LISTED:
            self._terminal.show(", ".join(moves) or "No legal move has those words.")
            return
        for verb, group in groupby(
            sorted(moves, key=_in_natural_order), lambda move: move.split()[0]
        ):
            seconds = dict.fromkeys(" ".join(move.split()[1:2]) for move in group)
            self._terminal.show(Text.assemble((verb, "bold"), " ", printable(" ".join(seconds))))

    def _preview(self, text: str) -> None:
        if self._rules is None or not text:
            self._terminal.warn("preview needs a move after it, and the game installed here.")
            return
        moves = self._interpret(text)
        if len(moves) > 1:
            self._terminal.show("That could be several moves:")
            self._list_moves(moves)
        elif moves:
            effects, after = self._rules.preview(moves[0])
            if after:
                self._terminal.show(self._renderer.board(after, moves))
            self._terminal.show(*effect_lines(self._renderer, effects, self._view))
            self._terminal.note(f"That was a preview of {moves[0]}. Nothing is played yet.")

    def _help(self) -> None:
        forms = {
            " ".join(
                [verb.name, *(w.upper().replace(" ", "-") for w in verb.words)]
            ): verb.description
            for verb in self._renderer.game.grammar
        }
        grid = rich.table.Table.grid(padding=(0, 2))
        for form, meaning in (forms | COMMANDS).items():
            grid.add_row(Text(printable(form), "bold"), Text(printable(meaning)))
        self._terminal.show(
            "Type any part of a move; you are asked for the rest. Tab completes.", grid
        )


def _in_natural_order(move: str) -> str:
    """a7 before a10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(9), move)


def _is_menu(candidates: Sequence[str]) -> bool:
    """Numbers cannot label moves that hold numbers of their own."""
    has_numbers = any(word.isdecimal() for move in candidates for word in move.split())
    return len(candidates) == 1 or (0 < len(candidates) <= LONGEST_MENU and not has_numbers)


def _narrow(candidates: list[str], answer: str) -> list[str]:
    """What is left of the candidates after an answer to the question about them."""
    if _is_menu(candidates):
        numbered = {str(number): move for number, move in enumerate(candidates, 1)}
        if choice := numbered.get(answer or "1"):
            return [choice]
    if answer in candidates:
        return [answer]
    return moves_matching(candidates, answer.split()) if answer else []
