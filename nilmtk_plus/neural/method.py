"""The base class of methods that hold Keras networks."""

from collections.abc import Callable, Container, Hashable, Iterable
from copy import deepcopy
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from nilmtk_plus.disaggregator import Disaggregator
from nilmtk_plus.errors import InputError
from nilmtk_plus.neural.network import Network
from nilmtk_plus.neural.training import Batch, History, Trainer


class NeuralDisaggregator(Disaggregator):
    """A method writes `build`, then reaches its networks by `network` in `learn` and `infer`.

    A network has a name: `None` where one serves all appliances, else any key that can be saved.
    Networks are saved, copied and pickled with the method, beside what it keeps in `self.model`.
    """

    class Params(Disaggregator.Params):
        n_epochs: int = Field(10, ge=1)
        batch_size: int = Field(32, ge=1)
        learning_rate: float = Field(1e-3, gt=0)
        validation_share: float = Field(0.15, ge=0, le=0.5)
        patience: int | None = Field(None, ge=1)

        @model_validator(mode="after")
        def _patience_needs_validation(self) -> Self:
            if self.patience and not self.validation_share:
                raise ValueError("patience needs readings to validate on. Set validation_share.")
            return self

    params: Params
    history: dict[Hashable, History]
    _weights: dict[Hashable, list[np.ndarray]]
    _networks: dict[Hashable, Network]

    def build(self, name: Any) -> Any:
        """The untrained Keras functional model of that name."""
        raise NotImplementedError

    @property
    def n_epochs(self) -> int:
        """Epochs in each call of `partial_fit`. NILMTK's API sets it when it trains on chunks."""
        return self.params.n_epochs

    @n_epochs.setter
    def n_epochs(self, count: int) -> None:
        self.params = self.params.model_copy(update={"n_epochs": count})

    @property
    def network_names(self) -> list[Any]:
        """The names of the networks that exist."""
        return list(self._weights | self._networks)

    def network(self, name: Hashable = None) -> Network:
        """The network of that name, built on first use."""
        if name not in self._networks:
            saved = self._weights.get(name)
            # Rebuilding must not draw from `rng`, or predicting would change what is learnt next.
            seed = self.params.seed if saved else int(self.rng.integers(2**32))
            network = Network(lambda: self.build(name), seed)
            if saved:
                try:
                    network.load(saved)
                except ValueError:
                    raise InputError(
                        f"The saved weights do not fit this release's {self.MODEL_NAME}. "
                        "Train the model again."
                    ) from None
            self._networks[name] = network
        return self._networks[name]

    def copy_network(self, name: Hashable, new_name: Hashable) -> None:
        """Start the network `new_name` from the weights of another."""
        self._weights[new_name] = self._all_weights()[name]

    def rebuild(self, keep: Container[Hashable] | None = None) -> None:
        """Have each network (of `keep`) built anew with its weights, as after adding appliances."""
        weights = self._all_weights().items()
        self._weights = {name: arrays for name, arrays in weights if keep is None or name in keep}
        self._networks, self._derived = {}, {}

    def train(
        self,
        name: Hashable,
        loss: Callable[[Any, Any], Any],
        epoch: Callable[[], Iterable[Batch]],
        validation: Callable[[], Iterable[Batch]] | None = None,
        rates: Iterable[float] = (),
    ) -> History:
        """Train a network with Adam as the parameters say; see `Trainer.fit`."""
        model, rate = self.network(name).model, self.params.learning_rate
        trainer = self.derived((name, loss), lambda: Trainer(model, loss, rate))
        return self.train_with(trainer, epoch, validation, rates, name)

    def train_with(
        self,
        trainer: Trainer,
        epoch: Callable[[], Iterable[Batch]],
        validation: Callable[[], Iterable[Batch]] | None = None,
        rates: Iterable[float] = (),
        name: Hashable = None,
    ) -> History:
        """As `train`, for any model and optimiser. `name` is its key in `history`."""
        label = f"Training {self.MODEL_NAME}" + ("" if name is None else f" on {name}")
        history = trainer.fit(epoch, self.n_epochs, validation, self.params.patience, label, rates)
        self.history[name] = history
        return history

    def partial_fit(self, *data: Any, **options: Any) -> Self:
        """Learn more. If that fails or is interrupted, the networks stay as they were."""
        before = deepcopy(self.model), self._all_weights()
        try:
            return super().partial_fit(*data, **options)
        except BaseException:
            self.model, self._weights = before
            self._networks, self._derived = {}, {}
            raise

    def reset(self) -> None:
        super().reset()
        self.history, self._weights, self._networks = {}, {}, {}

    def get_state(self) -> dict[str, Any]:
        return {"model": self.model, "weights": self._all_weights()}

    def set_state(self, state: dict[str, Any]) -> None:
        self.model, self._weights = state["model"], state["weights"]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_weights": self._all_weights(), "_networks": {}, "_derived": {}}

    def _all_weights(self) -> dict[Hashable, list[np.ndarray]]:
        return self._weights | {name: network.weights for name, network in self._networks.items()}
