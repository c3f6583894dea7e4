"""What a run found: tidy scores, the record of each trial, and predictions."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Any

import pandas as pd

from nilmtk_plus.experiment.leaderboard import leaderboard
from nilmtk_plus.experiment.scoring import Scorer
from nilmtk_plus.experiment.sites import Site
from nilmtk_plus.experiment.trial import Outcome, Trial

REFERENCE = "Zero"
IDENTITY = ["dataset", "building", "method", "params", "seed"]
SCORE_COLUMNS = [*IDENTITY, "appliance", "metric", "value"]
RUN_COLUMNS = [*IDENTITY, "fit_seconds", "predict_seconds", "model_bytes", "data", "versions"]


@dataclass
class Tested:
    """One test building: what its meters read, and what each method made of it."""

    site: Site
    truth: pd.DataFrame
    predictions: dict[Any, pd.DataFrame] = field(default_factory=dict)
    """By the method's name, from its first seed."""

    @cached_property
    def scored(self) -> pd.DataFrame:
        """The truth where the mains is known; no method can answer for the rest."""
        known = self.site.house.mains.notna()
        return self.truth if known.all() else self.truth.where(known, axis=0)


@dataclass
class Results:
    scores: pd.DataFrame
    """`SCORE_COLUMNS`, with `name` (the method and its grid values) and `chunk` (-1 for all)."""
    runs: pd.DataFrame
    """`RUN_COLUMNS` and `name`: a row for each trial and test building."""
    tested: list[Tested]
    period: float
    notices: list[str]
    failures: list[str]
    reused: int
    """How many trials came from the cache."""

    @property
    def whole(self) -> pd.DataFrame:
        """The scores of whole buildings."""
        return self.scores[self.scores["chunk"] < 0]

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """A row for each method, best first."""
        return leaderboard(self.whole, self.runs)

    @cached_property
    def tables(self) -> dict[tuple, pd.DataFrame]:
        """Appliances by methods, averaged over seeds, for each data set, building and metric."""
        return _tables(self.whole, ["dataset", "building", "metric"])

    @property
    def chunk_tables(self) -> dict[tuple, pd.DataFrame]:
        """The same for each chunk, whose number comes before the metric in a key."""
        chunks = self.scores[self.scores["chunk"] >= 0]
        return _tables(chunks, ["dataset", "building", "chunk", "metric"])


class Collector:
    """Scores outcomes as they come in, and orders them as if they had come in turn."""

    def __init__(self, trials: list[Trial], scorer: Scorer) -> None:
        self._scorer = scorer
        self._notices: set[str] = set()
        self._order = {trial: place for place, trial in enumerate(trials)}
        self._tested: dict[Site, Tested] = {}
        for split in dict.fromkeys(trial.split for trial in trials):
            for site in split.test:
                metered = site.house.appliances
                truth = metered.iloc[:, [key in split.appliances for key in metered]]
                self._tested[site] = Tested(site, truth)
        self._entries: list[tuple[Trial, Site, pd.DataFrame | None, list[tuple], tuple]] = []

    def add(self, trial: Trial, outcome: Outcome) -> None:
        who, split = trial.contender, trial.split
        for place, site in enumerate(split.test):
            columns = pd.Index(outcome.appliances[place], tupleize_cols=False)
            power = pd.DataFrame(outcome.predictions[place], site.house.mains.index, columns)
            identity = (site.dataset, site.building, who.label, who.params, who.seed)
            chunks = site.chunks(trial.chunk_size) if trial.chunk_size else []
            known, truth = site.house.mains.notna(), self._tested[site].scored
            if silent := (known & power.isna().any(axis=1)).sum():
                self._notices.add(
                    f"{who.name} gave no answer for {silent:,} readings of {site}: scored as off."
                )
            scores = [
                (*identity, *score, who.name, chunk)
                for chunk, rows in enumerate([slice(None), *chunks], start=-1)
                for score in self._scorer.score(truth.iloc[rows], power.iloc[rows], split.train)
            ]
            data = sha256("".join(s.fingerprint for s in [*split.train, site]).encode())
            costs = outcome.fit_seconds, outcome.predict_seconds[place], outcome.model_bytes
            run = (*identity, *costs, data.hexdigest()[:16], json.dumps(outcome.versions), who.name)
            self._entries.append((trial, site, power if who.first_seed else None, scores, run))

    def results(
        self, period: float, notices: list[str], failures: list[str], reused: int
    ) -> Results:
        sites = {site: place for place, site in enumerate(self._tested)}
        self._entries.sort(key=lambda entry: (sites[entry[1]], self._order[entry[0]]))
        for trial, site, power, _, _ in self._entries:
            if power is not None:
                self._tested[site].predictions[trial.contender.name] = power
        scores = [score for *_, scores, _ in self._entries for score in scores]
        runs = [run for *_, run in self._entries]
        whole_numbers = {"seed": "Int64"}
        return Results(
            pd.DataFrame(scores, columns=[*SCORE_COLUMNS, "name", "chunk"]).astype(whole_numbers),
            pd.DataFrame(runs, columns=[*RUN_COLUMNS, "name"]).astype(
                whole_numbers | {"model_bytes": "Int64"}
            ),
            [tested for tested in self._tested.values() if tested.predictions],
            period,
            [*notices, *sorted(self._notices)],
            [*failures, *self._scorer.failures.values()],
            reused,
        )


def _tables(scores: pd.DataFrame, levels: list[str]) -> dict[tuple, pd.DataFrame]:
    cells: dict[tuple, dict[Any, dict[Any, list[float]]]] = {}
    for *key, name, appliance, value in scores[[*levels, "name", "appliance", "value"]].to_numpy():
        column = cells.setdefault(tuple(key), {}).setdefault(name, {})
        column.setdefault(appliance, []).append(value)
    return {key: _table(columns) for key, columns in cells.items()}


def _table(columns: dict[Any, dict[Any, list[float]]]) -> pd.DataFrame:
    keys = list(dict.fromkeys(key for column in columns.values() for key in column))
    means = [
        [
            sum(column[key]) / len(column[key]) if key in column else None
            for column in columns.values()
        ]
        for key in keys
    ]
    labels = (pd.Index(list(names), tupleize_cols=False) for names in (keys, columns))
    return pd.DataFrame(means, *labels, dtype=float)
