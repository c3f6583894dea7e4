"""Finds where a table starts among titles and notes, and names its columns."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby, islice, zip_longest
from unicodedata import normalize

from nilmtk_plus.data.meters.labels import Label, unit_of
from nilmtk_plus.data.meters.times import looks_like_time
from nilmtk_plus.errors import InputError


def first_data_row(rows: list[list[str]]) -> int | None:
    """Titles hold dates too, so look for a run of rows that have theirs in the usual column."""
    filled = [number for number, row in enumerate(rows) if any(row) and len(row) > 1]
    dated = {n: [i for i, cell in enumerate(rows[n]) if looks_like_time(cell)] for n in filled}
    places = Counter(place for number in reversed(filled) for place in dated[number])
    if not places:
        return None
    usual = places.most_common(1)[0][0]
    runs = [list(run) for data, run in groupby(filled, lambda n: usual in dated[n]) if data]
    return next((run for run in runs if len(run) > 2), max(reversed(runs), key=len))[0]


def read_header(above: list[list[str]], data: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    """The names of the columns, and the title rows."""
    width = Counter(map(len, data)).most_common(1)[0][0]
    title = [row for row in above if any(row)]
    names = title.pop() if title and len(title[-1]) > 1 else []
    stated = [name for name in names if name]
    if title and len(title[-1]) >= width and any(title[-1][1:]):
        if any(map(unit_of, stated)) and all(len(n) < 5 or n[0] in "([" for n in stated[1:]):
            pairs = zip_longest(title.pop(), names, fillvalue="")
            names = [
                name if Label(name).unit or not unit else f"{name} ({unit.strip('()[]')})"
                for name, unit in pairs
            ]
        elif len(set(stated)) < len(stated):
            groups: Iterable[str] = accumulate(title.pop(), lambda left, group: group or left)
            names = [f"{group} {name}" for group, name in zip_longest(groups, names, fillvalue="")]
    if any(names[width:]) or (names and any(any(row[len(names) : width]) for row in data)):
        raise InputError(
            f"its header has {len(names)} cells and its rows {width}. Give each column one name, "
            "and put numbers with commas in quotes."
        )
    return distinct_names(list(islice([*names, *[""] * width], width))), title


def distinct_names(names: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for place, raw in enumerate(names, start=1):
        printable = "".join(c if c.isprintable() else " " for c in normalize("NFKC", raw))
        name = " ".join(printable.split()) or f"column {place}"
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return distinct
