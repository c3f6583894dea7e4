"""Time and peak memory of each method and interface, on made-up readings at 60 s.

python experiments/scaling.py methods [NAME]...     `predict`, from a day to ten years
python experiments/scaling.py commands [NAME]...    each interface with each method, on a day
python experiments/scaling.py sizes [NAME]...       each interface, from a day to ten years

Networks have their default size but train for five steps, as training costs the same at any length.
"""

import os
import subprocess
import sys
import tracemalloc
import warnings
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typer
import yaml

from common import best_seconds, power_methods, random_house
from nilmtk_plus import convert, disaggregate
from nilmtk_plus.neural.export import Exportable
from nilmtk_plus.report.csv_files import write_power
from nilmtk_plus.report.markup import markdown_table

# Days and appliances.
SIZES = [(1, 2), (30, 2), (365, 2), (3650, 2), (30, 10), (30, 30)]
HEADER = ["", "a day", "a month", "a year", "ten years", "10 appliances", "30 appliances"]
COMMAND = Path(sys.executable).with_name("nilmtk-plus")
BRIEFLY = {"n_epochs": 1, "steps_per_epoch": 5, "validation_share": 0}
# A child's peak memory starts at its parent's, so each is started by a small process.
LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
print(time.perf_counter() - started, peak, file=sys.stderr)
"""
app = typer.Typer(help=__doc__, add_completion=False)
Names = list[str] | None
NAMES: Any = typer.Argument(None)


@app.command()
def methods(names: Names = NAMES, limit: float = 400) -> None:
    """A job is left out if it would take over `limit` seconds at the pace of a smaller one."""
    _print(HEADER, ([name, *_predictions(name, limit)] for name in names or power_methods()))


@app.command()
def commands(names: Names = NAMES) -> None:
    jobs = ["API", "NILMTK's API", "run", "train", "disaggregate", "stream", "export"]
    with TemporaryDirectory() as folder:
        files = Files(Path(folder), days=1, count=2)
        rows = ([n, *(files.measure(job, n) for job in jobs)] for n in names or power_methods())
        _print(["", *jobs], rows)


@app.command()
def sizes(names: Names = NAMES) -> None:
    jobs = [("inspect", ""), ("convert", "")] + [
        (job, name)
        for name in names or ["CO", "GatedUNet"]
        for job in ("API", "NILMTK's API", "run", "train", "disaggregate", "stream")
    ]
    columns = [[", ".join(filter(None, job)) for job in jobs]]
    for days, count in SIZES:
        with TemporaryDirectory() as folder:
            files = Files(Path(folder), days, count)
            columns.append([files.measure(*job) for job in jobs])
        print(*columns[-1], sep=" | ", file=sys.stderr)
    print(markdown_table(HEADER, list(zip(*columns, strict=True))))


@app.command(hidden=True)
def call(interface: str, name: str, task_file: Path) -> None:
    """One call of an `API`, for `Files.measure` to time."""
    if interface == "API":
        from nilmtk_plus import API
    else:
        from nilmtk.api import API
    with redirect_stdout(StringIO()):
        API(yaml.safe_load(task_file.read_text()) | {"methods": {name: _method(name)}})


class Files:
    """One made-up house, in each form that an interface takes."""

    def __init__(self, folder: Path, days: int, count: int) -> None:
        self.folder, self.days, house = folder, days, random_house(count, days)
        table = house.appliances.assign(mains=house.mains).round(1).rename_axis("time")
        write_power(table, folder / "meter.csv")
        write_power(table[["mains"]], folder / "mains.csv")
        convert(table, out=folder / "data.h5", unit="W")
        window = {"start_time": "2000-01-01", "end_time": "2100-01-01"}
        part = {"datasets": {"made up": {"path": "data.h5", "buildings": {1: window}}}}
        task = {
            "power": {"mains": ["active"], "appliance": ["active"]},
            "sample_rate": 60,
            "appliances": list(range(2, count + 2)),
            "methods": {name: _params(name) for name in power_methods()},
            "train": part,
            "test": part | {"metrics": ["mae"]},
        }
        (folder / "task.yaml").write_text(yaml.safe_dump(task))

    def measure(self, job: str, name: str) -> str:
        """A whole process, start-up included. `train` leaves the model that later jobs use."""
        if job == "export" and not issubclass(getattr(disaggregate, name), Exportable):
            return ""
        if job == "stream" and self.days > 365:
            return ""
        meter, out = ["meter.csv", "--unit", "W"], f"--out={job}-{name}"
        settings = [f"--param={k}={v}" for k, v in _params(name).items()] if name else []
        arguments = {
            "inspect": meter,
            "convert": [*meter, "--out=converted.h5"],
            "run": ["task.yaml", "--method", name, out],
            "train": [*meter, "--method", name, *settings, out],
            "disaggregate": [*meter, f"--model=train-{name}", out],
            "stream": [f"train-{name}"],
            "export": [f"train-{name}", f"{out}.tflite"],
        }
        command = [sys.executable, Path(__file__).resolve(), "call", job, name, "task.yaml"]
        if job in arguments:
            command = [COMMAND, job, *arguments[job]]
        with Path(self.folder / "mains.csv" if job == "stream" else os.devnull).open() as lines:
            done = subprocess.run(
                [sys.executable, "-S", "-c", LAUNCHER, *command],
                stdin=lines,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                cwd=self.folder,
                text=True,
            )
        if done.returncode:
            sys.exit(done.stderr)
        return _cell(*map(float, done.stderr.split()[-2:]))


def _predictions(name: str, limit: float) -> list[str]:
    """Memory is what NumPy and Python allocate beyond the input and the output."""
    cells, pace, trained = [], 0.0, None
    for days, count in SIZES:
        # A method with a network for each appliance is as much slower as it has more of them.
        share = count / 2 if len(getattr(trained, "network_names", [])) > 1 else 1
        if pace * days * share > limit:
            cells.append("")
            continue
        if not trained or len(trained.appliances) != count:
            month = random_house(count, 30)
            trained = _method(name).fit(month.mains, month.appliances)
            trained.predict(month.mains[:100])
        mains = random_house(count, days).mains
        repeats = 3 if count == 2 and pace * days < 2 else 1
        tracemalloc.start()
        seconds = best_seconds(lambda m=trained, x=mains: m.predict(x), repeats)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        cells.append(_cell(seconds, (peak - 4 * count * len(mains)) / 1e6))
        pace = seconds / days if count == 2 else pace
    return cells


def _params(name: str) -> dict[str, Any]:
    return BRIEFLY if "steps_per_epoch" in getattr(disaggregate, name).Params.model_fields else {}


def _method(name: str) -> Any:
    return getattr(disaggregate, name)(_params(name))


def _cell(seconds: float, megabytes: float) -> str:
    return f"{seconds:.{3 if seconds >= 1 else 2}g} s, {megabytes:,.0f} MB"


def _print(header: list[str], rows: Any) -> None:
    """Each row as soon as it is known."""
    print(markdown_table(header, []), end="")
    for row in rows:
        print(markdown_table(row, []).splitlines()[0], flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    app()
