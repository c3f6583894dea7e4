from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from nilmtk_plus import InputError, disaggregate
from nilmtk_plus.disaggregate import DAE, Seq2Point, WindowGRU


def convolutions(*layers):
    return sum((size * before + 1) * after for size, before, after in layers)


def dense(*widths):
    return sum((before + 1) * after for before, after in pairwise(widths))


FIVE = convolutions((10, 1, 30), (8, 30, 30), (6, 30, 40), (5, 40, 50), (5, 50, 50))
WEIGHTS = {
    "Seq2Point": FIVE + dense(70 * 50, 1024, 1),
    "Seq2Seq": FIVE + dense(6 * 50, 1024, 99),
    "DAE": convolutions((4, 1, 8), (4, 8, 1)) + dense(792, 792, 128, 792),
    "RNN": 80 + 8 * (dense(16 + 128, 128) + dense(256 + 256, 256)) + dense(512, 128, 1),
    "WindowGRU": 80 + 6 * (dense(17 + 64, 64) + dense(129 + 128, 128)) + dense(256, 128, 1),
}


def house(seed):
    rng = np.random.default_rng(seed)
    heater = 2000.0 * np.repeat(rng.random(200) < 0.3, 5)
    lamp = 300.0 * np.repeat(rng.random(125) < 0.5, 8)
    return pd.Series(heater + lamp + 100), pd.DataFrame({"heater": heater})


@pytest.mark.parametrize("name", WEIGHTS)
def test_each_network_has_its_published_size(name):
    assert getattr(disaggregate, name)().network("kettle").model.count_params() == WEIGHTS[name]


@pytest.mark.parametrize(("method", "length"), [(Seq2Point, 31), (DAE, 9)])
def test_point_and_sequence_answers_line_up_with_their_readings(method, length):
    model = method(sequence_length=length, n_epochs=5, batch_size=32).fit(*house(0))
    mains, truth = house(1)
    predicted = model.predict(mains)
    assert (predicted - truth).abs().mean().item() < truth.mean().item() / 4
    some = model.infer_rows(model.readings(mains), slice(500, 503))
    assert np.allclose(some, predicted[500:503], atol=0.1)


def test_a_dictionary_for_nilmtk_contrib_is_taken_as_it_is():
    model = DAE(
        {
            "sequence_length": 5,
            "n_epochs": 1,
            "batch_size": 1024,
            "mains_mean": 500,
            "mains_std": 700,
            "appliance_params": {"heater": {"mean": 1e5, "std": 1}},
            "chunk_wise_training": True,
        }
    )
    mains, appliances = house(0)
    power = model.fit(mains, appliances.assign(unmetered=np.nan)).predict(mains)
    assert np.allclose(power, [1e5, 0], atol=20)


def test_a_window_too_short_for_the_convolutions_is_refused():
    with pytest.raises(InputError, match=r"sequence_length.*30"):
        Seq2Point(sequence_length=19)


def test_a_set_number_of_steps_goes_round_the_readings_and_ends_at_a_low_rate():
    model = DAE(sequence_length=9, n_epochs=2, batch_size=256, steps_per_epoch=60).fit(*house(0))
    (trainer,) = model._derived.values()
    assert int(trainer.optimizer.iterations) == 120
    assert float(trainer.optimizer.learning_rate) < model.params.learning_rate / 100
    mains, truth = house(1)
    assert (model.predict(mains) - truth).abs().mean().item() < truth.mean().item() / 4


def test_a_causal_network_gives_one_row_the_same_answer_as_in_a_batch():
    mains, appliances = house(0)
    model = WindowGRU(sequence_length=3, n_epochs=1).fit(mains, appliances)
    one = model.infer_rows(model.readings(mains), slice(500, 501))
    assert one.item() > 0
    assert np.allclose(one, model.predict(mains)[500:501], rtol=1e-4)
