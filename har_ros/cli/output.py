"""How commands print: results on standard output, progress on standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from itertools import zip_longest
from operator import length_hint
from typing import TYPE_CHECKING, Any, TypeVar

from har_ros.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress

T = TypeVar("T")
_LONG_TABLE = 50


def print_json(line: Mapping[str, Any]) -> None:
    """Print one line of JSON Lines."""
    print(json.dumps(line, allow_nan=False), flush=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """Print a table that is also valid Markdown. Cells are shown as they are, never as markup."""
    from rich import box
    from rich.cells import cell_len, set_cell_size
    from rich.console import Console
    from rich.table import Table

    width = None if sys.stdout.isatty() else 1000
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    if title:
        console.print(printable(title), style="bold")
    header, *body = lines = [[*map(printable, row)] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip_longest(*lines, fillvalue="")]
    if len(body) > _LONG_TABLE and sum(widths) + 3 * len(widths) < console.width:
        # Rich takes a millisecond a row, and nothing here needs folding.
        first, *rest = (f"| {' | '.join(map(set_cell_size, line, widths))} |" for line in lines)
        print("", first, f"|{'|'.join('-' * (w + 2) for w in widths)}|", *rest, "", sep="\n")
        return
    table = Table(*header, box=box.MARKDOWN)
    for column in table.columns:
        column.overflow = "fold"
    for row in body:
        table.add_row(*row)
    console.print(table)


def progress(items: Iterable[T], description: str, total: float | None = None) -> Iterator[T]:
    """Yield `items` under a progress bar, which shows only on a terminal."""
    with _bar(description, total or length_hint(items) or None) as advance:
        for item in items:
            yield item
            advance()


@contextmanager
def working(description: str) -> Iterator[None]:
    """Show a pulsing bar and the time spent, for work whose length is not known."""
    with _bar(description, None):
        yield


@contextmanager
def _bar(description: str, total: float | None) -> Iterator[Callable[[], None]]:
    """One more line among the bars that show. Gives the function that advances it."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    bars = _bars()
    task = bars.add_task(printable(description), total=total)
    bars.start()
    try:
        yield partial(bars.advance, task)
    finally:
        bars.remove_task(task)
        if not bars.tasks:
            bars.stop()


@cache
def _bars() -> "Progress":
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )
