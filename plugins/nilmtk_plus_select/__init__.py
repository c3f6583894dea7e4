"""Feature selection by ReliefF and DDC, and the twin support vector machine that follows it."""

from nilmtk_plus import Method, hookimpl
from nilmtk_plus.lazy import loader

# Estimators load on first use: listing the methods must not wait for scikit-learn.
_HOMES = {
    "DDC": "selectors",
    "FCBF": "selectors",
    "MRMD": "selectors",
    "ReliefF": "selectors",
    "TwinSVC": "twin_svm",
    "WaveformFeatures": "features",
    "make_classifier": "classifier",
    "plot_selection": "plot",
}
__all__ = list(_HOMES)
__getattr__ = loader(__name__, _HOMES)


@hookimpl
def nilmtk_plus_methods() -> list[Method]:
    summary = "Names switching events by selected features and a twin SVM."
    return [Method(f"{__name__}.method:ReliefFDDC", summary)]
