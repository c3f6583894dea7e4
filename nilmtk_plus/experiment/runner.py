"""Checks a whole experiment, then runs the trials that are not stored yet."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from nilmtk_plus.errors import InputError, describe
from nilmtk_plus.experiment.cache import Cache
from nilmtk_plus.experiment.contenders import Contender, list_contenders
from nilmtk_plus.experiment.results import REFERENCE, Collector, Results
from nilmtk_plus.experiment.scoring import Scorer
from nilmtk_plus.experiment.spec import Experiment
from nilmtk_plus.experiment.splits import Split, make_splits
from nilmtk_plus.experiment.trial import Outcome, Trial
from nilmtk_plus.parallel import run_each
from nilmtk_plus.progress import track
from nilmtk_plus.provenance import versions


class Study:
    """An experiment that has passed every check, with its data loaded.

    Relative paths in it start from `folder`. `only` names the methods to run in place of its own.
    With `keep_models`, a contender's own instance learns where it can; otherwise each trial's
    model is let go as it ends, so that memory does not grow with the study.
    """

    def __init__(
        self,
        experiment: Mapping[str, Any],
        folder: Path = Path(),
        only: list[str] | None = None,
        keep_models: bool = False,
    ) -> None:
        self.experiment = spec = Experiment.check(experiment, "The experiment")
        self._scorer = Scorer(spec)
        self.contenders = list_contenders(spec, folder, only)
        trains = not all(contender.pretrained for contender in self.contenders)
        self.splits, self.notices = make_splits(spec, folder, trains)
        if spec.chunksize is not None:
            self.notices.append("'chunksize' has no effect, as in NILMTK. The key is 'chunk_size'.")
        uses = Counter(id(contender.method) for contender in self.contenders for _ in self.splits)
        self.trials = [
            self._trial(who, split, keep_models and who.first_seed and uses[id(who.method)] == 1)
            for split in self.splits
            for who in self.contenders
        ]
        saves = Counter(_save_path(trial) for trial in self.trials)
        for path, count in saves.items():
            if path and count > 1:
                raise InputError(
                    f"{count} models would be saved over each other in {path}. "
                    "Drop 'save_model_path', or train one model with it."
                )

    def run(
        self,
        jobs: int = 1,
        scheduler: str | None = None,
        cache: Path | None = None,
        reference: bool = False,
    ) -> Results:
        """With `reference`, the results include predicting zero."""
        listed = any(contender.name == REFERENCE for contender in self.contenders)
        zero = Contender(REFERENCE, REFERENCE, None, None, first_seed=True)
        zeros = [self._trial(zero, split) for split in self.splits if reference and not listed]
        collector = Collector(zeros + self.trials, self._scorer)
        for trial in zeros:
            collector.add(trial, _all_off(trial.split))

        store = Cache(cache) if cache else None
        keys = {trial: store.key(trial) for trial in self.trials} if store else {}
        missing = []
        for trial in self.trials:
            # A trial that saves its model has to run, or there would be none to save.
            if store and not _save_path(trial) and (stored := store.get(keys[trial])):
                collector.add(trial, stored)
            else:
                missing.append(trial)

        failures, errors = [], []
        finished = run_each(Trial.run, missing, min(jobs, len(missing)), scheduler)
        for trial, outcome in track(finished, "Training and testing", len(missing)):
            if isinstance(outcome, Exception):
                failures.append(f"{trial} failed: {describe(outcome)}")
                errors.append(outcome)
                continue
            if store:
                store.put(keys[trial], outcome)
            collector.add(trial, outcome)
        if len(failures) == len(self.trials):
            raise InputError("\n".join(failures)) from errors[0]
        period, reused = self.experiment.sample_rate, len(self.trials) - len(missing)
        return collector.results(period, self.notices, sorted(failures), reused)

    def _trial(self, contender: Contender, split: Split, in_place: bool = False) -> Trial:
        return Trial(contender, split, self.experiment.power, self.experiment.chunk_size, in_place)


def _save_path(trial: Trial) -> Any:
    return getattr(trial.contender.method, "save_model_path", None)


def _all_off(split: Split) -> Outcome:
    mains = [site.house.mains.to_numpy()[:, None] for site in split.test]
    off = [watts * np.zeros(len(split.appliances), np.float32) for watts in mains]
    return Outcome([split.appliances] * len(off), off, 0.0, [0.0] * len(off), 0, versions(Outcome))
