"""Machines with tight limits, old drivers and odd file systems."""

import errno
import fcntl
import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest
from command import PROGRAM, ROOT, TINY, assert_same_bits, library_from, run, spikevote

CPU = "--backend", "cpu"
SHORT = "protocol = { blocks = 1, learning_trials = 1, test_trials = 1 }\n"
LARGE = {
    "built-in": "runs = 8\nneuron.cells = 4096\ninput.cells = 4096\ntrial.duration_ms = 4",
    "model": f"model = '{ROOT}/experiments/gallery/vote.model'\nruns = 8\n"
    "place.cells = 16000\ntask.duration = 4",
}


def limited(kind, size):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (size, size))}


@pytest.mark.parametrize("kind", [resource.RLIMIT_AS, resource.RLIMIT_DATA], ids=["v", "d"])
@pytest.mark.parametrize("study", LARGE.values(), ids=LARGE)
def test_under_ulimit_a_study_runs_in_smaller_batches(study, kind):
    run(SHORT + study, *CPU, out="free")
    run(SHORT + study, *CPU, **limited(kind, 500_000_000))
    assert_same_bits("out", "free")


def test_a_network_over_the_ulimit_is_refused_with_its_size():
    huge = "neuron.cells = 16384\ninput.cells = 16384"
    result = run(huge, *CPU, status=2, **limited(resource.RLIMIT_AS, 500_000_000))
    assert "GB of memory" in result.stderr


def test_threads_follow_the_cpus_that_slurm_granted():
    assert "1 thread)" in run(TINY, *CPU, env={**os.environ, "SLURM_CPUS_PER_TASK": "1"}).stderr


@pytest.mark.parametrize("cause", [errno.ENOSYS, errno.ENOLCK, 524])
def test_a_file_system_without_flock_gets_a_warning_and_the_same_results(cause):
    run(TINY, out="locked")
    unlocked = {**os.environ, "LD_PRELOAD": str(library_from("no_flock.c", "no_flock.so"))}
    unlocked["FLOCK_ERRNO"] = str(cause)
    assert "has no flock" in run(TINY, plots=True, env=unlocked).stderr
    spikevote("merge", "out", env=unlocked)
    assert_same_bits("out", "locked")
    reading = "import spikevote; spikevote.load('out').reward.load()"
    subprocess.run([sys.executable, "-c", reading], env=unlocked, check=True)


def test_a_wait_for_a_lock_is_announced():
    run(TINY)
    with Path("out/parts/outputs.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        merge = subprocess.Popen([PROGRAM, "merge", "out", "--no-plots"], stderr=subprocess.PIPE)
        assert b"waiting for another Spikevote process" in merge.stderr.readline()
    assert merge.wait() == 0


@pytest.mark.skipif("this build has no CUDA" in spikevote("devices").stdout, reason="no CUDA")
def test_an_old_driver_is_named_and_the_cpu_runs():
    library_from("old_driver.c", "libcuda.so.1")
    paths = f"{Path.cwd()}:{os.environ.get('LD_LIBRARY_PATH', '')}"
    old = {**os.environ, "LD_LIBRARY_PATH": paths}
    printed = run(TINY, env=old).stderr
    assert "driver is for CUDA 11.4" in printed and "on cpu" in printed
    assert "Update the driver" in run(TINY, "--backend", "cuda", status=2, env=old).stderr
