"""A Keras model that is quick to call and keeps its weights as plain arrays."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from nilmtk_plus.neural.backend import keras, seeded, tf


class Network:
    """The functional model that `build` returns, its first weights drawn from `seed`.

    With `compiled_batch`, XLA runs it on that many examples at a time, so that it compiles once.
    On a CPU that suits recurrent layers, and not convolutions.
    """

    def __init__(
        self, build: Callable[[], Any], seed: int = 0, compiled_batch: int | None = None
    ) -> None:
        with seeded(seed):
            self.model = build()
        self._batch = compiled_batch

    def __call__(self, inputs: Any) -> Any:
        """The outputs for one batch, as arrays. Batches of any size share one traced graph."""
        arrays = tf.nest.flatten(inputs)
        if not self._batch:
            return self._run(arrays)
        count = len(arrays[0])
        padded = np.arange(count + -count % self._batch).clip(max=count - 1)
        parts = [self._run([a[rows] for a in arrays]) for rows in padded.reshape(-1, self._batch)]
        return tf.nest.map_structure(lambda *each: np.concatenate(each)[:count], *parts)

    @property
    def weights(self) -> list[np.ndarray]:
        """A copy of every weight."""
        return self.model.get_weights()

    def load(self, weights: Sequence[np.ndarray]) -> None:
        """Take `weights`. Where the model has since grown along an axis, the new end is kept."""
        merged = self.weights
        for mine, given in zip(merged, weights, strict=True):
            mine[tuple(map(slice, given.shape))] = given
        self.model.set_weights(merged)

    def _run(self, arrays: list[np.ndarray]) -> Any:
        pairs = zip(arrays, self.model.inputs, strict=True)
        tensors = [tf.constant(array, spec.dtype) for array, spec in pairs]
        return tf.nest.map_structure(np.asarray, self._graph(*tensors))

    @cached_property
    def _graph(self) -> Any:
        model = self.model

        def forward(*tensors: Any) -> Any:
            return model(keras.tree.pack_sequence_as(model.input, list(tensors)), training=False)

        specs = [tf.TensorSpec((self._batch, *x.shape[1:]), x.dtype) for x in model.inputs]
        function = tf.function(forward, autograph=False, jit_compile=bool(self._batch))
        return function.get_concrete_function(*specs)
