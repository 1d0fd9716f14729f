"""record.final, by_block, by_trial and by_step."""

import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from command import (
    NET,
    NET_STUDY,
    PROGRAM,
    TINY,
    assert_same_bits,
    needs_gpu,
    results,
    run,
    spikevote,
    table,
    trials_simulated,
)

BACKENDS = ["reference", "cpu", pytest.param("cuda", marks=needs_gpu)]

# Every value says where and when it was.
CLOCK = """\
shared task:
    state trials = 0
    trial state steps = 0
population a:
    parameter cells = 3
    constant label = 10 * i
    trial state u = 0 mV
population b:
    parameter cells = 40
synapses all from a to b:
    state w = 100 * post.i + pre.i
synapses few from b to b:
    where post.i == pre.i + 1
    state w = pre.i
step 0.1 ms:
    task:
        steps += 1
    a:
        u = (label + task.steps) * 1 mV
    all, few:
        w += 0.25
trial:
    run (4 + trial_number) * dt
    task:
        trials += 1
    measure length = t in us when trial_number != 1
"""
CLOCK_STUDY = """
model = "clock.model"
runs = 2
protocol = { blocks = 2, learning_trials = 2, test_trials = 3 }
"""
EVERYTHING = """
[record]
final = ["links.w", "cells.count"]
by_block = ["links.w", "cells.u"]
by_trial = ["reward", "links.w", "cells.count", "task.reward"]
by_step = ["cells.spike", "cells.u", "links.w"]
step_kind = "learning"
step_trials = [3, -1]
step_runs = []
"""


@pytest.fixture(autouse=True)
def models():
    Path("clock.model").write_text(CLOCK)
    Path("net.model").write_text(NET)


@pytest.mark.parametrize("backend", BACKENDS)
def test_each_value_is_that_of_its_member_and_moment(backend):
    record = """[record]
        final = ["all.w", "few.w", "a.label"]
        by_block = ["task.trials", "task.steps"]
        by_trial = ["length", "a.u", "few.w"]
        by_step = ["a.u", "all.w"]
        step_trials = [0, -1]
    """
    run(CLOCK_STUDY + record, "--backend", backend)
    found = results()
    start = 100 * np.arange(40)[:, None] + np.arange(3)
    assert found.all_w.dims == ("run", "b_cell", "a_cell")
    assert (found.all_w == start + 0.25 * 22).all()
    assert (found.few_pre == np.arange(39)).all() and (found.few_post == found.few_pre + 1).all()
    assert (
        found.few_w_by_trial - found.few_pre
        == xr.DataArray([1, 2.25, 3.75, 5.5], dims="learning_trial")
    ).all()
    assert (found.a_label == [0, 10, 20]).all()
    assert (found.task_trials_by_block == [0, 2, 4]).all()
    np.testing.assert_equal(found.task_steps_by_block[0].values, [np.nan, 5, 7])
    np.testing.assert_allclose(found.length_by_trial[1], [400, np.nan, 600, 700], rtol=1e-6)
    assert (found.length_by_trial.units, found.a_u_by_trial.units) == ("us", "mV")
    assert (found.a_u_by_trial.sel(a_cell=2) == [24, 25, 26, 27]).all()

    steps = found.a_u_by_step.sel(a_cell=1)
    assert steps.dims == ("run", "step_trial", "step") and steps.sel(run=1).isnull().all()
    np.testing.assert_equal(
        steps[0].values, [[11, 12, 13, 14, np.nan, np.nan], [11, 12, 13, 14, 15, 16]]
    )
    assert steps.swap_dims(step="time_ms").sel(run=0, step_trial=-1, time_ms=0.3) == 13
    assert (found.all_w_by_step.sel(run=0, step_trial=-1, step=1) == start + 0.25 * 24).all()
    assert (
        found.swap_dims(block="learning_trials").task_trials_by_block.sel(learning_trials=2)[0] == 2
    )


def test_cells_runs_and_an_interval_can_be_chosen_over_a_sweep_of_sizes():
    record = """
        sweep = { a.cells = [2, 3], trial.dt_ms = [0.1, 1] }
        [record]
        final = "a.label"
        by_step = ["a.u", "all.w"]
        step_kind = "learning"
        step_runs = [1]
        step_cells = [2, 0, 30]
        step_every = 3
    """
    run(CLOCK_STUDY + record)
    found = results().sel(run=1, step_trial=-1, trial_dt_ms=1)
    assert found.step.values.tolist() == [2, 5] and found.time_ms.values.tolist() == [[3, 6]] * 2
    assert found.chosen_a_cell.values.tolist() == [0, 2] and found.b_cell.values.tolist() == [
        0,
        2,
        30,
    ]
    np.testing.assert_equal(found.a_u_by_step.sel(step=5).values, [[6, np.nan], [6, 26]])
    assert (
        found.all_w_by_step.sel(a_cells=3, step=2, b_cell=30, chosen_a_cell=2) == 3002 + 0.25 * 18
    )


@pytest.mark.parametrize("backend", BACKENDS[1:])
def test_recording_changes_no_bit_and_every_back_end_records_the_same(backend):
    run(NET_STUDY, "--backend", backend, out="plain")
    run(NET_STUDY + EVERYTHING, "--backend", backend)
    run(NET_STUDY + EVERYTHING, "--backend", "reference", out="reference")
    assert table() == table(folder="plain")
    assert_same_bits("out", "reference")
    found = results()
    spikes = found.cells_spike_by_step.sel(step_trial=3).sum("step")
    assert spikes.sum() > 0 and (spikes == found.cells_count_by_trial.sel(learning_trial=3)).all()
    np.testing.assert_equal(found.links_w.values, found.links_w_by_step[:, -1, -1].values)
    # A record of synapses keeps them from being masked, so these are too few for a mask anyway.
    flags = "--source", "--team=1", "--set=links.share=0.1"
    code = [
        spikevote("check", "study.toml", *flags, *more).stdout
        for more in ([], ["--set=record.by_trial=reward"])
    ]
    assert "probe_trial(" in code[0] and code[1] == spikevote("check", "net.model", *flags).stdout


@pytest.mark.parametrize("backend", BACKENDS)
def test_the_built_in_model_offers_the_same(backend):
    old = 'record = { weights = "blocks", rewards = true, traces = "final", traced_trials = [5] }\n'
    run(TINY + old, "--backend", backend, out="old")
    new = """[record]
        final = ["feed.w"]
        by_block = ["feed.w"]
        by_trial = ["reward", "error", "feed.w", "action.count", "task.target"]
        by_step = ["action.spike", "action.u"]
    """
    run(TINY + new, "--backend", backend)
    before, found = results("old"), results()
    assert table() == table(folder="old")
    np.testing.assert_equal(found.feed_w_by_block.values, before.weights.values)
    np.testing.assert_equal(found.feed_w.values, found.feed_w_by_trial[:, -1].values)
    np.testing.assert_equal(found.reward_by_trial.values, before.learning_reward.values)
    np.testing.assert_allclose(
        found.reward_by_trial, np.exp(-2 * (found.error_by_trial / np.pi) ** 2), rtol=1e-5
    )
    np.testing.assert_equal(found.action_u_by_step[0].values, before.membrane[0].values)

    run(
        TINY + new + 'step_kind = "learning"\nstep_trials = [9]\nstep_runs = []',
        "--backend",
        backend,
        out="learning",
    )
    learning = results("learning")
    spikes = learning.action_spike_by_step.sum(["step_trial", "step"])
    assert table() == table(folder="learning")
    assert spikes.sum() > 0 and (spikes == learning.action_count_by_trial[:, 9]).all()


@pytest.mark.parametrize("trials", ["[-1]", "[-12]"], ids=["ahead", "already passed"])
def test_a_study_with_records_grows(trials):
    study = NET_STUDY + EVERYTHING.replace("[3, -1]", trials)
    run(study)
    grown = run(study, "--set", "protocol.blocks=3")
    whole = run(study, "--set", "protocol.blocks=3", out="whole")
    assert_same_bits("out", "whole")
    assert (trials_simulated(grown) < trials_simulated(whole)) == (trials == "[-1]")
    assert trials_simulated(run(study)) == 0 and results().sizes["block"] == 3


LONG = """
model = "net.model"
runs = 2
cells.cells = 200
links.share = 0.05
protocol = { blocks = 3, learning_trials = 300, test_trials = 1 }
store.checkpoint_s = 0
record.by_trial = ["cells.u"]
"""


def has_pages(folder):
    try:
        return any(
            b"/cells_u_by_trial/0" in part.read_bytes()
            for part in Path(folder).glob("parts/*.part")
        )
    except FileNotFoundError:  # A checkpoint has just been replaced.
        return False


def test_pages_survive_a_kill_and_a_damaged_one_is_computed_again():
    run(LONG, out="whole")
    command = [PROGRAM, "run", "study.toml", "--out=out", "--no-plots", "--backend=reference"]
    with subprocess.Popen(command) as child:
        while not has_pages("out"):
            assert child.poll() is None
            time.sleep(0.001)
        child.send_signal(signal.SIGKILL)
    assert 0 < trials_simulated(run(LONG)) < 1808
    assert_same_bits("out", "whole")

    part = max(Path("whole/parts").glob("*.part"), key=lambda path: path.stat().st_size)
    with part.open("r+b") as file:
        file.seek(1000)
        file.write(b"damage")
    assert "1 of 2 finished" in spikevote("status", "whole").stdout
    assert trials_simulated(run(LONG, out="whole")) == 904
    assert_same_bits("out", "whole")


def test_a_long_trial_streams_to_disk_and_its_spikes_are_small():
    study = """
        model = "net.model"
        runs = 2
        cells = { cells = 4000, rate = 5 }
        links.share = 0
        protocol = { blocks = 0, test_trials = 1 }
        sweep.task.duration = [50_000]
        record = { by_step = ["cells.spike"] }
    """
    assert "records:  about 25 MB" in run(study, "--dry-run", "--backend=cpu").stdout
    command = [PROGRAM, "run", "study.toml", "--out=out", "--no-plots", "--backend=cpu"]
    with subprocess.Popen(command) as child:
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0 and usage.ru_maxrss < 600_000  # In kB. As floats the spikes take 800 MB.
    assert sum(file.stat().st_size for file in Path("out").rglob("*")) < 40e6
    with xr.open_dataset("out/results.nc") as found:
        spikes = found.cells_spike_by_step[0, 0, 0]
        total = sum(spikes[first : first + 5000].values.sum() for first in range(0, 50_000, 5000))
        assert total / 4000 == pytest.approx(found.reward[0, 0, 0].item(), rel=1e-6)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ('final = ["links.v"]', "The nearest are: links.w,"),
        ('final = ["w"]', "The nearest are: links.w,"),
        ('by_step = ["reward"]', "can be kept only by record.by_trial"),
        ('by_step = ["cells.u"], step_trials = [6]', "the last test has 6 trials"),
        ('by_step = ["cells.u"], step_runs = [3]', "one of the chosen runs"),
        ('by_step = ["cells.u"], step_cells = [12]', "has none of the cells"),
    ],
)
def test_what_cannot_be_kept_is_refused(record, message):
    stderr = run(f"{NET_STUDY}record = {{ {record} }}", status=2).stderr
    assert "study.toml:5" in stderr and message in stderr and not Path("out").exists()


def test_two_records_cannot_share_a_name():
    Path("net.model").write_text(NET + "    measure cells_u = 1\n")
    assert (
        'two things called "cells_u"'
        in run(NET_STUDY + 'record.final = ["cells.u"]', status=2).stderr
    )
