"""GatedUNet's scores and speed.

python experiments/neural.py scores      each task, three seeds; finished runs are reused
python experiments/neural.py speed       against Seq2Point, and memory on a year at 8 s
"""

import resource
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
import typer

from common import TASKS, best_seconds, by_seed, load_task, run_tasks
from nilmtk_plus import disaggregate
from nilmtk_plus.report.terminal import print_table

app = typer.Typer(help=__doc__, add_completion=False)


@app.command()
def scores(task: list[str] = TASKS, seeds: int = 3, cache: Path = Path("results/neural")) -> None:
    study = {"methods": ["GatedUNet", "Zero"], "seeds": seeds}
    table = by_seed(*run_tasks(task, ["mae", "f1score", "sae"], cache, **study))
    rows = [
        [
            f"{name}: {method}",
            f"{runs.mae.mean():.2f} ({runs.mae.min():.2f} to {runs.mae.max():.2f})",
            *(f"{runs[column].mean():.2f}" for column in ("f1score", "sae", "fit_seconds")),
        ]
        for (name, method), runs in table.groupby(["dataset", "name"], sort=False)
    ]
    print_table(["", "MAE, W", "F1", "SAE", "fit, s"], rows, figures=True)


@app.command()
def speed() -> None:
    memory()  # First, because a child process inherits this one's peak.
    (house,), (test,) = load_task("refit_same_house")
    # TensorFlow's import is charged to neither.
    disaggregate.DAE(disaggregate.DAE.quick_params).fit(house.mains[:99], house.appliances[:99])
    rows, figures = [], []
    for method, mains in [
        (disaggregate.GatedUNet(), test.mains),
        (disaggregate.Seq2Point(n_epochs=2), test.mains[:4000]),
    ]:
        started = perf_counter()
        method.fit(house.mains, house.appliances)
        seconds = perf_counter() - started
        rate = mains.count() / best_seconds(
            lambda method=method, mains=mains: method.predict(mains)
        )
        figures.append((seconds, rate))
        rows.append([repr(method), f"{seconds:.1f}", f"{rate:,.0f}"])
    (our_seconds, our_rate), (their_seconds, their_rate) = figures
    rows.append(
        ["times faster", f"{their_seconds / our_seconds:.2f}", f"{our_rate / their_rate:.0f}"]
    )
    print_table(["", "fit a month, s", "readings a second"], rows, figures=True)


@app.command()
def memory() -> None:
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh_process:
        seconds, gigabytes = fresh_process.submit(_predict_a_year).result()
    print(f"A year at 8 s: {seconds:.1f} s, and {gigabytes:.2f} GB at the process's peak.")


def _predict_a_year() -> tuple[float, float]:
    (house,), _ = load_task("refit_8s")
    method = disaggregate.GatedUNet(n_epochs=1, steps_per_epoch=1).fit(
        house.mains, house.appliances
    )
    index = pd.date_range("2014-01-01", "2015-01-01", freq="8s", tz="UTC", inclusive="left")
    year = pd.Series(np.resize(house.mains.to_numpy(), len(index)), index)
    seconds = best_seconds(lambda: method.predict(year), repeats=1)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


if __name__ == "__main__":
    app()
