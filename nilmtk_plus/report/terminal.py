"""Tables in the terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

_UNWRAPPED = 10_000


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], title: str = "", figures: bool = False
) -> None:
    """Print text cells as they are; with `figures`, all columns but the first align right."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for place, label in enumerate(header):
        table.add_column(Text(label), justify="right" if figures and place else "left")
    for row in rows:
        table.add_row(*map(Text, row))
    console = Console()
    if figures or not console.is_terminal:
        console.width = _UNWRAPPED  # Rich would cut figures short to fit the screen.
    if title:
        console.print(Text(f"\n{title}", "bold"))
    console.print(table)
