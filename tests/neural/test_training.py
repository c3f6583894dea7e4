import random
import subprocess
import sys

import numpy as np
import pytest

from nilmtk_plus import InputError
from nilmtk_plus.neural import Network, Trainer, in_batches, keras, masked_mean, one_cycle

X = np.random.default_rng(0).normal(size=(64, 2)).astype(np.float32)
Y = X @ np.float32([[2], [-3]]) + np.sin(X[:, :1])


def line(outputs=1, seed=0):
    def build():
        inputs = keras.Input((2,))
        return keras.Model(inputs, keras.layers.Dense(outputs, use_bias=False)(inputs))

    return Network(build, seed)


def descent(network, rate=0.1):
    return Trainer(network.model, keras.losses.mean_squared_error, keras.optimizers.SGD(rate))


def test_training_reaches_the_least_squares_solution():
    network = line()
    descent(network).fit(lambda: [(X, Y)], 100)
    assert np.allclose(network(X), X @ np.linalg.lstsq(X, Y)[0], atol=1e-3)


def test_training_stops_early_and_keeps_the_best_epoch():
    network = line()
    history = descent(network, 0.05).fit(lambda: [(X, Y)], 100, lambda: [(X, Y / 2)], patience=3)
    best = np.argmin(history.validation)
    assert len(history.training) == best + 4 < 20
    assert np.mean((network(X) - Y / 2) ** 2) == pytest.approx(history.validation[best], rel=1e-4)


def test_each_step_takes_its_own_rate():
    network = line()
    (expected,) = network.weights
    rates = one_cycle(0.1, 6)
    for rate in rates:
        expected = expected - rate * 2 * X.T @ (X @ expected - Y) / len(X)
    descent(network).fit(lambda: [(X, Y)] * 2, 3, rates=rates)
    assert np.allclose(network.weights[0], expected, atol=1e-5)
    assert max(rates) == pytest.approx(0.1)
    assert rates[-1] < 0.02


def test_divergence_names_the_remedy():
    with pytest.raises(InputError, match="Lower learning_rate"):
        descent(line(), 1e6).fit(lambda: [(X, Y)], 20)


def test_the_seed_decides_the_weights_and_leaves_the_callers_generator_alone():
    state = random.getstate()
    assert np.array_equal(line(seed=1).weights, line(seed=1).weights)
    assert not np.array_equal(line(seed=1).weights, line(seed=2).weights)
    assert random.getstate() == state


def test_a_network_that_has_grown_keeps_its_old_outputs():
    small, large = line(1, seed=1), line(3, seed=2)
    large.load(small.weights)
    assert np.allclose(large(X)[:, :1], small(X), atol=1e-6)


@pytest.mark.parametrize("count", [1, 4, 11])
def test_a_compiled_network_answers_any_number_of_examples(count):
    network = line(3, seed=1)
    compiled = Network(lambda: network.model, compiled_batch=4)
    assert np.allclose(compiled(X[:count]), network(X)[:count], atol=1e-6)


def test_batches_hold_each_item_once():
    batches = list(in_batches(np.arange(10), 4, np.random.default_rng(0)))
    assert list(map(len, batches)) == [4, 4, 2]
    assert sorted(np.concatenate(batches)) == list(range(10)) != np.concatenate(batches).tolist()


def test_a_masked_mean_of_nothing_is_zero():
    losses = keras.ops.convert_to_tensor([1.0, 3.0, 50.0])
    assert float(masked_mean(losses, [True, True, False])) == 2
    assert float(masked_mean(losses, [False] * 3)) == 0


def test_tensorflow_loads_on_first_use_and_silently(monkeypatch):
    monkeypatch.delenv("TF_CPP_MIN_LOG_LEVEL", raising=False)
    script = (
        "import sys\n"
        "from nilmtk_plus.disaggregate import GatedUNet, Seq2Point\n"
        "from nilmtk_plus.neural import keras\n"
        "GatedUNet(), Seq2Point()\n"
        "print('tensorflow' in sys.modules, float(keras.ops.ones(())))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("False 1.0\n", "")
