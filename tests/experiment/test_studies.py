import json
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from labs import experiment, household, write_dataset
from nilmtk_plus import API, InputError, provenance
from nilmtk_plus.disaggregate import CO, Mean
from nilmtk_plus.experiment.leaderboard import leaderboard
from nilmtk_plus.experiment.runner import Study
from nilmtk_plus.experiment.trial import Trial


@pytest.fixture(scope="module")
def street(tmp_path_factory):
    """Three data sets of one house each, with a fridge that always draws 10, 20 or 60 W."""
    folder, (mains, _) = tmp_path_factory.mktemp("street"), household(100)
    return {
        name: {
            "path": write_dataset(
                folder / f"{name}.h5", [mains + watts], {"fridge": mains * 0 + watts}
            )
        }
        for name, watts in {"a": 10, "b": 20, "c": 60}.items()
    }


def study(datasets, protocol, **more):
    keys = {
        "sample_rate": 60,
        "appliances": "fridge",
        "methods": ["Mean"],
        "test": {"metrics": "mae"},
    }
    return keys | {"datasets": datasets, "protocol": protocol} | more


@pytest.mark.parametrize(
    ("protocol", "errors"),
    [
        ("same_house", [0, 0, 0]),
        ("leave_one_house_out", [30, 15, 45]),
        ("across_datasets", [30, 15, 45]),
    ],
)
def test_a_protocol_trains_on_the_right_houses(street, protocol, errors):
    assert [table.iloc[0, 0] for table in API(study(street, protocol)).errors] == errors


def test_same_house_tests_on_the_later_share(street):
    split = Study(study(street, "same_house", train_share=0.8)).splits[0]
    train, test = (part[0].house.mains.index for part in (split.train, split.test))
    assert (len(train), len(test), train.max() < test.min()) == (80, 20, True)


def test_unlisted_buildings_are_all_that_meter_an_appliance(shared):
    refit = {"REFIT": {"path": shared / "data" / "refit_native.h5"}}
    splits = Study(study(refit, "leave_one_house_out", appliances=["washing machine"])).splits
    assert [(len(split.train), len(split.test)) for split in splits] == [(18, 1)] * 19


def test_across_datasets_keeps_a_data_sets_houses_together(street):
    datasets = {"a": street["a"], "simulated": {"path": "simulated:", "buildings": [1, 2]}}
    splits = Study(study(datasets, "across_datasets")).splits
    assert [[site.dataset for site in split.train] for split in splits] == [
        ["simulated"] * 2,
        ["a"],
    ]


def test_seeds_and_a_grid_multiply(lab):
    api = API(
        experiment(
            lab,
            {"CO": CO(remainder_states=0)},
            seeds=[3, 4],
            grid={"CO": {"max_num_clusters": [1, 2]}},
        )
    )
    runs = api.results.runs
    assert list(zip(runs["seed"], map(json.loads, runs["params"]), strict=True)) == [
        (seed, {"max_num_clusters": most, "remainder_states": 0})
        for most in (1, 2)
        for seed in (3, 4)
    ]
    assert list(api.errors[0]) == ["CO (max_num_clusters=1)", "CO (max_num_clusters=2)"]


def test_paths_among_parameters_start_from_the_files_folder(lab, tmp_path):
    methods = {"Mean": {"save-model-path": "model"}, "BOLT": {"waveforms": {"path": "a.npz"}}}
    mean, bolt = (c.method for c in Study(experiment(lab, methods), tmp_path).contenders)
    assert mean.save_model_path == tmp_path / "model"
    assert bolt.params.waveforms.path == tmp_path / "a.npz"


def test_models_are_not_saved_over_each_other(lab, tmp_path):
    with pytest.raises(InputError, match="saved over each other"):
        API(experiment(lab, {"m": Mean(save_model_path=tmp_path)}, seeds=2))


def test_a_second_run_does_only_what_is_missing(lab, tmp_path, monkeypatch):
    ran, run = [], Trial.run

    def interruptible(trial):
        if trial.contender.name == interrupt_at:
            raise KeyboardInterrupt
        ran.append(trial.contender.name)
        return run(trial)

    def again(path=lab, methods=("Mean", "CO"), **change):
        ran.clear()
        return API(experiment(path, methods, **change), cache=tmp_path / "cache").errors[0]

    monkeypatch.setattr(Trial, "run", interruptible)
    interrupt_at = "CO"
    with pytest.raises(KeyboardInterrupt):
        again()
    interrupt_at = None
    resumed = again()
    assert ran == ["CO"]
    assert resumed.equals(API(experiment(lab, ["Mean", "CO"])).errors[0])

    again(shutil.copy(lab, tmp_path / "moved.h5"), metrics=["rmse"])
    assert ran == []
    again(methods={"Mean": {}, "CO": {"max_num_clusters": 1}})
    assert ran == ["CO"]
    mains, plugs = household(seed=1)
    again(write_dataset(tmp_path / "other.h5", [mains], plugs))
    assert ran == ["Mean", "CO"]
    for arrays in (tmp_path / "cache").glob("*.safetensors"):
        arrays.write_bytes(b"damaged")
    assert again().equals(resumed)


def test_a_change_in_a_plugins_source_changes_its_code_version(tmp_path, monkeypatch):
    source = tmp_path / "homemade.py"
    source.write_text("class Homemade: pass")
    monkeypatch.syspath_prepend(tmp_path)
    method = __import__("homemade").Homemade
    before = provenance.versions(method)
    source.write_text("class Homemade: improved = True")
    provenance._source_digest.cache_clear()
    assert provenance.versions(method)["code"] != before["code"]
    assert before["numpy"] == np.__version__


def test_the_leaderboard_follows_the_textbook():
    errors = np.random.default_rng(0).normal([[[5]], [[4]]], 1, (2, 3, 8))
    index = pd.MultiIndex.from_product(
        [["worse", "better"], range(3), range(8)], names=["name", "seed", "building"]
    )
    scores = pd.DataFrame(
        {"value": errors.ravel(), "dataset": "d", "metric": "mae"}, index
    ).reset_index()
    board = leaderboard(scores, scores.assign(fit_seconds=2, predict_seconds=1, model_bytes=9))
    assert list(board.index) == ["better", "worse"]
    worse, by_seed, by_house = board.loc["worse"], errors[0].mean(axis=1), errors.mean(axis=1)
    interval = stats.ttest_1samp(by_seed, 0).confidence_interval()
    assert (worse["mae"] - worse["mae ±"], worse["mae"] + worse["mae ±"]) == pytest.approx(interval)
    assert worse["p"] == pytest.approx(stats.wilcoxon(*by_house).pvalue)
    assert worse["wins"] == (by_house[0] < by_house[1]).sum()


@pytest.mark.parametrize(("keep", "trained"), [(False, [False, False]), (True, [True, False])])
def test_a_study_holds_on_only_to_the_models_that_its_caller_can_reach(street, keep, trained):
    plan = Study(study({"a": street["a"]}, "same_house", seeds=2), keep_models=keep)
    assert len(plan.run().runs) == 2
    assert [bool(contender.method.appliances) for contender in plan.contenders] == trained
