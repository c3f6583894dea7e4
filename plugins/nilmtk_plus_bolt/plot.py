"""The picture of components and when they are on."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.figure import Figure

from nilmtk_plus_bolt import ways

_MOST_COLUMNS = 1500


def plot_components(
    waveforms: np.ndarray, shares: pd.DataFrame, rules: Mapping[Hashable, np.ndarray], count: int
) -> Figure:
    """Choose `count` of the columns of `shares`, given each appliance's rule for being on."""
    serves: dict[int, list[str]] = {}
    on = shares.fillna(0).to_numpy().round()
    for key, rule in rules.items():
        if (runs := ways.apply(rule, on) > 0).any():
            best = ways.best_component(ways.Examples(on, runs, np.ones(len(on))))
            serves.setdefault(best, []).append(str(key))
    phases, numbers = (shares.columns.get_level_values(level) for level in (0, 1))
    sizes = shares.std().to_numpy() * np.linalg.norm(waveforms, axis=1)[numbers]
    shown = list(dict.fromkeys([*serves, *np.argsort(-sizes).tolist()]))[:count]
    form = "{}, phase {}" if phases[-1] else "{}"
    titles = ["\n".join([form.format(numbers[k], phases[k]), *serves.get(k, [])]) for k in shown]
    return _draw(waveforms[numbers[shown]], shares.iloc[:, shown], titles)


def _draw(waveforms: np.ndarray, shares: pd.DataFrame, titles: Sequence[str]) -> Figure:
    """A row for each component: its waveform, and the share of each reading in which it is on."""
    figure, axes = plt.subplots(
        len(titles),
        2,
        figsize=(11, 1 + 0.6 * len(titles)),
        width_ratios=(1, 5),
        sharex="col",
        squeeze=False,
        layout="constrained",
    )
    if len(shares) > 1:
        span = (shares.index[-1] - shares.index[0]) / _MOST_COLUMNS
        shares = shares.resample(max(span, shares.index.diff().median()).ceil("ms")).mean()
    times = shares.index.tz_localize(None)
    for (left, right), waveform, on, title in zip(
        axes, waveforms, shares.values.T, titles, strict=True
    ):
        left.plot(np.linspace(0, 1, len(waveform), endpoint=False), waveform, linewidth=1)
        left.set_ylabel(title, rotation=0, ha="right", va="center", parse_math=False)
        right.fill_between(times, on, step="post", linewidth=0)
        right.set(ylim=(0, 1), yticks=[])
    axes[0, 0].set_title("Current (A)")
    axes[0, 1].set_title("Share of the time on")
    axes[-1, 0].set_xlabel("Part of a frame")
    return figure
