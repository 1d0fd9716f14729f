"""Networks that Python drives."""

import multiprocessing
import pickle
import signal
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from command import NET, needs_gpu

import spikevote

BACKENDS = ["reference", "cpu", pytest.param("cuda", marks=needs_gpu)]
STUDY = {"model": spikevote.Model(NET), "runs": 3, "sweep": {"cells.cells": [12, 7]}}
ADDER = spikevote.Model("""
    shared task:
        parameter gain = 1
        parameter duration = 1 ms
        constant twice = 2 * gain
        state seen = 0
        state total = 0
        trial state answer = 0
    population a:
        parameter cells = 2
        state u = i
    population b like a:
        parameter cells = 3
    synapses links from a to b:
        state w = 0
    step 1 ms:
        b:
            u = sum(w * pre.u for links)
    trial:
        run task.duration
        task:
            answer = twice * seen
            total += 10 if learning else 1
        measure answer = task.answer
""")


def adders(backend="auto", **keys):
    return spikevote.Networks({"model": ADDER, "runs": 4, **keys}, backend=backend)


@pytest.mark.parametrize("backend", BACKENDS)
def test_learning_trials_give_the_bits_of_run_through_phases_and_a_pickle(backend):
    phases = [{"blocks": 1}, {"blocks": 1, "links.gain": 0.03}]
    study = {**STUDY, "protocol.learning_trials": 5, "phase": phases}
    stored = spikevote.run(
        study, set={"record.by_trial": ["reward"], "record.final": ["links.w", "cells.u"]}
    )
    networks = spikevote.Networks(study, backend=backend)
    rewards = [networks.trial()["reward"][..., None], networks.trial(count=2)["reward"]]
    networks = pickle.loads(pickle.dumps(networks.copy(backend="reference"))).copy(backend=backend)
    rewards.append(networks.trial(count=7)["reward"])
    assert (networks.backend, networks.learning_trials) == (backend, 10)
    np.testing.assert_equal(np.concatenate(rewards, axis=-1), stored.reward_by_trial.values)
    for name in ("links.w", "links.pre", "links.post", "cells.u"):
        np.testing.assert_equal(networks[name], stored[name.replace(".", "_")].values)


@pytest.mark.parametrize("backend", BACKENDS)
def test_variables_and_parameters_are_set_between_trials(backend):
    networks = adders(backend)
    assert np.isnan(networks["task.answer"]).all()
    networks["task.seen"] = [1, 2, 3, 4]
    networks["links.w"] = [[0, 1], [0, 2], [5, 3]]
    assert networks.trial()["answer"].tolist() == networks["task.answer"].tolist() == [2, 4, 6, 8]
    assert networks["b.u"].tolist() == [[1, 2, 3]] * 4

    compiled = sorted(Path().resolve().parent.glob("cache/code/*"))
    networks["task.gain"] = [1, 1, 2, 0.5]
    assert networks["task.twice"].tolist() == [2, 2, 4, 1]
    assert networks.trial()["answer"].tolist() == [2, 4, 12, 4]
    assert sorted(Path().resolve().parent.glob("cache/code/*")) == compiled

    spare = networks.copy()
    assert networks.trial(count=3, learning=False)["answer"].shape == (4, 3)
    assert (networks["task.total"] == 23).all() and (spare["task.total"] == 20).all()
    assert spare["task.answer"].tolist() == spare.trial()["answer"].tolist() == [2, 4, 12, 4]


@pytest.mark.parametrize("backend", BACKENDS)
def test_sparse_synapses_are_set_in_networks_of_any_size(backend):
    networks = spikevote.Networks(STUDY, backend=backend)
    networks["links.w"] = networks["links.pre"] + 100 * networks["links.post"]
    assert np.isnan(networks["links.w"]).any()
    np.testing.assert_equal(
        networks["links.w"], networks["links.pre"] + 100 * networks["links.post"]
    )


def test_a_data_array_goes_by_its_names_and_coordinates():
    networks = adders(runs=2, sweep={"task.gain": [1, 2]})
    networks["task.seen"] = xr.DataArray([[1, 2], [3, 4]], {"run": [0, 1], "task_gain": [2.0, 1.0]})
    assert networks["task.seen"].tolist() == [[2, 4], [1, 3]]
    networks["a.u"] = xr.DataArray([5, 6], dims="run")
    assert networks["a.u"][0].tolist() == [[5, 5], [6, 6]]


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("task.sen", 1, "The nearest are: task.seen"),
        ("task.seen", [1, 2], r"has the shape \(4\)"),
        ("task.seen", [1, 2, 3, np.nan], "must be finite"),
        ("task.seen", [1, 2, 3, 1e39], "must be finite"),
        ("task.seen", "1", "takes real numbers"),
        ("task.seen", [1, [2, 3]], "don't fit"),
        ("task.answer", 1, "only a state or a parameter"),
        ("task.twice", 1, "only a state or a parameter"),
        ("answer", 1, "is a measure"),
        ("a.cells", 3, "is fixed"),
        ("seed", 3, "is fixed"),
        ("task.gain", [2, 2, 2, np.inf], "must be finite"),
        ("task.duration", [2, 2, 2, -1], "is negative"),
    ],
)
def test_bad_input_changes_nothing(name, values, message):
    networks = adders()
    before = pickle.dumps(networks)
    with pytest.raises(spikevote.InputError, match=message):
        networks[name] = values
    assert pickle.dumps(networks) == before


def test_bad_counts_studies_and_pickles_are_refused():
    for count in (0, 1.5, 10**30):
        with pytest.raises(spikevote.InputError, match="count"):
            adders().trial(count)
    with pytest.raises(spikevote.InputError, match="vote.model"):
        spikevote.Networks({})
    with pytest.raises(spikevote.InputError, match="damaged"):
        pickle.loads(pickle.dumps(adders()).replace(b"twice", b"twine", 1))


def test_networks_start_from_stored_results():
    spikevote.run(STUDY, "first", set={"protocol.blocks": 1}, plots=False)
    study = {**STUDY, "start.results": "first", "protocol.blocks": 1}
    stored = spikevote.run(study, set={"record.by_trial": ["reward"]})
    rewards = spikevote.Networks(study).copy().trial(count=4)["reward"]
    np.testing.assert_equal(rewards, stored.reward_by_trial.values[..., :4])


def test_other_threads_run_and_ctrl_c_stops_between_trials():
    networks = adders(**{"task.duration": 10_000})
    networks.trial()
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    began = time.perf_counter()
    with pytest.raises(KeyboardInterrupt):
        networks.trial(count=10**7)
    assert time.perf_counter() - began < 3
    assert (
        networks.learning_trials > 1
        and (networks["task.total"] == 10 * networks.learning_trials).all()
    )


@pytest.mark.parametrize("backend", BACKENDS[1:])
def test_a_round_trip_takes_under_a_fifth_of_a_millisecond(backend):
    networks = adders(backend)
    seconds = []
    for value in range(2000):
        began = time.perf_counter()
        networks["task.seen"] = value
        networks.trial()
        answer = networks["task.answer"]
        seconds.append(time.perf_counter() - began)
    print(f"{backend}: {1e6 * np.median(seconds):.0f} us")
    assert answer[0] == 3998 and np.median(seconds) < 0.2e-3


@needs_gpu
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_gpu_after_a_fork_names_spawn():
    networks = adders("cuda")
    forking = multiprocessing.get_context("fork")
    messages = forking.SimpleQueue()

    def child():
        for action in (networks.trial, lambda: adders("cuda")):
            try:
                messages.put(str(action()))
            except (RuntimeError, spikevote.InputError) as error:
                messages.put(str(error))

    forking.Process(target=child).start()
    assert "spawn" in messages.get() and "spawn" in messages.get()


@pytest.mark.parametrize("form", [np.array, pd.DataFrame])
def test_a_table_can_be_an_array_or_a_data_frame(form):
    model = spikevote.Model("""
        population a:
            parameter cells = 2
            table numbers = "absent.csv"
            state u = numbers[i, 0] + numbers[i, 1]
        step 1 ms:
            a:
                u = u
        trial:
            run 1 ms
    """)
    networks = spikevote.Networks(
        {"model": model, "runs": 1, "a.numbers": form([[0, 0.1], [1, 5]])}
    )
    assert networks.copy()["a.u"].tolist() == [[np.float32(0.1), 6]]


UNITS = spikevote.Model("""
    population a:
        parameter cells = 3
        parameter first = 2 Hz
        state rate = first
    synapses links from a to a:
        state w = 0 nS
    step 1 ms
    trial:
        measure spikes = a.rate[0] * 1 s / (a.rate[1] > 0)
""")


def test_a_state_is_read_and_set_in_its_declared_unit():
    networks = spikevote.Networks({"model": UNITS, "runs": 2}, backend="reference")
    assert (networks["a.rate"] == 2).all()
    networks["a.rate"] = 5
    assert networks.trial()["spikes"].tolist() == [5, 5]
    networks["a.rate"] = xr.DataArray(0.25, attrs={"units": "kHz"})
    assert (networks["a.rate"] == 250).all()
    with pytest.raises(spikevote.InputError, match='in "mV"'):
        networks["a.rate"] = xr.DataArray(1, attrs={"units": "mV"})
    with pytest.raises(spikevote.InputError, match="only gives first values"):
        networks["a.first"] = 3


def test_members_are_matched_by_their_names_and_coordinates():
    networks = spikevote.Networks({"model": UNITS, "runs": 2}, backend="reference")
    weights = xr.DataArray(np.arange(9).reshape(3, 3), {"a_cell": range(3), "a_pre_cell": range(3)})
    networks["links.w"] = weights.T.isel(a_cell=[2, 0, 1])
    np.testing.assert_allclose(networks["links.w"][1], weights)
    networks["a.rate"] = xr.DataArray([7, 8, 9], {"neuron": [2, 1, 0]})
    np.testing.assert_allclose(networks["a.rate"][0], [9, 8, 7])
    with pytest.raises(spikevote.InputError, match="fit"):
        networks["a.rate"] = xr.DataArray([7, 8, 9], {"a_cell": [1, 2, 3]})


def test_a_network_that_fails_is_named_and_the_others_go_on():
    networks = spikevote.Networks({"model": UNITS, "runs": 2}, backend="reference")
    networks["a.rate"] = [[1], [0]]
    with pytest.warns(UserWarning, match="1 network failed, first in run 1"):
        np.testing.assert_equal(networks.trial()["spikes"], [1, np.nan])
    assert networks.failed.tolist() == [False, True]


def test_with_invalid_nan_a_false_assertion_fails_only_its_network():
    text = "shared s:\n parameter x = 1\nstep 1 ms\ntrial:\n assert s.x < 2\n measure m = s.x"
    batch = [{"s.x": 1}, {"s.x": 3}], {"model": spikevote.Model(text), "runs": 1}
    with pytest.raises(RuntimeError, match="assertion is false"):
        spikevote.run_batch(*batch, backend="reference")
    with pytest.warns(UserWarning, match="1 network failed"):
        found = spikevote.run_batch(*batch, invalid="nan", backend="reference")
    np.testing.assert_equal(found.final_m.values.ravel(), [1, np.nan])
