"""The base class of every method: parameters, checks, gaps, saving and loading."""

import atexit
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

import nilmtk.disaggregate
import numpy as np
import pandas as pd
from pydantic import Field

from nilmtk_plus.data.readings import (
    ASSUMED_PERIOD,
    Readings,
    as_power,
    gather,
    in_time_order,
    require_watts,
    sample_period,
)
from nilmtk_plus.errors import InputError
from nilmtk_plus.registry import registry
from nilmtk_plus.storage import retrieve, store
from nilmtk_plus.validation import Checked

T = TypeVar("T")

MODEL_FILE = "model.json"
# How far the step of the readings may stray, as a factor, from the one a model learnt.
PERIOD_TOLERANCE = 1.34
# Readings to predict at once, which bounds the working memory.
PIECE = 1 << 19
# Pieces overlap by at least this part of one, as a rare run outlasts the usual reach.
_OVERLAP_PARTS = 32
_USUAL_REACH_SECONDS = 4 * 3600

# Importing NILMTK opens a temporary file, which it would leave behind with a warning.
atexit.register(nilmtk.STATS_CACHE.close)


@dataclass(frozen=True)
class Traits:
    """What the harness and `check_disaggregator` need to know about a method."""

    causal: bool = False
    """No output depends on a later reading."""
    learns_unlabelled: bool = False
    """`learn` also receives the houses that meter no appliance."""
    needs_waveforms: bool = False
    """Power readings alone are not enough."""
    any_period: bool = False
    """A model serves at sample periods other than the one it learnt."""
    any_unit: bool = False
    """Nothing in it depends on the readings being watts."""


class Disaggregator(nilmtk.disaggregate.Disaggregator):
    """A method extends `Params`, and writes `learn` and `infer`.

    What it keeps in `self.model` (plain data and NumPy arrays) is saved and loaded for it.
    """

    class Params(Checked):
        seed: int = Field(0, ge=0, lt=2**32)
        chunk_wise_training: bool = Field(False, exclude=True)
        save_model_path: Path | None = Field(None, exclude=True)
        pretrained_model_path: Path | None = Field(None, exclude=True)

    MODEL_NAME: str
    model: dict[Any, Any]
    _derived: dict[Hashable, Any]
    traits: ClassVar[Traits] = Traits()
    quick_params: ClassVar[Mapping[str, Any]] = {}
    """Parameters with which `check_disaggregator` trains in a moment."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.MODEL_NAME = cls.__name__

    def __init__(self, params: Mapping[str, Any] | None = None, /, **keywords: Any) -> None:
        self.params = self.Params.check({**(params or {}), **keywords}, self.MODEL_NAME)
        # NILMTK's API reads these as attributes.
        self.chunk_wise_training = self.params.chunk_wise_training
        self.save_model_path = self.params.save_model_path
        self.load_model_path = self.params.pretrained_model_path
        self.reset()
        if self.load_model_path:
            self.load_model(self.load_model_path)

    def __repr__(self) -> str:
        changed = self.params.model_dump(exclude_defaults=True)
        return f"{self.MODEL_NAME}({', '.join(f'{k}={v!r}' for k, v in changed.items())})"

    # What a method writes.

    def learn(self, houses: list[Readings]) -> None:
        """Add `houses` to what has been learnt. Later calls may bring more `self.appliances`."""
        raise NotImplementedError

    def infer(self, readings: Readings) -> np.ndarray:
        """Watts for each row of `readings` and each of `self.appliances`."""
        if type(self).infer_rows is Disaggregator.infer_rows:
            raise NotImplementedError
        return self.infer_rows(readings, slice(None))

    def infer_rows(self, readings: Readings, rows: slice) -> np.ndarray:
        """Some rows of `infer`, as a stream asks. Write this in its place, if it saves work."""
        return self.infer(readings)[rows]

    def reach(self) -> tuple[int, int] | None:
        """How many readings before and after a row bear on its output; None if any may.

        With a reach, a long series is predicted in pieces, and a stream keeps just so many rows.
        """
        return None

    def usual_reach(self) -> tuple[int, int]:
        """Enough readings to hold most runs of most appliances."""
        rows = ceil(_USUAL_REACH_SECONDS / self.period)
        return rows, 0 if self.traits.causal else rows

    def get_state(self) -> dict[str, Any]:
        """What has been learnt, as plain data and arrays."""
        return self.model

    def set_state(self, state: dict[str, Any]) -> None:
        """The reverse of `get_state`; parameters, appliances and period are already in place."""
        self.model = state

    def reset(self) -> None:
        """Forget all that was learnt."""
        self.model, self._derived = {}, {}
        self.appliances: list[Hashable] = []
        self.period = ASSUMED_PERIOD
        self.rng = np.random.default_rng(self.params.seed)

    def derived(self, key: Hashable, make: Callable[[], T]) -> T:
        """A thing made from what was learnt: never saved, and kept until the method drops it."""
        if key not in self._derived:
            self._derived[key] = make()
        return self._derived[key]

    def require_training(self) -> None:
        """Refuse a method that has learnt nothing."""
        if not self.appliances:
            raise InputError(f"{self.MODEL_NAME} is not trained. Call fit, or load a saved model.")

    # Plain pandas.

    def fit(self, mains: Any, appliances: Any) -> Self:
        """Learn afresh from a mains series and a frame (or dict) with a column an appliance.

        For several houses, give a list of each.
        """
        if not isinstance(appliances, list):
            mains, appliances = [mains], [appliances]
        if not all(isinstance(house, pd.DataFrame | Mapping) for house in appliances):
            raise InputError("Give the appliances as a frame or a dict, with a column for each.")
        keys = dict.fromkeys(key for house in appliances for key in house)
        self.reset()
        return self.partial_fit(mains, [(k, [h.get(k) for h in appliances]) for k in keys])

    def predict(self, mains: Any) -> pd.DataFrame:
        """Watts for each appliance on the index of `mains`; NaN where the mains is missing."""
        given = as_power(mains, "The mains")
        ordered = in_time_order(given)
        self.require_training()
        period = self._period_of(ordered, self.period)
        power = np.empty((len(ordered), len(self.appliances)), np.float32)
        size, margin = len(power) + 1, 0
        if reach := self.reach():
            size, margin = PIECE, max(PIECE // _OVERLAP_PARTS, 1 << max(reach).bit_length())
        for start in range(0, len(power), size):
            first = max(0, start - margin)
            piece = self._infer_with_gaps(ordered.iloc[first : start + size + margin], period)
            power[start : start + size] = piece[start - first :][:size]
        columns = pd.Index(self.appliances, tupleize_cols=False)
        frame = pd.DataFrame(power, ordered.index, columns, copy=False)
        return frame if ordered is given else frame.reindex(given.index).mask(given.isna(), axis=0)

    def readings(self, mains: Any) -> Readings:
        """`mains` as `infer` receives it, once the model is known to be trained and to suit it."""
        self.require_training()
        ordered = in_time_order(as_power(mains, "The mains"))
        return gather(ordered, {}, [], self._period_of(ordered, self.period))

    # NILMTK's interface.

    def partial_fit(
        self,
        train_mains: Sequence[Any],
        train_appliances: Iterable[tuple[Hashable, Sequence[Any]]],
        current_epoch: int = 0,
        **load_kwargs: Any,
    ) -> Self:
        """Learn more from a list of mains frames and a list of `(appliance, [frames])`."""
        if isinstance(train_mains, pd.DataFrame | pd.Series):
            raise InputError("partial_fit takes a list of mains frames. For one, use fit.")
        mains = [in_time_order(as_power(frame, "The mains")) for frame in train_mains]
        meters = _meters_by_house(train_appliances, len(mains))
        keys = list(dict.fromkeys([*self.appliances, *(key for house in meters for key in house)]))
        period = self.period
        if not self.appliances and mains:
            period = sample_period(max(mains, key=len).index) or ASSUMED_PERIOD
        houses = [
            gather(series, house, keys, self._period_of(series, period))
            for series, house in zip(mains, meters, strict=True)
        ]
        houses = [h for h in houses if len(h) and (h.labelled or self.traits.learns_unlabelled)]
        # An empty chunk is no fault: NILMTK hands them over wherever the data has a gap.
        if houses and keys:
            if not (self.appliances or self.chunk_wise_training or self.traits.any_unit):
                require_watts(houses)
            before = self.appliances, self.period
            self.appliances, self.period = keys, period
            try:
                self.learn(houses)
            except BaseException:
                self.appliances, self.period = before
                raise
            if self.save_model_path:
                self.save_model(self.save_model_path)
        elif not self.chunk_wise_training:
            raise InputError(
                f"{self.MODEL_NAME} has nothing to learn from: no time has both a mains and an "
                "appliance reading. Check that they cover the same dates."
            )
        return self

    def disaggregate_chunk(self, test_mains: Sequence[Any]) -> list[pd.DataFrame]:
        """One frame of appliance power for each frame of mains."""
        if isinstance(test_mains, pd.DataFrame | pd.Series):
            raise InputError("disaggregate_chunk takes a list of frames. For one, use predict.")
        return [self.predict(frame) for frame in test_mains]

    def save_model(self, folder_name: str | Path) -> None:
        """Write the model into a folder; an earlier one there stays whole until this one is."""
        store(Path(folder_name, MODEL_FILE), self.to_saved())

    def load_model(self, folder_name: str | Path) -> None:
        """Take the parameters and learning of the model saved in a folder."""
        self._restore(_read_model(folder_name))

    def to_saved(self) -> dict[str, Any]:
        """The whole model as plain data and arrays, which `from_saved` turns back."""
        self.require_training()
        return {
            "method": self.MODEL_NAME,
            "params": self.params.model_dump(),
            "appliances": self.appliances,
            "period": self.period,
            "state": self.get_state(),
        }

    @staticmethod
    def from_saved(saved: Mapping[str, Any]) -> "Disaggregator":
        """The registered method that `saved` names, trained."""
        method: Disaggregator = registry().load("method", saved["method"])()
        method._restore(saved)
        return method

    def _infer_with_gaps(self, mains: pd.Series, period: float) -> np.ndarray:
        readings = gather(mains, {}, [], period)
        shape = (len(readings), len(self.appliances))
        known = np.asarray(self.infer(readings) if len(readings) else np.empty(shape), np.float32)
        if known.shape != shape:
            raise ValueError(f"{self.MODEL_NAME}.infer gave shape {known.shape}, not {shape}.")
        if len(readings) == len(mains):
            return known
        power = np.full((len(mains), shape[1]), np.nan, np.float32)
        power[mains.notna().to_numpy()] = known
        return power

    def _restore(self, saved: Mapping[str, Any]) -> None:
        if saved["method"] != self.MODEL_NAME:
            raise InputError(
                f"The saved model is a {saved['method']}, not a {self.MODEL_NAME}. "
                "nilmtk_plus.load_model opens any kind."
            )
        self.params = self.Params.check(saved["params"], f"The saved {self.MODEL_NAME}")
        self.reset()
        self.appliances, self.period = list(saved["appliances"]), saved["period"]
        self.set_state(saved["state"])

    def _period_of(self, mains: pd.Series, learnt: float) -> float:
        period = sample_period(mains.index, learnt) or learnt
        if not self.traits.any_period and max(period / learnt, learnt / period) > PERIOD_TOLERANCE:
            raise InputError(
                f"{self.MODEL_NAME} works on a reading every {learnt:g} s, as in its training, but "
                f"these come every {period:g} s. Resample them, or train at their period."
            )
        return period


def load_model(folder: str | Path) -> Disaggregator:
    """The model that `save_model` wrote into `folder`."""
    return Disaggregator.from_saved(_read_model(folder))


def _read_model(folder: str | Path) -> dict[str, Any]:
    path = Path(folder, MODEL_FILE)
    if not path.is_file():
        raise InputError(f"{folder} has no {MODEL_FILE}. Name the folder a model was saved into.")
    match saved := retrieve(path):
        case {
            "method": str(),
            "params": dict(),
            "appliances": list(),
            "period": float(),
            "state": dict(),
        }:
            return saved
    raise InputError(f"{path} does not hold a model. Name the folder a model was saved into.")


def _meters_by_house(
    appliances: Iterable[tuple[Hashable, Sequence[Any]]], n_houses: int
) -> list[dict[Hashable, pd.Series]]:
    houses: list[dict[Hashable, pd.Series]] = [{} for _ in range(n_houses)]
    for key, frames in appliances:
        if len(frames) != n_houses:
            raise InputError(
                f"{key!r} has {len(frames)} frames and the mains {n_houses}. Give one for each "
                "mains frame, with None where the appliance is not metered."
            )
        for house, frame in zip(houses, frames, strict=True):
            if frame is not None:
                house[key] = as_power(frame, repr(key))
    return houses
