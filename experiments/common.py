"""What the benchmarks share: the tasks on real readings, made-up houses, and a stopwatch."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import closing
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from nilmtk_plus.data.house import House, Loading, load_house
from nilmtk_plus.data.sources import open_source
from nilmtk_plus.experiment.file import read_experiment
from nilmtk_plus.experiment.runner import Study
from nilmtk_plus.registry import DISTRIBUTION, registry

SHARED = Path(__file__).resolve().parents[2] / "shared"
TASKS = ["refit_same_house", "ukdale_same_house", "refit_to_ukdale", "refit_8s", "ampds"]


def power_methods() -> list[str]:
    offers = registry().offers["method"]
    built_in = (
        name for name, offer in offers.items() if offer.plugin.endswith(f"({DISTRIBUTION})")
    )
    return [name for name in built_in if not registry().load("method", name).traits.needs_waveforms]


def read_task(name: str) -> dict[str, Any]:
    """A task's dictionary, with paths that hold from any folder."""
    task = read_experiment(SHARED / "tasks" / f"{name}.yaml")
    for part in ("train", "test"):
        for dataset in task[part]["datasets"].values():
            dataset["path"] = str(SHARED / "tasks" / dataset["path"])
    return task


def load_task(name: str) -> tuple[list[House], list[House]]:
    """The training houses and the test houses of a task."""
    (split,) = Study(read_task(name), only=["Zero"]).splits
    return [site.house for site in split.train], [site.house for site in split.test]


def run_tasks(
    names: Sequence[str], metrics: list[str], cache: Path, jobs: int = 1, **study: Any
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The scores and the runs of `study` on each task, with the task's name as `dataset`."""
    scores, runs = [], []
    for name in names:
        task = read_task(name) | study
        task["test"]["metrics"] = metrics
        results = Study(task).run(jobs, cache=cache)
        print(name, *results.failures, sep="\n  ", flush=True)
        scores.append(results.whole.assign(dataset=name))
        runs.append(results.runs.assign(dataset=name))
    return pd.concat(scores), pd.concat(runs)


def by_seed(scores: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    """For each task, method and seed: each metric's mean over appliances, and the times."""
    keys = ["dataset", "name", "seed"]
    means = scores.pivot_table("value", keys, "metric", sort=False)
    return means.join(runs.groupby(keys)[["fit_seconds", "predict_seconds"]].mean())


def shared_house(
    file: str,
    number: int,
    period: float,
    appliances: Sequence[Hashable] = (),
    start: str | None = None,
    end: str | None = None,
) -> House:
    """A building of a shared data set; with no appliances named, its mains alone."""
    window = (day and pd.Timestamp(day) for day in (start, end))
    with closing(open_source(SHARED / "data" / file)) as source:
        return load_house(source, number, *window, Loading(tuple(appliances), period))


def random_house(appliances: int, days: float, seed: int = 0) -> House:
    """Readings at 60 s of appliances with two on-levels each, and nothing unmetered."""
    rng, rows = np.random.default_rng(seed), round(days * 1440)
    columns = {}
    for number in range(appliances):
        levels = [0, rng.uniform(40, 400), rng.uniform(700, 2500)]
        runs = rng.choice(levels, rows // 10 + 1, p=[0.7, 0.2, 0.1])
        power = np.repeat(runs, rng.integers(10, 60, len(runs)))[:rows]
        columns[f"appliance {number}"] = (power * rng.normal(1, 0.005, rows)).astype(np.float32)
    frame = pd.DataFrame(columns, pd.date_range("2014-01-01", periods=rows, freq="60s", tz="UTC"))
    return House(frame.sum(axis=1), frame)


def best_seconds(
    action: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = perf_counter
) -> float:
    """The shortest time of several calls, which leaves out imports and compiling."""
    times = []
    for _ in range(repeats):
        started = clock()
        action()
        times.append(clock() - started)
    return min(times)
