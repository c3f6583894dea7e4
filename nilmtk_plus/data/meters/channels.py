"""Splits a wide, long or day-by-day table into series of readings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nilmtk_plus.data.meters.labels import Label, unit_of, words
from nilmtk_plus.data.meters.layouts import apply_layout
from nilmtk_plus.data.meters.numbers import read_numbers
from nilmtk_plus.data.meters.options import ReadOptions
from nilmtk_plus.data.meters.tables import Table
from nilmtk_plus.data.meters.time_columns import find_times, is_clock
from nilmtk_plus.data.meters.times import NO_TIME, Stamps, sample
from nilmtk_plus.errors import InputError

MAX_SERIES = 1000
_UNIT_NAME = re.compile(r"units?( of measure\w*)?|uom|unite|unidad|(mass)?einheit|eenheid")
_KEY_NAME = re.compile(
    r"(entity|sensor|device|meter|appliance|circuit|feed|house(hold)?)( name)?"
    r"|name|field|topic|series|metric|variable|register|direction"
)
_KEY_NUMBER = re.compile(
    r"(entity|sensor|device|channel|meter|appliance|circuit|feed|statistic|data|house(hold)?) ?id"
    r"|channel"
)


@dataclass(frozen=True, eq=False)
class Channel:
    """One series, in the order of the file."""

    label: Label
    stamps: Stamps
    values: np.ndarray
    unit: str | None
    """The unit that the file states."""
    options: ReadOptions
    """The user's, with what the layout adds."""
    aliases: tuple[str, ...] = ()

    def answers_to(self, name: str) -> bool:
        return _answers_to(name, self.label, *self.aliases)


def _answers_to(name: str, label: Label, *aliases: str) -> bool:
    return words(name) in map(words, (label.text, label.name, *aliases))


def split_table(table: Table, options: ReadOptions, notes: list[str]) -> list[Channel]:
    """The series that may hold power or energy. It empties `table`, to save memory."""
    options = apply_layout(table, options)
    options = replace(options, unit=options.unit or _unit_in_title(table.title))
    notes += table.notes
    columns, table.columns = _unfold_days(table.columns), {}
    stamps, about_time = find_times(columns, table.title, options, notes)
    columns = {name: cells for name, cells in columns.items() if name not in about_time}
    if not (timed := stamps.values != NO_TIME).all():
        stamps, columns = stamps[timed], {name: c.filter(timed) for name, c in columns.items()}
    channels, others = [], []
    wide = len(columns) > 1
    for label, own, cells in _series(columns, stamps):
        named = any(_answers_to(name, label) for name in options.mains or [])
        numbers = None
        if named or label.is_power:
            unit = label.unit or options.unit
            numbers = read_numbers(cells, label.text, unit, options.decimal, table.separator)
        if not numbers or np.isnan(numbers.values).all():
            others += [label.text] * (cells.null_count < len(cells))
            continue
        values = numbers.values
        if len(odd := np.flatnonzero(np.isnan(values) & cells.is_valid().to_numpy())):
            notes.append(
                f"'{label.text}' has no reading in {len(odd):,} cell(s) such as "
                f"{cells[int(odd[0])].as_py()!r:.40}."
            )
        # Where series with their own clocks share a table, an empty cell is no row, not a gap.
        if wide and cells.null_count >= (1 if options.silence == "hold" else len(cells) / 2):
            filled = cells.is_valid().to_numpy()
            own, values = own[filled], values[filled]
        channels.append(Channel(label, own, values, numbers.unit or label.unit, options))
    if others:
        notes.append(f"Left out, as they hold no power readings: {listing(others)}.")
    if not channels:
        raise InputError(
            f"none of its columns holds power or energy: {listing(others)}. "
            "If one does, name it: --mains COLUMN."
            if others
            else "it has times but no readings. Export it again."
        )
    return channels


def listing(names: list[str], most: int = 30) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most} more" * (len(names) > most)


def _unit_in_title(title: list[list[str]]) -> str | None:
    """The unit beside or below a cell that says "Unit"."""
    for row, below in zip(title, [*title[1:], []], strict=False):
        for place, cell in enumerate(row):
            key, _, rest = cell.partition(":")
            if _UNIT_NAME.fullmatch(words(key)):
                near = [rest, *row[place + 1 : place + 2], *below[place : place + 1]]
                return next(filter(None, map(unit_of, near)), None)
    return None


def _unfold_days(columns: dict[str, pa.ChunkedArray]) -> dict[str, pa.ChunkedArray]:
    """A table with a row for each day and a column for each time of day, as a long one."""
    slots = [name for name in columns if is_clock(name)]
    if len(slots) < 12:
        return columns
    days = len(columns[slots[0]])
    day, slot = np.divmod(np.arange(days * len(slots)), len(slots))
    cells = pa.chunked_array([c for name in slots for c in columns[name].cast(pa.string()).chunks])
    clocks = [re.sub(r" #\d+$", "", Label(name).name) for name in slots]
    unit = Label(slots[0]).unit
    # The numbers beside the slots are the day's totals.
    kept = {n: c for n, c in columns.items() if n not in slots and not Label(n).is_supply}
    return {name: column.take(day) for name, column in kept.items()} | {
        "time of day": pa.chunked_array([clocks]).take(slot),
        f"value ({unit})" if unit else "value": cells.take(slot * days + day),
    }


def _series(
    columns: dict[str, pa.ChunkedArray], stamps: Stamps
) -> Iterator[tuple[Label, Stamps, pa.ChunkedArray]]:
    units = [columns.pop(name) for name in list(columns) if _UNIT_NAME.fullmatch(words(name))]
    keys = {name: columns.pop(name) for name in _key_names(columns, stamps)}
    generic = [name for name in columns if Label(name).is_supply and Label(name).is_power]
    for group, rows in _groups(keys).items() if keys else [("", None)]:
        own = stamps if rows is None else stamps[rows]
        for name in list(columns):
            cells = columns.pop(name) if rows is None else columns[name].take(rows)
            label = Label(name)
            if group and generic == [name]:
                label = Label(f"{group} ({label.unit})" if label.unit else group)
            elif group and label.is_power:
                label = Label(f"{group} {name}")
            if units and not label.unit and name in generic:
                unit = units[0] if rows is None else units[0].take(rows)
                cells = _with_units(cells, unit)
            yield label, own, cells


def _with_units(cells: pa.ChunkedArray, units: pa.ChunkedArray) -> pa.ChunkedArray:
    suffixes = pc.fill_null(units.cast(pa.string()), "")
    return pc.binary_join_element_wise(cells.cast(pa.string()), suffixes, " ")


def _key_names(columns: dict[str, pa.ChunkedArray], stamps: Stamps) -> list[str]:
    """The columns that say which series a row of a long table belongs to."""
    keys, texts = [], []
    for name, cells in columns.items():
        if Label(name).unit or not (taken := sample(cells)):
            continue
        is_text = all(re.match(r"[^\W\d_]|1-\d:|[12]\.[78]\.\d", cell) for cell in taken)
        if _KEY_NUMBER.fullmatch(words(name)) or (is_text and _KEY_NAME.fullmatch(words(name))):
            if pc.count_distinct(cells).as_py() > 1 or words(name) == "entity id":
                keys.append(name)
        elif is_text and all(Label(cell).unit for cell in taken):
            keys.append(name)
        elif is_text:
            texts.append(name)
    if not texts:
        return keys
    # Any other text is a key if it tells rows of the same time apart; a status does not.
    table = pa.table({"": stamps.values, **{name: columns[name] for name in keys + texts}})

    def distinct(names: list[str]) -> int:
        return table.group_by(["", *names]).aggregate([]).num_rows

    for name in texts:
        if distinct([*keys, name]) > 1.2 * distinct(keys):
            keys.append(name)
    return keys


def _groups(keys: dict[str, pa.ChunkedArray]) -> dict[str, np.ndarray]:
    texts = [pc.utf8_trim_whitespace(cells.cast(pa.string())) for cells in keys.values()]
    joined = pc.binary_join_element_wise(*texts, " ", null_handling="replace")
    coded = joined.combine_chunks().dictionary_encode()
    if len(coded.dictionary) > MAX_SERIES:
        raise InputError(
            f"'{', '.join(keys)}' names {len(coded.dictionary):,} series, over the limit of "
            f"{MAX_SERIES:,}. Export fewer."
        )
    codes = coded.indices.to_numpy().astype(np.int16)
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return dict(zip(coded.dictionary.to_pylist(), rows, strict=True))
