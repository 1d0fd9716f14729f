"""Nothing is lost, nothing is done twice, and no damage gives a wrong result."""

import fcntl
import itertools
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from command import (
    HAS_GPU,
    NET,
    PROGRAM,
    TINY,
    assert_same_bits,
    results,
    run,
    spikevote,
    trials_simulated,
)

RECORDED = (
    TINY + "record = { weights = 'final', rewards = true, trials = 'final', gradient = 'blocks', "
    "traces = 'final' }\n"
)
LONG = f"""
runs = 4
protocol = {{ blocks = 24, learning_trials = {5000 if HAS_GPU else 1000}, test_trials = 200 }}
neuron.cells = 64
input.cells = 64
learning.baseline_trials = 20
record = {{ weights = "final", profiles = "blocks", gradient = "final" }}
store.checkpoint_s = 0
"""


def start(*words):
    command = [PROGRAM, "run", "study.toml", "--out", "out", "--no-plots", *words]
    return subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True)


def parts():
    return set(Path("out/parts").glob("*.part"))


def wait_for_a_new_part(process):
    known = parts()
    while parts() <= known and process.poll() is None:
        time.sleep(0.002)


def trials_stored():
    return int(spikevote("status", "out").stdout.split("trials: ")[1].split()[0])


def test_kills_at_random_moments_change_no_bit():
    unbroken = trials_simulated(run(LONG, out="unbroken"))
    moments = random.Random(2011)
    backends = itertools.cycle(["cuda", "cpu"] if HAS_GPU else ["cpu"])
    stored = 0
    for kill in [signal.SIGKILL, signal.SIGINT, signal.SIGKILL, signal.SIGTERM] * 2:
        process = start("--backend", next(backends))
        wait_for_a_new_part(process)
        time.sleep(moments.uniform(0, 0.02))
        process.send_signal(kill)
        message = process.communicate()[1]
        if kill == signal.SIGKILL:
            assert process.returncode == -kill
        else:
            assert process.returncode == 1 and "the same command goes on" in message
        assert stored < trials_stored() < unbroken
        stored = trials_stored()
    assert trials_simulated(run(LONG)) == unbroken - stored
    assert_same_bits("out", "unbroken")
    assert not list(Path("out").rglob("*draft"))


def test_a_partial_study_can_be_watched_and_drawn_but_not_shared():
    Path("study.toml").write_text(LONG.replace("blocks = 24", "blocks = 5000"))
    process = start()
    try:
        while not parts() or trials_stored() < 8000:
            time.sleep(0.05)
        assert "in use" in spikevote("run", "study.toml", "--out", "out", status=1).stderr
        assert (
            "in use"
            in spikevote("run", "study.toml", "--out", "out", "--overwrite", status=1).stderr
        )
    finally:
        process.terminate()
        process.communicate()
    assert "0 of 4 finished, 4 under way" in spikevote("status", "out").stdout
    assert "only 0 of 4" in spikevote("plot", "out").stderr
    assert Path("out/figures/learning.png").exists()


@pytest.mark.parametrize("backend", ["auto", "reference"])
def test_a_study_grows_by_only_what_is_new(backend):
    def grow(*changes, out="out"):
        return trials_simulated(
            run(RECORDED, "--backend", backend, *(f"--set={c}" for c in changes), out=out)
        )

    assert grow() == 3 * 34
    assert grow() == 0
    assert grow("runs=4") == 34
    assert grow("runs=4", "sweep.seed=[7,1]") == 4 * 34
    assert grow("runs=4", "sweep.seed=[7,1]", "protocol.blocks=3") == 8 * 14
    grow("runs=4", "sweep.seed=[7,1]", "protocol.blocks=3", out="whole")
    assert_same_bits("out", "whole")


def test_more_blocks_without_the_final_state_start_again():
    run(TINY + "store.state_limit_mb = 0")
    assert "must start again" in run(TINY, "--set", "protocol.blocks=3").stderr
    run(TINY, "--set", "protocol.blocks=3", out="whole")
    assert_same_bits("out", "whole")


def test_a_study_starts_from_anothers_weights_by_name_and_replays_no_trial():
    study = (
        TINY + "learning.baseline_trials = 4\nrecord = { weights = 'final', trials = 'blocks' }\n"
    )
    run(study + "sweep.net = [{ name = 'a' }, { name = 'b', lateral.strength = 0 }]", out="first")
    reversed_sweep = "sweep.net = [{ name = 'b', lateral.strength = 0 }, { name = 'a' }]"
    run(study + "start.results = 'first'\n" + reversed_sweep)
    run(study + reversed_sweep, "--set", "protocol.blocks=4", out="whole")
    np.testing.assert_array_equal(results().weights, results("whole").weights)
    assert not np.isin(results().trial_target, results("first").trial_target).any()
    for change, cause in [
        ("runs=4", "only 3 runs"),
        ("neuron.cells=11", "other sizes"),
        ("net=a", "axis of that name"),
    ]:
        text = study + "start.results = 'first'\n" + reversed_sweep
        assert cause in run(text, "--set", change, out="other", status=2).stderr


def test_another_study_is_refused_and_overwrite_spares_the_users_files():
    run(TINY, plots=True)
    mine = [Path("out/notes.txt"), Path("out/figures/mine.png"), Path("out/figures/mine.gp")]
    for path in mine:
        path.write_text("mine")
    before = Path("out/summary.csv").read_bytes()
    assert (
        "learning.rate: 0.005, now 0.1" in run(TINY, "--set", "learning.rate=0.1", status=2).stderr
    )
    assert "numerics.method" in run(TINY, "--backend", "reference", status=2).stderr
    assert Path("out/summary.csv").read_bytes() == before
    run(TINY, "--set", "seed=2", "--overwrite")
    assert Path("out/summary.csv").read_bytes() != before
    assert not Path("out/figures/learning.png").exists()
    assert all(path.read_text() == "mine" for path in mine)
    assert "didn't write" in run(TINY, "--overwrite", out=".", status=2).stderr
    assert Path("study.toml").read_text() == TINY


def test_shards_merge_into_the_same_bits_and_a_merge_names_the_missing():
    study = RECORDED + "sweep.seed = [1, 2, 3]"
    run(study, out="whole")
    for process in [start("--shard", f"{index}/4") for index in (1, 3)]:
        assert process.wait() == 0, process.communicate()
    assert "of 4: 2, 4." in spikevote("merge", "out", status=1).stderr
    with Path("out/parts/2-of-4.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "in use" in run(study, "--shard", "2/4", status=1).stderr
    for index in (2, 4):
        run(study, "--shard", f"{index}/4")
    spikevote("merge", "out", "--no-plots")
    assert_same_bits("out", "whole")


def test_damage_never_crashes_and_never_misleads():
    run(RECORDED, out="sound")
    chance = random.Random(6)
    for _ in range(8):
        run(RECORDED, "--overwrite")  # So that every byte of the parts is in use.
        for path in (*parts(), Path("out/results.nc")):
            data = bytearray(path.read_bytes())
            at = chance.randrange(len(data))
            data[at] ^= 0x55
            path.write_bytes(data[: chance.choice([len(data), at])])
        assert subprocess.run([PROGRAM, "plot", "out"], capture_output=True).returncode in (0, 1)
        assert "damaged" in spikevote("merge", "out", status=1).stderr
        assert "damaged" in run(RECORDED).stderr
        assert_same_bits("out", "sound")
        assert "damaged" not in run(RECORDED).stderr


@pytest.mark.parametrize("limit", [100, 5000, 60_000])
def test_a_write_that_fails_is_a_clear_error_and_loses_nothing(limit):
    def as_if_the_disk_were_full():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    study = RECORDED + "sweep.neuron.cells = [1, 100]"
    assert "can't write out/" in run(study, status=1, preexec_fn=as_if_the_disk_were_full).stderr
    assert not Path("out/results.nc").exists()
    run(study)
    run(study, out="whole")
    assert_same_bits("out", "whole")


def test_a_folder_that_cannot_be_written_is_a_clear_error():
    Path("file").touch()
    assert "can't write to file/out" in run(TINY, out="file/out", status=1).stderr


def test_a_study_too_large_for_one_batch_gives_the_same_results():
    # Each network's traces take a sixth of what a batch may hold, so eight need two batches.
    study = (
        "runs = 8\nprotocol = { blocks = 0, test_trials = 1 }\ninput.cells = 2\n"
        "lateral.strength = 0\nneuron.cells = 1000\ntrial.duration_ms = 10000\n"
    )
    run(study + "record.traces = 'first'")
    run(study, out="one")
    assert Path("out/summary.csv").read_bytes() == Path("one/summary.csv").read_bytes()
    for path in [Path("out/results.nc"), *parts()]:
        path.unlink()


def test_there_is_no_checkpoint_before_the_first_trial_or_after_the_last():
    def with_no_room_for_a_state():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    Path("net.model").write_text(NET)
    study = """
        model = "net.model"
        runs = 1
        cells.cells = 1000
        store = { checkpoint_s = 0, state_limit_mb = 0 }
        protocol = { blocks = 1, learning_trials = 1, test_trials = 0 }
    """
    limited = {"preexec_fn": with_no_room_for_a_state}
    assert trials_simulated(run(study, "--backend=reference", **limited)) == 1
    longer = "--backend=reference", "--set=protocol.blocks=2"
    assert "can't write" in run(study, *longer, out="longer", status=1, **limited).stderr
