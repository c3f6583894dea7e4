import json

import nilmtk.api
import numpy as np
import pandas as pd
import pytest

from labs import experiment, write_dataset
from nilmtk_plus import API, InputError, disaggregator, load_model
from nilmtk_plus.data.simulated import simulate_household
from nilmtk_plus.data.waveforms import Cycles, SimulatedRecording
from nilmtk_plus.disaggregate import BOLT, ReliefFDDC

MAINS, APPLIANCES = simulate_household(days=2)
APPLIANCES = APPLIANCES[["fridge", "kettle"]]
SMALL = {"n_components": 32, "n_epochs": 2, "memory": 512, "learning_rate": 3e-3}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    cycles = Cycles.join(list(SimulatedRecording(days=2).cycles(32)))
    np.savez(
        folder / "house.npz", current=cycles.current, voltage=cycles.voltage, time=cycles.stamps
    )
    write_dataset(folder / "house.h5", [MAINS], APPLIANCES)
    return folder


def test_an_experiment_and_nilmtks_api_score_both_methods_alike(site):
    path = site / "house.npz"
    given = {"BOLT": BOLT(SMALL, waveforms=path), "ReliefFDDC": ReliefFDDC(waveforms=str(path))}
    theirs = nilmtk.api.API(experiment(site / "house.h5", given)).errors[0]

    named = experiment(site / "house.h5", {"BOLT": SMALL, "ReliefFDDC": {}})
    for part in ("train", "test"):
        for dataset in named[part]["datasets"].values():
            dataset["buildings"][1]["waveforms"] = str(path)
    pd.testing.assert_frame_equal(API(named).errors[0], theirs, rtol=1e-4, atol=1e-3)
    assert (theirs.loc["fridge"] < 0.3 * APPLIANCES["fridge"].mean()).all()


@pytest.fixture(scope="module")
def trained(site):
    return ReliefFDDC(waveforms=site / "house.npz").fit(MAINS, APPLIANCES)


def test_a_saved_model_never_chooses_the_recording(site, trained, tmp_path):
    trained.save_model(tmp_path)
    text = (tmp_path / "model.json").read_text()
    assert "house.npz" not in text
    edited = json.loads(text)
    edited["content"]["params"]["Waveforms"] = str(site / "house.npz")
    (tmp_path / "model.json").write_text(json.dumps(edited))
    with pytest.raises(InputError, match="needs a recording"):
        load_model(tmp_path).predict(MAINS)
    asked = ReliefFDDC(pretrained_model_path=tmp_path, waveforms={"path": site / "house.npz"})
    assert asked.predict(MAINS).equals(trained.predict(MAINS))


@pytest.mark.parametrize("piece", [1 << 10, 1 << 19])
def test_readings_beyond_the_recording_are_missing_or_refused(trained, piece, monkeypatch):
    monkeypatch.setattr(disaggregator, "PIECE", piece)
    later = MAINS.shift(freq="2D")
    power = trained.predict(pd.concat([MAINS, later]))
    assert power.loc[MAINS.index].notna().all(axis=None)
    assert power.loc[later.index[10:]].isna().all(axis=None)
    with pytest.raises(InputError, match=r"no cycles from 2024-01-03 .* starts at 2024-01-01"):
        trained.predict(later)
