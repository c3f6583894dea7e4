"""Writes the results of an experiment into a folder."""

import json
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import pandas as pd

from nilmtk_plus.data.meters.meter import JOULES_PER_KWH
from nilmtk_plus.experiment.leaderboard import HIGHER_IS_BETTER, figure, leaderboard_cells
from nilmtk_plus.experiment.results import REFERENCE, RUN_COLUMNS, SCORE_COLUMNS, Results, Tested
from nilmtk_plus.files import as_file_name, replacing
from nilmtk_plus.report import charts
from nilmtk_plus.report.csv_files import write_power, write_table
from nilmtk_plus.report.markup import latex_table, markdown_table
from nilmtk_plus.report.page import write_page

_TRUTH, _TRUTH_COLOUR = "measured", "#7d8793"


def write_results(results: Results, folder: Path, title: str) -> None:
    """Scores, run records, predictions, the leaderboard and `report.html`."""
    scores = results.whole[SCORE_COLUMNS]
    write_table(scores.assign(appliance=scores["appliance"].map(str)), folder / "metrics.csv")
    write_table(results.runs[RUN_COLUMNS], folder / "runs.csv")
    for tested in results.tested:
        place = (
            folder / "predictions" / as_file_name(f"{tested.site.dataset}_{tested.site.building}")
        )
        for name, power in _without_reference(tested).items():
            write_power(power, place / f"{as_file_name(str(name))}.csv")
    board = leaderboard_cells(results.leaderboard) if len(scores) else None
    if board:
        for suffix, as_text in (("md", markdown_table), ("tex", latex_table)):
            with replacing(folder / f"leaderboard.{suffix}") as draft:
                draft.write_text(as_text(*board), encoding="utf-8")

    lines = sum(len(_appliances(tested)) for tested in results.tested)
    write_page(
        folder / "report.html",
        "experiment.html",
        title=title,
        messages=results.failures + results.notices,
        board=board,
        buildings=[_building(t, results.tables, results.period, lines) for t in results.tested],
        versions=json.loads(results.runs["versions"].iloc[-1]),
    )


def score_cells(table: pd.DataFrame) -> tuple[list[str], list[list[str]]]:
    """One metric of one building as text: a row for each method, with its mean last."""
    rows = [[str(name), *map(figure, [*row, row.mean()])] for name, row in table.items()]
    return ["method", *map(str, table.index), "mean"], rows


def _building(
    tested: Tested, tables: dict[tuple, pd.DataFrame], period: float, timelines: int
) -> dict[str, Any]:
    site, index = tested.site, tested.truth.index
    frames = _without_reference(tested)
    colours = {_TRUTH: _TRUTH_COLOUR} | charts.colours_for(map(str, frames))
    if len(tested.truth.columns):
        frames = {_TRUTH: tested.truth} | frames
    traces = {
        str(key): pd.DataFrame({str(n): frame[key] for n, frame in frames.items() if key in frame})
        for key in _appliances(tested)
    }
    # Each line is summed over the same times, or a gap in a sub-meter would count against it.
    energy = pd.DataFrame({key: power.dropna().sum() for key, power in traces.items()}).T
    return {
        "name": str(site),
        "span": f"{index[0]:%Y-%m-%d} to {index[-1]:%Y-%m-%d}, {len(index):,} readings",
        "scores": [
            (metric, *score_cells(table), _best_cells(table, metric))
            for (dataset, building, metric), table in tables.items()
            if (dataset, building) == (site.dataset, site.building)
        ],
        "energy": charts.bars(energy * period / JOULES_PER_KWH, "kWh", colours),
        "timelines": {
            key: charts.timeline(power, colours, max_bytes=charts.TIMELINE_BYTES // timelines)
            for key, power in traces.items()
        },
    }


def _without_reference(tested: Tested) -> dict[Any, pd.DataFrame]:
    return {
        name: power
        for name, power in tested.predictions.items()
        if name != REFERENCE or len(tested.predictions) == 1
    }


def _appliances(tested: Tested) -> list[Hashable]:
    return list(dict.fromkeys(key for frame in tested.predictions.values() for key in frame))


def _best_cells(table: pd.DataFrame, metric: str) -> list[tuple[int, int]]:
    values = pd.concat([table, table.mean().to_frame().T])
    best = values.max(axis=1) if metric in HIGHER_IS_BETTER else values.min(axis=1)
    columns, rows = (values.to_numpy() == best.to_numpy()[:, None]).nonzero()
    return list(zip(rows.tolist(), (columns + 1).tolist(), strict=True))
