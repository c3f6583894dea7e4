import tracemalloc

import numpy as np
import pytest

from labs import household
from nilmtk_plus import InputError, disaggregator
from nilmtk_plus.data.simulated import simulate_household
from nilmtk_plus.disaggregate import CO, FHMMExact, Hart85, Mean, ReliefFDDC


def test_parameters_come_as_a_dictionary_or_as_keywords():
    assert CO({"max_num_clusters": 2}).params == CO(max_num_clusters=2).params
    assert repr(CO(max_num_clusters=2)) == "CO(max_num_clusters=2)"


def test_an_unknown_parameter_gets_the_near_match():
    with pytest.raises(InputError, match="Did you mean 'max_num_clusters'"):
        CO(max_clusters=2)


def test_unsorted_readings_are_answered_in_their_own_order():
    mains, appliances = household()
    shuffled = mains.sample(frac=1, random_state=0)
    assert CO().fit(mains, appliances).predict(shuffled).equals(appliances.loc[shuffled.index])


def test_another_sample_period_is_refused():
    mains, appliances = household()
    with pytest.raises(InputError, match=r"every 60 s.* every 600 s"):
        CO().fit(mains, appliances).predict(mains.resample("600s").mean())


def test_kilowatts_are_refused_where_the_unit_matters():
    mains, appliances = (power / 1000 for power in household())
    with pytest.raises(InputError, match="kW"):
        CO().fit(mains, appliances)
    assert np.allclose(Mean().fit(mains, appliances).predict(mains).iloc[0], appliances.mean())


def test_houses_may_meter_different_appliances():
    mains, appliances = household()
    model = Mean().fit([mains, mains], [appliances[["fridge"]], appliances[["kettle"]] * 2])
    assert np.allclose(model.predict(mains).iloc[0], appliances.mean() * [1, 2])


def test_meters_that_never_overlap_are_refused():
    mains, appliances = household()
    with pytest.raises(InputError, match="same dates"):
        Mean().fit(mains[:100], appliances[100:])


def test_a_model_saves_and_loads_through_its_parameters(tmp_path):
    mains, appliances = household()
    trained = CO({"save-model-path": tmp_path}).fit(mains, appliances)
    assert CO(pretrained_model_path=tmp_path).predict(mains).equals(trained.predict(mains))


@pytest.mark.parametrize("method", [CO, FHMMExact, Hart85, ReliefFDDC])
def test_a_long_series_in_pieces_gets_the_same_answer_in_less_memory(method, monkeypatch):
    mains, appliances = simulate_household(days=60)
    mains = mains.mask(np.arange(len(mains)) % 5000 < 20)
    model = method().fit(mains, appliances[["kettle", "fridge"]])
    whole = model.predict(mains)
    monkeypatch.setattr(disaggregator, "PIECE", 1 << 13)
    monkeypatch.setattr("nilmtk_plus.data.readings._STAMPS_TO_JUDGE", 1 << 13)

    def working_memory(series):
        tracemalloc.start()
        output, peak = model.predict(series).to_numpy().nbytes, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak - output

    if method is ReliefFDDC:  # Its ticks between events are counted from the start of a piece.
        error = (whole - appliances[whole.columns]).abs().mean()
        assert ((model.predict(mains) - whole).abs().mean() < 0.02 * error).all()
    else:
        assert model.predict(mains).equals(whole)
    assert working_memory(mains) < 1.5 * working_memory(mains[: len(mains) // 4])


def test_a_subclass_can_build_on_the_infer_of_a_method_that_answers_by_rows():
    class Halved(CO):
        def infer(self, readings):
            return super().infer(readings) / 2

    mains, appliances = household()
    assert Halved().fit(mains, appliances).predict(mains).equals(appliances / 2)
