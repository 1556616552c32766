"""Writes to the terminal and reads from it. Nothing here knows a game."""

import asyncio
import signal
import sys
from collections.abc import Callable, Iterable, Sequence

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.shortcuts import CompleteStyle
from rich.console import Console, RenderableType
from rich.text import Text

from turnfold_cli.output.errors import printable
from turnfold_engine.rules.text import normalise

Suggest = Callable[[str], Iterable[str]]
"""Given the text before the word being typed, the words that could come next."""
REFRESH_S = 0.1


class MovedOn(Exception):
    """The match has changed, so the question that was open no longer stands."""


class Leave(Exception):
    """The person asked to go, or the input ended."""


class _WordCompleter(Completer):
    def __init__(self, suggest: Suggest) -> None:
        self._suggest = suggest

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterable[Completion]:
        before, _, begun = document.text_before_cursor.lower().rpartition(" ")
        for word in self._suggest(normalise(before)):
            if word.startswith(begun):
                yield Completion(f"{word} ", -len(begun), display=word)


class Terminal:
    def __init__(self) -> None:
        # No markup, emoji codes or highlighting: a name such as "[red]" stays as it was typed.
        self._console = Console(markup=False, emoji=False, highlight=False)
        self.is_interactive = sys.stdin.isatty() and sys.stdout.isatty()
        if self.is_interactive:
            # The table tells people to press Ctrl-C, which its parent may have had ignored.
            signal.signal(signal.SIGINT, signal.default_int_handler)
        self._session: PromptSession[str] | None = None
        if self.is_interactive and not self._console.is_dumb_terminal:
            self._session = PromptSession(complete_style=CompleteStyle.READLINE_LIKE)

    def show(self, *things: RenderableType) -> None:
        for thing in things:
            self._console.print(printable(thing) if isinstance(thing, str) else thing)

    def note(self, message: str) -> None:
        self.show(Text(printable(message), "dim"))

    def warn(self, message: str) -> None:
        self.show(Text(printable(message[:1].upper() + message[1:]), "yellow"))

    def command(self, introduction: str, command: str) -> None:
        """Unwrapped, so that it can be copied."""
        self.show(introduction)
        self._console.print(printable(f"  {command}"), soft_wrap=True)

    def wipe(self) -> None:
        """Clear the screen and what has scrolled off it."""
        if self._session:
            print("\x1b[H\x1b[2J\x1b[3J", end="", flush=True)

    def ask(self, prompt: str | Callable[[], str], suggest: Suggest = lambda typed: ()) -> str:
        """A function as the prompt is called again and again, and may raise MovedOn."""
        try:
            if self._session:
                answer = self._ask_live(self._session, prompt, suggest)
            else:
                answer = input(_text_of(prompt))
                if not self.is_interactive:
                    self.show(answer)
        except EOFError:
            self.show("")
            raise Leave from None
        answer = normalise(answer)
        if answer in ("quit", "q", "exit"):
            raise Leave
        return answer

    def _ask_live(
        self, session: PromptSession[str], prompt: str | Callable[[], str], suggest: Suggest
    ) -> str:
        async def refresh() -> None:
            while not session.app.is_done:
                try:
                    if (text := _text_of(prompt)) != session.message:
                        session.message = text
                        session.app.invalidate()
                except MovedOn as moved_on:
                    session.app.exit(exception=moved_on)
                await asyncio.sleep(REFRESH_S)

        def start_refreshing() -> None:
            session.app.create_background_task(refresh())

        completer = _WordCompleter(suggest)
        return session.prompt(_text_of(prompt), completer=completer, pre_run=start_refreshing)

    def pick(self, question: str, labels: Sequence[str]) -> int:
        self.show(question, *(f"  {n}  {label}" for n, label in enumerate(labels, 1)))
        while True:
            answer = self.ask("Number, or Enter for 1> ")
            if answer in ("", "y", "yes"):
                return 0
            if answer.isdecimal() and len(answer) < 4 and 1 <= int(answer) <= len(labels):
                return int(answer) - 1
            named = [n for n, label in enumerate(labels) if f" {answer}" in f" {normalise(label)}"]
            if len(named) == 1:
                return named[0]
            self.warn(f"type a number from 1 to {len(labels)}, or quit")


def _text_of(prompt: str | Callable[[], str]) -> str:
    return printable(prompt if isinstance(prompt, str) else prompt())
