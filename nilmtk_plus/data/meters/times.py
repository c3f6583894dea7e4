"""Reads time stamps as they are written: instants, or wall-clock times still without a zone."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nilmtk_plus.data.meters.dates import MONTHS, read_days
from nilmtk_plus.data.meters.labels import words
from nilmtk_plus.data.meters.options import zones

SECOND = 10**9
MINUTE, HOUR, DAY = 60 * SECOND, 3600 * SECOND, 86400 * SECOND
NO_TIME = np.iinfo(np.int64).min
# A logger that has not yet set its clock writes 1970.
_YEARS = range(1990, 2100)
_EARLIEST, _LATEST = ((year - 1970) * 365.25 * DAY for year in (_YEARS.start, _YEARS.stop))
SERIAL_OF_1970 = 25569
_MONTH = MONTHS.replace(" ", "|")
DATE = re.compile(
    r"(?<![\d.])\d{1,4}([-/.]) ?\d{1,2}\1 ?\d{2,4}(?![\d.])|^\d{4}([-/.])\d{1,2}\2\d"
    rf"|^(19|20)\d{{6}}[T _]\d|(?i:\d.*\b({_MONTH}).*\d\d|\b({_MONTH})\D*\d+\D+\d\d)"
)
_COMPACT = re.compile(r"(19|20)\d\d[01]\d[0-3]\d(\d{4}|\d{6})?")
_ZONE = re.compile(r"(?:\b(?:UTC|GMT)|(?:^|\s))([-+])(\d\d?):?(\d\d)?\b")
# Only abbreviations that mean one thing: CST and IST do not.
_HOURS_AHEAD = {
    **{"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "mez": 1, "cest": 2},
    **{"mesz": 2, "eet": 2, "eest": 3, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13, "edt": -4},
    **{"est": -5, "cdt": -5, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8},
}


@dataclass(frozen=True, eq=False)
class Stamps:
    values: np.ndarray
    """Nanoseconds since 1970, `NO_TIME` for a row without one."""
    wall: np.ndarray
    """True where the value is a wall-clock time, False where it is in UTC."""
    zone: str | None = None
    """The zone that the file names."""
    at_end: bool = False
    """Whether the file says that they mark the end of an interval."""

    def __getitem__(self, rows: np.ndarray) -> "Stamps":
        return replace(self, values=self.values[rows], wall=self.wall[rows])


def looks_like_time(cell: str) -> bool:
    try:
        return bool(_COMPACT.fullmatch(cell) or _nanoseconds_in_one(float(cell)))
    except ValueError:
        return len(cell) < 80 and bool(DATE.search(cell))


def sample(cells: pa.ChunkedArray) -> list[str]:
    """A few cells from all over the column."""
    if not (taken := cells.slice(0, 20).drop_null().to_pylist()):
        cells = cells.drop_null()
    taken += [cells[row].as_py() for row in range(0, len(cells), len(cells) // 30 + 1)]
    return [text for cell in taken if cell is not None and (text := str(cell).strip())]


def read_stamps(cells: pa.ChunkedArray, order: str | None) -> Stamps:
    if pa.types.is_timestamp(cells.type):
        zone = cells.type.tz if cells.type.tz in zones() - {"UTC"} else None
        return replace(_from_timestamps(cells), zone=zone)
    first = next((cell for cell in sample(cells) if looks_like_time(cell)), "")
    if _COMPACT.fullmatch(first.removesuffix(".0")):
        cells = cells if pa.types.is_string(cells.type) else cells.cast(pa.int64(), safe=False)
    elif not DATE.search(first):
        return _from_numbers(cells)
    cells = cells.cast(pa.string())
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid):
            cells[:100].cast(pa.timestamp("ns", zone))  # A cast that fails is slow, so fail early.
            return _from_timestamps(cells.cast(pa.timestamp("ns", zone)))
    return _from_text(cells.combine_chunks(), order, ":" in first)


def _checked(values: np.ndarray, wall: np.ndarray | bool, at_end: bool = False) -> Stamps:
    values = np.where((values >= _EARLIEST) & (values < _LATEST), values, NO_TIME)
    return Stamps(values, np.broadcast_to(wall, values.shape), at_end=at_end)


def _from_timestamps(cells: pa.ChunkedArray) -> Stamps:
    ticks = cells.cast(pa.timestamp("ns", cells.type.tz), safe=False).cast(pa.int64())
    return _checked(pc.fill_null(ticks, NO_TIME).to_numpy(), cells.type.tz is None)


def _nanoseconds_in_one(number: float) -> int:
    """What a number counts, if it can be a time: days in a spreadsheet, else s, ms, µs or ns."""
    if _EARLIEST <= (number - SERIAL_OF_1970) * DAY < _LATEST:
        return DAY
    return next((t for t in (SECOND, 10**6, 10**3, 1) if _EARLIEST <= number * t < _LATEST), 0)


def _from_numbers(cells: pa.ChunkedArray) -> Stamps:
    try:
        numbers = cells.cast(pa.float64(), safe=False)
    except pa.ArrowInvalid:
        found = pc.extract_regex(cells, r"^\s*\+?(?P<n>\d+(?:[.,]\d*)?(?:[eE][-+]?\d+)?)\s*$")
        numbers = pc.replace_substring(pc.struct_field(found, 0), ",", ".").cast(pa.float64())
    values = numbers.to_numpy()
    tick = _nanoseconds_in_one(float(np.median(np.nan_to_num(values[:: len(values) // 99 + 1]))))
    seconds = (values - SERIAL_OF_1970) * 86400 if tick == DAY else values * (tick / SECOND)
    seconds = np.where(np.abs(seconds) < _LATEST / SECOND, seconds, 0)
    # A day's fraction, cut to a few places, is good to a second at best.
    step = SECOND if tick == DAY else 10**6
    return _checked(np.rint(seconds * (SECOND / step)).astype(np.int64) * step, tick == DAY)


def _from_text(cells: pa.Array, order: str | None, has_colon: bool) -> Stamps:
    """Any spelling. The halves before and after the first colon repeat, and each is read once."""
    cells = pc.fill_null(cells, "")
    if not has_colon:
        compact = r"^(\d+[-/.]\d+[-/.]\d+[ T_]|\d{8}[ T_]?)(\d\d?)[.h-]?(\d\d)[.-]?(\d\d)?"
        cells = pc.replace_substring_regex(cells, compact, r"\1 \2:\3:\4")
    if not pc.all(timed := pc.match_substring(cells, ":")).as_py():
        cells = pc.if_else(timed, cells, pc.binary_join_element_wise(cells, "0:00", " "))
    halves = pc.split_pattern(cells, ":", max_splits=1)
    (dates, hours), head = _parts(halves, 0, r"^(?P<date>.*?)[T\s_]*(?P<hour>\d{1,2})$")
    (minutes, seconds, rests), tail = _parts(
        halves, 1, r"^(?P<minute>[0-5]\d):?(?P<second>[0-6]\d(?:[.,]\d+)?)?(?P<rest>.*)$"
    )
    dates, rests = dates.dictionary_encode(), rests.dictionary_encode()
    kinds = len(rests.dictionary)
    pairs = pa.array(
        dates.indices.to_numpy().astype(np.int64)[head] * kinds + rests.indices.to_numpy()[tail]
    )
    coded = pairs.dictionary_encode()
    before, after = dates.dictionary.to_pylist(), rests.dictionary.to_pylist()
    around = [
        _around_clock(before[pair // kinds], after[pair % kinds])
        for pair in coded.dictionary.to_pylist()
    ]
    texts, noons, offsets = zip(*around, strict=True)
    which = coded.indices.to_numpy()
    hour, noon = _numbers(hours)[head], np.array(noons, float)[which]
    hour = np.where(np.isnan(noon), hour, hour % 12 + noon)
    clock = (
        hour * HOUR + (_numbers(minutes) * MINUTE + np.nan_to_num(_numbers(seconds)) * SECOND)[tail]
    )
    offset = np.array(offsets, float)[which]
    # In 10:00-10:15 the minus leads to the end of the interval.
    if not np.isnan(offset).all() and ((-offset - clock - 1) % DAY < HOUR).mean() > 0.6:
        offset[:] = np.nan
    clock[clock > DAY] = np.nan
    days = read_days(texts, order)[which]
    known = ~np.isnan(days + clock)
    values = np.where(known, days, 0).astype(np.int64) * DAY
    values += np.rint(np.where(known, clock - np.nan_to_num(offset), 0)).astype(np.int64)
    return _checked(values, np.isnan(offset), at_end=bool((clock == DAY).any()))


def _parts(halves: pa.Array, place: int, pattern: str) -> tuple[list[pa.Array], np.ndarray]:
    coded = pc.list_element(halves, place).dictionary_encode()
    groups = pc.extract_regex(coded.dictionary, pattern).flatten()
    return [pc.fill_null(group, "") for group in groups], coded.indices.to_numpy()


def _numbers(texts: pa.Array) -> np.ndarray:
    texts = pc.if_else(pc.equal(texts, ""), "nan", pc.replace_substring(texts, ",", "."))
    return texts.cast(pa.float64()).to_numpy()


def _around_clock(before: str, after: str) -> tuple[str, int | None, int | None]:
    """The date, the hours that AM or PM add, and the UTC offset."""
    after = re.split(r"\s(?:-|to|bis)\s|\u2013", after)[0]
    half = re.match(r"\s*([ap])\.? ?m\b", after, re.IGNORECASE)
    offset = utc_offset(after)
    if offset is None:
        named = (_HOURS_AHEAD[word] for word in words(after).split() if word in _HOURS_AHEAD)
        offset = next((hours * HOUR for hours in named), None)
    date = (
        before if re.search(r"\d{4}|\d+\D+\d+\D+\d", before) else f"{before} {_ZONE.sub('', after)}"
    )
    return date.strip(), half and 12 * (half[1] in "pP"), offset


def utc_offset(text: str) -> int | None:
    if not (found := _ZONE.search(text)):
        return None
    return int(f"{found[1]}1") * (int(found[2]) * HOUR + int(found[3] or 0) * MINUTE)
