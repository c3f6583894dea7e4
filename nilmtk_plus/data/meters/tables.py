"""Reads the table in a text file, a workbook, a Parquet file or a pandas object."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook

from nilmtk_plus.data.meters.headers import distinct_names, first_data_row, read_header
from nilmtk_plus.data.meters.times import looks_like_time
from nilmtk_plus.errors import InputError

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
PARQUET = (".parquet", ".pq")
SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".gz", *WORKBOOKS, *PARQUET)
# The table has to start within these.
_TOP_ROWS, _TOP_BYTES = 200, 1 << 20
_NO_TABLE = (
    "it holds no rows with a date and a reading. Give a CSV, Excel or Parquet table "
    "with times such as 2024-01-15 10:00."
)


@dataclass
class Table:
    columns: dict[str, pa.ChunkedArray]
    title: list[list[str]] = field(default_factory=list)
    """The rows above the header."""
    separator: str = ""
    notes: list[str] = field(default_factory=list)


def read_table(path: Path) -> Table:
    try:
        if path.suffix.lower() in WORKBOOKS:
            return _read_workbook(path)
        if path.suffix.lower() in PARQUET:
            return table_of(pd.read_parquet(path))
        return _read_text(path)
    except (pa.ArrowException, CalamineError, csv.Error, OSError) as error:
        if getattr(error, "errno", None):
            raise
        raise InputError(f"it is damaged ({error!s:.200}). Export it again.") from error


def table_of(data: pd.Series | pd.DataFrame) -> Table:
    frame = data.to_frame(data.name or "value") if isinstance(data, pd.Series) else data
    # NILMTK's ("power", "active") is always in watts.
    names = [
        " ".join(map(str, name)) + " (W)" * (name[0] == "power")
        if isinstance(name, tuple)
        else str(name)
        for name in frame.columns
    ]
    columns = [frame.iloc[:, place] for place in range(len(names))]
    if not isinstance(frame.index, pd.RangeIndex):
        unnamed = "time" if frame.index.dtype.kind != "i" else "index"
        names[:0] = [str(name or unnamed) for name in frame.index.names]
        columns[:0] = map(frame.index.get_level_values, range(frame.index.nlevels))
    return Table(dict(zip(distinct_names(names), map(_array, columns), strict=True)))


def _array(cells: Any) -> pa.ChunkedArray:
    """Numbers and times as they are; anything mixed as text."""
    if getattr(cells, "dtype", np.dtype(object)).kind in "iufM":
        return pa.chunked_array([pa.array(cells)])
    filled = [None if pd.isna(cell) or cell == "" else cell for cell in cells]
    others = {cell for cell in filled if not isinstance(cell, Real | None)}
    if any(isinstance(cell, Real) for cell in filled) and not re.search(r"\d", str(others)):
        return pa.chunked_array([[np.nan if c in others else c and float(c) for c in filled]], "f8")
    return pa.chunked_array([list(map(_text, filled))], "str")


def _text(cell: Any) -> str | None:
    """A number is spelt without a decimal mark, as the text around it may use either."""
    if isinstance(cell, float) and np.isfinite(cell):
        whole, _, fraction = np.format_float_positional(cell).partition(".")
        return f"{whole}{fraction}e-{len(fraction)}" if fraction else whole
    return None if cell is None else str(cell)


def _read_workbook(path: Path) -> Table:
    tables = {}
    with CalamineWorkbook.from_path(path) as book:
        for sheet in book.sheet_names:
            rows = book.get_sheet_by_name(sheet, load_merged_cells=False).to_python()
            top = [[str(cell).strip() for cell in row] for row in rows[:_TOP_ROWS]]
            if (first := first_data_row(top)) is not None:
                names, title = read_header(top[:first], top[first:])
                columns = map(_array, zip(*rows[first:], strict=True))
                tables[sheet] = Table(dict(zip(names, columns, strict=True)), title)
    if not tables:
        raise InputError(_NO_TABLE)
    longest = max(tables, key=lambda sheet: len(next(iter(tables[sheet].columns.values()))))
    if others := [sheet for sheet in tables if sheet != longest]:
        tables[longest].notes.append(f"Read the sheet '{longest}', and not: {', '.join(others)}.")
    return tables[longest]


def _as_utf8(raw: bytes) -> bytes:
    if raw.isascii():
        return raw
    matches = from_bytes(raw, threshold=9, cp_isolation=["utf_8", "utf_16", "cp1252"])
    # Nearly any bytes pass for Windows-1252, so it comes last.
    return str(min(matches, key=lambda match: match.encoding == "cp1252", default="")).encode()


def _read_text(path: Path) -> Table:
    with pa.input_stream(path) as stream:
        raw = _as_utf8(stream.read())
    lines = [line.decode(errors="ignore") for line in raw[:_TOP_BYTES].splitlines(True)[:_TOP_ROWS]]
    separator = _separator(lines)
    rows = _rows(lines, separator)
    top, ends = [], [0]
    for row in rows:
        top.append([cell.strip() for cell in row])
        ends.append(rows.line_num)
    if (first := first_data_row(top)) is None:
        raise InputError(_NO_TABLE)
    data = [row for row in top[first:] if any(map(looks_like_time, row))]
    names, title = read_header(top[:first], data)
    body = pa.py_buffer(raw).slice(len("".join(lines[: ends[first]]).encode()))
    if separator == " " and re.search(r"(?m)  |^ | \r?$", "".join(lines[ends[first] :])):
        body = re.sub(rb"(?m)^ +| +(?= |\r?$)", b"", body)
    ragged: list[str] = []

    def skip(row: Any) -> str:
        if any(map(looks_like_time, _cells(row.text, separator))):
            ragged.append(row.text)
        return "skip"

    table = pyarrow.csv.read_csv(
        pa.BufferReader(body),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 23),
        pyarrow.csv.ParseOptions(delimiter=separator, invalid_row_handler=skip),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
    notes = []
    if ragged:
        cause = f"{len(ragged):,} row(s) without {len(names)} cells, such as {ragged[0]!r:.80}"
        if len(ragged) > max(1, len(table) // 100):
            raise InputError(f"it has {cause}. Give every row the same columns.")
        notes.append(f"Dropped {cause}.")
    return Table(dict(zip(names, table.columns, strict=True)), title, separator, notes)


def _rows(lines: Sequence[str], separator: str) -> Any:
    lines = [line.strip() for line in lines] if separator == " " else lines
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _cells(line: str, separator: str) -> list[str]:
    return next(_rows([line], separator), [])


def _separator(lines: Sequence[str]) -> str:
    """The first mark that most of the last rows have; commas and spaces also occur inside cells."""
    numeric = [line for line in lines if re.search(r"\d", line)]
    last = numeric[len(numeric) // 2 :]
    splits = {mark: sum(len(_cells(line, mark)) > 1 for line in last) for mark in "\t;|,"}
    return next((mark for mark, count in splits.items() if count > len(last) / 2), " ")
