"""The ReliefF-DDC disaggregator."""

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from nilmtk_plus import InputError, Readings
from nilmtk_plus.data.readings import with_columns
from nilmtk_plus.data.waveforms import Cycles
from nilmtk_plus.data.waveforms.matching import frames, row_means
from nilmtk_plus.signals.cycles import active_power
from nilmtk_plus.signals.states import ON_WATTS
from nilmtk_plus.waveform_disaggregator import WaveformDisaggregator
from nilmtk_plus_select.events import (
    WAVER,
    Aggregate,
    Boundaries,
    find_boundaries,
    power_features,
    waveform_features,
)
from nilmtk_plus_select.naming import Namer
from nilmtk_plus_select.selectors import DDC, ReliefF
from nilmtk_plus_select.tracking import Evidence, Tracker
from nilmtk_plus_select.twin_svm import TwinSVC

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The owner of an event is 1 + an appliance's column, or this.
NOBODY = 0
# Events of unmetered loads are the most varied, so more of them are kept.
_EXTRA_FOR_NOBODY = 4
_LEAST_WATTS, _LEAST_WITH_WAVEFORMS = 30.0, 12.0


class ReliefFDDC(WaveformDisaggregator):
    """Finds switching events, names each by its features, and tracks the appliances' states."""

    class Params(WaveformDisaggregator.Params):
        use_waveforms: bool = True
        least_step: PositiveFloat | None = None
        max_states: int = Field(4, ge=1, le=12)
        max_events: PositiveInt = 300
        n_neighbors: PositiveInt = 10
        n_samples: PositiveInt | None = 500
        weight_threshold: float = 0.02
        max_features: PositiveInt | None = 24
        score_threshold: float | None = None
        redundancy: Literal["max", "sum"] = "max"
        kernel: Literal["rbf", "linear"] = "rbf"
        C: PositiveFloat = 1.0
        gamma: PositiveFloat | Literal["scale"] = "scale"
        ridge: PositiveFloat = 0.1

    params: Params
    quick_params = {"max_events": 40, "n_samples": 50, "max_features": 6}

    def learn(self, houses: list[Readings]) -> None:
        model = dict(self.model) or self._blank(houses)
        found = [model.get("record"), *(self._record(house, model) for house in houses)]
        if records := [record for record in found if record]:
            model["record"] = _joined(records, len(self.appliances))
            self.model = model | self._fitted(model["record"])

    def infer(self, readings: Readings) -> np.ndarray:
        self.require_waveforms_seen()
        power = np.full((len(readings), len(self.appliances)), np.nan, np.float32)
        if not (found := self._aggregate(readings, self.model)):
            return power
        rows, aggregate = found
        boundaries, features = self._observe(aggregate, self.model)
        names = np.full(len(features), NOBODY)
        if self.model["namer"] and len(features):
            names = Namer(**self.model["namer"]).name(features, self._machine())
        evidence = _evidence(_segments(aggregate, boundaries), names)
        trackers = (Tracker(**tracker) for tracker in self.model["trackers"])
        levels = np.column_stack([tracker.follow(evidence) for tracker in trackers])
        limit = aggregate.watts.clip(0)[:, None]
        power[rows] = np.minimum(_row_by_row(levels, boundaries, aggregate.watts), limit)
        return power

    def reach(self) -> tuple[int, int]:
        return self.usual_reach()

    def plot(self) -> "Figure":
        """The weight of each feature, and which of them ReliefF and then DDC kept."""
        from nilmtk_plus_select.plot import draw

        self.require_training()
        if not self.model.get("namer"):
            raise InputError("No appliance switched in training, so no features were weighed.")
        namer, threshold = Namer(**self.model["namer"]), self.params.weight_threshold
        return draw(self.model["features"], namer.weights, threshold, namer.passed, namer.kept)

    def _blank(self, houses: list[Readings]) -> dict[str, Any]:
        """The first houses settle whether the model works on waveforms."""
        return {"waveforms": self.params.use_waveforms and any(map(self.has_recording, houses))}

    def _aggregate(
        self, readings: Readings, model: dict[str, Any]
    ) -> tuple[np.ndarray, Aggregate] | None:
        """The rows that can be judged, and what they show. `model` notes the first supply seen."""
        if not model["waveforms"]:
            whole = Aggregate(readings.mains, readings.edges, readings.period)
            return np.arange(len(readings)), whole

        def measure(block: Cycles) -> np.ndarray:
            phases = active_power(block.current, block.voltage)
            model.setdefault("volts", float(block.voltage.std()))
            self.require_phases(phases.shape[1], model.setdefault("phases", phases.shape[1]))
            return np.column_stack([block.reactive, phases, block.current.sum(axis=1)])

        blocks = frames(self.recording(readings), readings, self.params.cycle_length)
        if (table := row_means(blocks, len(readings), measure)) is None:
            return None
        rows = np.flatnonzero(~np.isnan(table[:, 0]))
        table = table if len(rows) == len(table) else table[rows]
        edges = np.union1d(rows.searchsorted(readings.edges), np.flatnonzero(np.diff(rows) > 1) + 1)
        phases, current = np.hsplit(table[:, 1:], [model["phases"]])
        watts = phases.sum(axis=1)
        return rows, Aggregate(watts, edges, readings.period, table[:, 0], phases, current)

    def _observe(
        self, aggregate: Aggregate, model: dict[str, Any]
    ) -> tuple[Boundaries, np.ndarray]:
        """The boundaries, and a row of features for each that is an event."""
        usual = _LEAST_WITH_WAVEFORMS if model["waveforms"] else _LEAST_WATTS
        boundaries = find_boundaries(aggregate, self.params.least_step or usual)
        if model["waveforms"]:
            features = waveform_features(aggregate, boundaries.events, model["volts"])
        else:
            features = power_features(aggregate, boundaries.events)
        model.setdefault("features", list(features))
        return boundaries, np.array(list(features.values()), np.float32).T

    def _record(self, house: Readings, model: dict[str, Any]) -> dict[str, np.ndarray] | None:
        """All that training needs of a house, which is far less than its readings."""
        if not (found := self._aggregate(house, model)):
            if self.chunk_wise_training:
                return None
            raise self.uncovered(house)
        rows, aggregate = found
        boundaries, features = self._observe(aggregate, model)
        appliances = house.appliances[rows]
        owners = _owners(boundaries.events, aggregate.watts, appliances)
        # An event that seems nobody's may be that of an appliance without a meter in this house.
        unsure = (owners == NOBODY) & np.isnan(appliances[boundaries.events.after]).any(axis=1)
        return _segments(aggregate, boundaries) | {
            "watts": boundaries.means(appliances).astype(np.float32),
            "features": features,
            "owners": owners,
            "lots": self.rng.random(len(owners)) + unsure,
        }

    def _fitted(self, record: dict[str, np.ndarray]) -> dict[str, Any]:
        params, owners = self.params, record["owners"]
        namer, names = None, np.full(len(owners), NOBODY)
        if len(np.unique(owners)) > 1:
            chosen = np.zeros(len(owners), bool)
            for owner in np.unique(owners):
                theirs = np.flatnonzero(owners == owner)
                most = params.max_events * (_EXTRA_FOR_NOBODY if owner == NOBODY else 1)
                chosen[theirs[record["lots"][theirs].argsort()[:most]]] = True
            relief = ReliefF(params.n_neighbors, params.n_samples, params.weight_threshold)
            ddc = DDC(params.max_features, params.score_threshold, params.redundancy)
            steps = relief.set_params(random_state=params.seed), ddc, self._machine()
            namer, names = Namer.fit(record["features"].astype(float), owners, chosen, steps)
        evidence, n_symbols = _evidence(record, names), 3 + 2 * len(self.appliances)
        trackers = [
            vars(Tracker.count(evidence, watts, n_symbols, params.max_states, self.period))
            for watts in record["watts"].T
        ]
        return {"namer": namer and vars(namer), "trackers": trackers}

    def _machine(self) -> TwinSVC:
        return TwinSVC(**self.params.model_dump(include={"C", "kernel", "gamma", "ridge"}))


def _segments(aggregate: Aggregate, boundaries: Boundaries) -> dict[str, np.ndarray]:
    starts = np.append(0, boundaries.after)
    return {
        "signs": np.append(0, boundaries.signs).astype(np.int8),
        "steps": np.append(0, boundaries.change(aggregate.watts)).astype(np.float32),
        "restarts": np.isin(starts, aggregate.edges),
        "levels": boundaries.means(aggregate.above_baseline).astype(np.float32),
        "rows": np.diff(starts, append=len(aggregate.watts)),
    }


def _evidence(segments: dict[str, np.ndarray], names: np.ndarray) -> Evidence:
    signs = segments["signs"]
    symbols = np.zeros(len(signs), int)
    symbols[signs != 0] = 1 + 2 * names + (signs[signs != 0] > 0)
    return Evidence(symbols, *(segments[key] for key in ("steps", "restarts", "levels", "rows")))


def _owners(events: Boundaries, mains: np.ndarray, appliances: np.ndarray) -> np.ndarray:
    """For each event, the appliance whose own change explains it."""
    lower = np.minimum(appliances[events.before], appliances[events.after])
    changes = np.nan_to_num(events.change(appliances) * events.signs[:, None])
    changes *= changes > np.maximum(ON_WATTS, 2 * WAVER * lower)
    noise = WAVER * np.minimum(mains[events.before], mains[events.after])
    explained = changes.max(axis=1) > ((abs(events.change(mains)) - noise) / 2).clip(0)
    return np.where(explained, 1 + changes.argmax(axis=1), NOBODY)


def _joined(records: list[dict[str, np.ndarray]], width: int) -> dict[str, np.ndarray]:
    """Records end to end, each with room for `width` appliances."""
    widened = [record | {"watts": with_columns(record["watts"], width)} for record in records]
    return {key: np.concatenate([record[key] for record in widened]) for key in records[0]}


def _row_by_row(levels: np.ndarray, boundaries: Boundaries, mains: np.ndarray) -> np.ndarray:
    """Each segment's `levels` in its rows; within an event, as far along as the mains has got."""
    rows = np.arange(len(mains))
    segments = boundaries.after.searchsorted(rows, "right")
    power = levels[segments]
    within = np.flatnonzero(boundaries.before.searchsorted(rows) > segments)
    event = segments[within]
    done, step = mains[within] - mains[boundaries.before[event]], boundaries.change(mains)[event]
    progress = np.divide(done, step, np.zeros_like(done), where=step != 0).clip(0, 1)
    power[within] += progress[:, None] * (levels[event + 1] - levels[event])
    return power
