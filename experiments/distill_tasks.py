"""The teacher and the student at their defaults: error, speed, decoding and exported size.

python experiments/distill_tasks.py [--tasks refit_same_house refit_8s] [--seeds 0]
"""

from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from common import load_task, shared_house
from distill_common import fit_seconds, predict_seconds, print_row, score
from nilmtk_plus.data.house import House
from nilmtk_plus.disaggregate import DistilledGRU, GRUTeacher
from nilmtk_plus.neural.export import export_litert

PERIODS = {"refit_same_house": 60, "refit_8s": 8}
OTHER_HOUSES = [1, *range(3, 14), *range(15, 22)]
DECODINGS = ["median", "likeliest", "sequence"]


def unlabelled_mains(period: int) -> list[pd.Series]:
    """Other houses; at 60 s also later months of the tested house, after both its periods."""
    mains = [shared_house("refit_native.h5", number, period).mains for number in OTHER_HOUSES]
    if period >= 30:
        mains.append(shared_house("refit_30s.h5", 2, period, (), "2014-06-01", "2014-11-01").mains)
    return mains


def report(name: str, method: Any, fit: float, test: House) -> None:
    seconds, results = predict_seconds(method, test), []
    for decoding in [*DECODINGS, DECODINGS[0]]:
        method.params.decoding = decoding
        results.append(score(method.predict(test.mains), test))
    maes = (f"{result.mae:.2f}" for result in results[:-1])
    times = f"{fit:.0f}", f"{1000 * seconds:.0f}"
    seed, usual = method.params.seed, results[0]
    print_row(name, seed, *maes, f"{usual.sae:.2f}", *times, *np.round(usual.each_mae, 1))


def compare(task: str, seeds: list[int]) -> None:
    training, (test,) = load_task(task)
    print(f"\n{task}: predicting zero scores {score(test.appliances * 0, test).mae:.2f}\n")
    print_row("model", "seed", *DECODINGS, "SAE", "fit (s)", "predict (ms)", *test.appliances)
    teacher = GRUTeacher(seed=seeds[0])
    fit = fit_seconds(teacher, training)
    report("teacher", teacher, fit, test)
    views, teacher.params.views = teacher.params.views, 1
    report("teacher, one view", teacher, fit, test)
    teacher.params.views = views

    students = {
        "student alone": {"alpha": 0},
        "distilled": {"teacher": teacher},
        "with unlabelled mains": {
            "teacher": teacher,
            "unlabelled": unlabelled_mains(PERIODS[task]),
        },
    }
    for seed in seeds:
        for name, params in students.items():
            student = DistilledGRU(params, seed=seed)
            report(name, student, fit_seconds(student, training), test)
    with TemporaryDirectory() as folder:
        export_litert(student, file := Path(folder, "student.tflite"))
        print(f"\nExported: {file.stat().st_size / 1000:.0f} kB for all appliances", flush=True)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=list(PERIODS), default=list(PERIODS))
    parser.add_argument(
        "--seeds", nargs="+", type=int, default=[0], help="the teacher takes the first"
    )
    options = parser.parse_args()
    for chosen in options.tasks:
        compare(chosen, options.seeds)
