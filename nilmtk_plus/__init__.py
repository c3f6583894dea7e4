"""Split a whole-house electricity reading into what each appliance used."""

from typing import TYPE_CHECKING

from nilmtk_plus.lazy import loader

if TYPE_CHECKING:
    from nilmtk_plus.data.convert import convert as convert
    from nilmtk_plus.data.meters.read import inspect as inspect
    from nilmtk_plus.data.meters.read import read_meter as read_meter
    from nilmtk_plus.data.readings import Readings as Readings
    from nilmtk_plus.disaggregator import Disaggregator as Disaggregator
    from nilmtk_plus.disaggregator import Traits as Traits
    from nilmtk_plus.disaggregator import load_model as load_model
    from nilmtk_plus.errors import InputError as InputError
    from nilmtk_plus.experiment.api import API as API
    from nilmtk_plus.hookspecs import Method as Method
    from nilmtk_plus.hookspecs import Metric as Metric
    from nilmtk_plus.hookspecs import Reader as Reader
    from nilmtk_plus.hookspecs import hookimpl as hookimpl
    from nilmtk_plus.stream import Stream as Stream

# Names load on first use: NILMTK takes seconds to import, and `--help` must not wait for it.
_HOMES = {
    "API": "experiment.api",
    "Disaggregator": "disaggregator",
    "InputError": "errors",
    "Method": "hookspecs",
    "Metric": "hookspecs",
    "Reader": "hookspecs",
    "Readings": "data.readings",
    "Stream": "stream",
    "Traits": "disaggregator",
    "convert": "data.convert",
    "hookimpl": "hookspecs",
    "inspect": "data.meters.read",
    "load_model": "disaggregator",
    "read_meter": "data.meters.read",
}
__all__ = list(_HOMES)
__getattr__ = loader(__name__, _HOMES)
