"""Finds the columns that give each row its time, and the zone that headers and titles name."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nilmtk_plus.data.meters.labels import words
from nilmtk_plus.data.meters.options import ReadOptions, zones
from nilmtk_plus.data.meters.times import (
    DATE,
    NO_TIME,
    SERIAL_OF_1970,
    Stamps,
    looks_like_time,
    read_stamps,
    sample,
    utc_offset,
)
from nilmtk_plus.errors import InputError, suggest

_CLOCK = re.compile(r"\d{1,2}:\d\d")
_TIME_NAME = re.compile(r"time|date|datum|zeit|unix|epoch|start|\b(ts|t|dt|day)\b")
_END_NAME = re.compile(r"\b(end\w*|to|until|stop|bis|tot|eind\w*|fin)\b")
_ZONE_LINE = re.compile(r"\b(time ?zone|tz|zeitzone|times (are )?in)\b")
_HOUR_NAME = re.compile(r"(hour|hora|heure|stunde|uur)( ending)?")


def is_clock(text: str) -> bool:
    """Whether it is a time of day without a date."""
    return bool(_CLOCK.match(text)) and not looks_like_time(text)


def find_times(
    columns: Mapping[str, pa.ChunkedArray],
    title: list[list[str]],
    options: ReadOptions,
    notes: list[str],
) -> tuple[Stamps, list[str]]:
    """The start of each row, and the names of all columns that are about time."""
    samples = {name: sample(cells) for name, cells in columns.items()}
    dated = [n for place, n in enumerate(samples) if _holds_times(n, samples[n], place == 0)]
    clocks = [
        name
        for name, cells in samples.items()
        if sum(map(is_clock, cells)) > len(cells) / 2 or _HOUR_NAME.fullmatch(words(name))
    ]
    if options.time:
        if options.time not in columns:
            raise InputError(f"it has no column '{options.time}'. {suggest(options.time, columns)}")
        if not any(map(looks_like_time, samples[options.time])):
            raise InputError(f"'{options.time}' holds no dates. Give another --time.")
        dated.append(options.time)
    if not dated:
        raise InputError(f"none of {', '.join(columns)} holds dates. Name the column: --time.")

    def drawbacks(name: str) -> tuple[bool, ...]:
        cell = next(filter(looks_like_time, samples[name]))
        fixes_utc = re.search(r"^\+?\d{9}|Z$|:.*[-+]\d\d:?\d\d$", cell) or "utc" in words(name)
        return len(set(samples[name])) == 1 and not clocks, _says_end(name), not fixes_utc

    name = options.time or min(dated, key=drawbacks)
    cells, header = columns[name], name
    if clocks and all(map(_is_bare_date, filter(looks_like_time, samples[name]))):
        clock = min(clocks, key=_says_end)
        cells, header = _joined(cells, columns[clock]), f"{name} {clock}"
    stated = [" ".join(row) for row in title if _ZONE_LINE.search(words(" ".join(row)))]
    for column in (column for column in columns if _ZONE_LINE.fullmatch(words(column))):
        stated += samples[column][:1] if len(set(samples[column])) == 1 else []
    # "(GMT+01:00) Berlin" means local time, summer included, so only plain names count.
    plain = [text for text in stated if not re.search(r"(?i)\d|gmt", text)]
    stamps = _in_named_zone(read_stamps(cells, options.date_order), " ".join([header, *plain]))
    _note_unread(stamps.values == NO_TIME, cells, header, notes)
    return replace(stamps, at_end=stamps.at_end or _says_end(header)), dated + clocks


def _says_end(name: str) -> bool:
    text = words(name)
    return bool(_END_NAME.search(text)) and not re.search(r"\b(from|von|van|start)\b", text)


def _holds_times(name: str, cells: list[str], is_first: bool) -> bool:
    times = [cell for cell in cells if looks_like_time(cell)]
    if len(times) <= len(cells) / 2:
        return False
    if DATE.search(times[0]):
        return True
    # A register or a meter's number can look like a Unix time or a spreadsheet's date.
    if _TIME_NAME.search(words(name)) or (is_first and name == "column 1"):
        return True
    return (is_first or name.startswith("column ")) and float(times[0]) > 1e7 and len({*times}) > 1


def _is_bare_date(cell: str) -> bool:
    return not re.search(r":|^\+?\d{9}|^\d{5}\.\d*[1-9]", re.sub(r"[ T]0?0:00(:00)?$", "", cell))


def _joined(dates: pa.ChunkedArray, clocks: pa.ChunkedArray) -> pa.ChunkedArray:
    def respell(column: pa.ChunkedArray, spell: Callable[[str], str]) -> pa.Array:
        coded = column.combine_chunks().dictionary_encode()
        return pa.array([spell(str(cell)) for cell in coded.dictionary.to_pylist()]).take(
            coded.indices
        )

    def date(cell: str) -> str:
        if re.fullmatch(r"\d{5}(\.0*)?", cell):
            return str(np.datetime64(int(float(cell)) - SERIAL_OF_1970, "D"))
        return re.sub(r"([ T]0?0:00(:00)?|\.0)$", "", cell)

    def clock(cell: str) -> str:
        return re.sub(r"^(\d\d?)(\.0)?$", r"\1:00", cell.strip())

    return pa.chunked_array(
        [pc.binary_join_element_wise(respell(dates, date), respell(clocks, clock), " ")]
    )


def _in_named_zone(stamps: Stamps, header: str) -> Stamps:
    spelt = f" {words(header)} "
    if named := [z for z in zones() if "/" in z and "Etc" not in z and f" {words(z)} " in spelt]:
        return replace(stamps, zone=max(named, key=len))
    if not re.search(r"\b(utc|gmt)\b", words(header)):
        return stamps
    offset = utc_offset(header.upper()) or 0
    shifted = stamps.wall & (stamps.values != NO_TIME)
    return replace(stamps, values=stamps.values - offset * shifted, wall=np.zeros_like(stamps.wall))


def _note_unread(unread: np.ndarray, cells: pa.ChunkedArray, name: str, notes: list[str]) -> None:
    if not unread.any():
        return
    texts = [text for cell in cells.filter(unread).drop_null().to_pylist() if (text := str(cell))]
    odd = [text for text in texts if looks_like_time(text) and "1970" not in text]
    if unread.all() or len(odd) > max(1, len(unread) // 100):
        raise InputError(
            f"{(odd or texts or [''])[0]!r:.60} in '{name}' is not a time. Check --date-order "
            "and --time, or write times like 2024-01-15 10:00."
        )
    if texts:
        notes.append(f"Dropped {len(texts):,} row(s) without a time, such as {texts[0]!r:.40}.")
