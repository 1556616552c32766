"""Works through many records or matches on several processes, and keeps their order."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from itertools import islice
from typing import TypeVar

from turnfold_cli.output.progress import progress
from turnfold_common.processes import process_pool

T = TypeVar("T")
Result = TypeVar("Result")

# Fewer than this many records are audited sooner than another process starts.
BATCH = 64


def in_batches(
    work: Callable[[Sequence[T]], list[Result]], sources: Sequence[T], processes: int | None
) -> Iterator[Result]:
    """Give each batch's results, and show the progress. By default it uses every core."""
    with progress("Records", len(sources), is_shown=len(sources) > BATCH) as advance:
        for result in _results(work, sources, processes or os.cpu_count() or 1):
            yield result
            advance()


def _results(
    work: Callable[[Sequence[T]], list[Result]], sources: Sequence[T], processes: int
) -> Iterator[Result]:
    """Only a few batches are under way at once, so memory does not grow with the records."""
    batches: Iterator[Sequence[T]] = (sources[n : n + BATCH] for n in range(0, len(sources), BATCH))
    if processes == 1 or len(sources) <= BATCH:
        for batch in batches:
            yield from work(batch)
        return
    with process_pool(processes) as pool:
        under_way: deque[Future[list[Result]]] = deque()
        under_way.extend(pool.submit(work, batch) for batch in islice(batches, 2 * processes))
        while under_way:
            yield from under_way.popleft().result()
            under_way.extend(pool.submit(work, batch) for batch in islice(batches, 1))
