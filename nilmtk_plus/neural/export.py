"""Writes a method's network as a LiteRT file that needs built-in operators only."""

import json
from collections.abc import Hashable
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol, runtime_checkable

from nilmtk_plus.disaggregator import Disaggregator
from nilmtk_plus.errors import InputError
from nilmtk_plus.files import replacing
from nilmtk_plus.neural.backend import keras, tf

SUFFIX = ".tflite"


@runtime_checkable
class Exportable(Protocol):
    def device_network(self) -> tuple[Any, int]:
        """A Keras model, and how many answers at each end of its window are to be dropped.

        The model maps raw mains watts (batch, window) to watts (batch, window, appliances).
        """


@dataclass(frozen=True)
class Interface:
    """What a device has to know about an exported file."""

    method: str
    appliances: list[Hashable]
    sample_period: float
    window: int
    """The readings that go in."""
    margin: int
    """The readings at each end of the window that get no answer."""


def export_litert(method: Disaggregator, path: str | Path, half: bool = False) -> Interface:
    """Write `path`, and its `Interface` as JSON under the same name with `.json` added.

    `half` stores the weights in 16 bits.
    """
    path = Path(path)
    if path.suffix.lower() != SUFFIX or path.is_dir():
        raise InputError(f"Cannot export to {path}. Name a file that ends in {SUFFIX}.")
    if not isinstance(method, Exportable):
        raise InputError(
            f"{method.MODEL_NAME} cannot be exported. Train a DistilledGRU, which can take this "
            "model as its teacher, or a GatedUNet."
        )
    method.require_training()
    model, margin = method.device_network()
    window = model.input.shape[1]
    interface = Interface(method.MODEL_NAME, method.appliances, method.period, window, margin)
    with replacing(path.with_name(f"{path.name}.json")) as notes, replacing(path) as network:
        notes.write_text(json.dumps(asdict(interface), indent=2, default=str), encoding="utf-8")
        network.write_bytes(_convert(model, window, margin, half))
    return interface


def _convert(model: Any, window: int, margin: int, half: bool) -> bytes:
    def answer(mains: Any) -> dict[str, Any]:
        return {"power": model(mains, training=False)[:, margin : window - margin]}

    archive = keras.export.ExportArchive()
    archive.track(model)
    # Only with every size fixed does a GRU's loop become the built-in WHILE.
    archive.add_endpoint("serving_default", answer, [tf.TensorSpec((1, window), name="mains")])
    with TemporaryDirectory() as folder:
        archive.write_out(folder, verbose=False)
        converter = tf.lite.TFLiteConverter.from_saved_model(folder)
        if half:
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
            converter.target_spec.supported_types = [tf.float16]
        return converter.convert()
