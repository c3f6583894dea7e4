"""NILMTK's `API`: its dictionary in, its attributes out."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nilmtk_plus.experiment.results import Tested
from nilmtk_plus.experiment.runner import Study


class API:
    """Runs an experiment as it is made, and prints the scores.

    `jobs` and `scheduler` spread the work; `cache` names a folder that keeps finished trials.
    """

    def __init__(
        self,
        params: Mapping[str, Any],
        *,
        jobs: int = 1,
        scheduler: str | None = None,
        cache: str | Path | None = None,
    ) -> None:
        study = Study(params, keep_models=True)
        self.results = study.run(jobs, scheduler, Path(cache) if cache else None)
        self.failures = self.results.failures
        for message in self.results.notices + self.failures:
            warnings.warn(message, stacklevel=2)

        spec = study.experiment
        self.power = params.get("power", spec.power.model_dump())
        self.appliances = spec.appliances
        self.train_datasets_dict = params.get("train", {}).get("datasets", {})
        self.test_datasets_dict = params.get("test", {}).get("datasets", {})
        self.metrics = spec.test.metrics
        self.classifiers = [(c.name, c.method) for c in study.contenders if c.first_seed]
        self.methods = dict(self.classifiers)
        self.sample_period = params.get("sample_rate", spec.sample_rate)
        self.artificial_aggregate = spec.artificial_aggregate
        self.chunk_size = spec.chunk_size
        self.display_predictions = spec.display_predictions
        self.DROP_ALL_NANS = spec.DROP_ALL_NANS
        self.site_only = spec.site_only

        tables = self.results.chunk_tables if spec.chunk_size else self.results.tables
        self.errors = list(tables.values())
        self.errors_keys = ["_".join(map(str, key)) for key in tables]
        for key, table in zip(self.errors_keys, self.errors, strict=True):
            print(f"{key}\n{table}\n")

        trial, last = study.trials[-1], self.results.tested[-1]
        self.train_mains = [trial.mains_frame(site) for site in trial.split.train]
        self.train_submeters = trial.appliance_frames(trial.split.train)
        self.test_mains = [trial.mains_frame(last.site)]
        self.test_submeters = [] if spec.site_only else trial.appliance_frames([last.site])
        self.storing_key = f"{last.site.dataset}_{last.site.building}"
        self.gt_overall, self.pred_overall = last.truth, last.predictions
        if spec.display_predictions:
            _plot(self.results.tested)


def _plot(buildings: list[Tested]) -> None:
    import matplotlib.pyplot as plt

    for tested in buildings:
        frames = {"truth": tested.truth, **tested.predictions}
        for key in dict.fromkeys(key for frame in frames.values() for key in frame):
            _, axes = plt.subplots(figsize=(10, 3), layout="constrained")
            axes.set(title=f"{tested.site}: {key}", ylabel="W")
            for name, frame in frames.items():
                if key in frame:
                    axes.plot(frame[key], label=str(name))
            axes.legend(loc="upper right")
    plt.show()
