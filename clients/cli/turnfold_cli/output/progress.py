"""A progress bar on standard error, for commands that take a while."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.markup import escape
from rich.progress import MofNCompleteColumn, Progress

PLAIN_REPORTS = 10


@contextmanager
def progress(what: str, total: int, *, is_shown: bool = True) -> Iterator[Callable[[], None]]:
    """Gives the function to call after each item. Into a file or a pipe it writes ten lines."""
    console = Console(stderr=True)
    is_live = is_shown and console.is_terminal
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns,
        console=console,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not is_live,
    ) as bar:
        task, done = bar.add_task(escape(what), total=total), 0

        def advance() -> None:
            nonlocal done
            done += 1
            bar.advance(task)
            if is_shown and not is_live and done * PLAIN_REPORTS % total < PLAIN_REPORTS:
                print(f"{what}: {done} of {total}", file=sys.stderr)

        yield advance
