"""Compiled code is kept, and nothing that happens to it does harm."""

import os
import subprocess
from pathlib import Path

import pytest
from command import NET, NET_STUDY, PROGRAM, assert_same_bits, run, spikevote

CPU = "--backend=cpu"


@pytest.fixture(autouse=True)
def counted_compiler(in_an_empty_folder, with_a_cache_of_our_own, monkeypatch):
    Path("net.model").write_text(NET)
    Path("compiler").write_text(f'#!/bin/sh\necho "$1" >>{Path.cwd()}/calls\nexec c++ "$@"\n')
    Path("compiler").chmod(0o755)
    monkeypatch.setenv("CXX", str(Path("compiler").resolve()))
    monkeypatch.setenv("SPIKEVOTE_CACHE", str(Path("cache").resolve()))


def compilations():
    calls = Path("calls").read_text().split()
    Path("calls").write_text("")
    return len(calls) - calls.count("--version")


def test_only_new_sizes_are_compiled_again():
    run(NET_STUDY + "sweep.links.gain = [0, 1]\nsweep.trial.dt_ms = [1, 0.1]", CPU)
    assert compilations() == 4  # The probe, making a network, learning and tests.
    run(NET_STUDY + "links.share = 0.9\nseed = 5", CPU, out="second")
    assert compilations() == 0
    run(NET_STUDY + "sweep.cells.cells = [12, 13]", CPU, out="third")
    assert compilations() == 3


def test_a_damaged_shared_or_unwritable_cache(monkeypatch):
    run(NET_STUDY, CPU, out="sound")
    empty, cut, flipped, _ = sorted(Path("cache/code").iterdir())
    empty.write_bytes(b"")
    cut.write_bytes(cut.read_bytes()[:-100])
    flipped.write_bytes(
        flipped.read_bytes()[:2000] + bytes(500 * [85]) + flipped.read_bytes()[2500:]
    )
    run(NET_STUDY, CPU, out="damaged")
    assert compilations() == 4 + 3
    Path("cache/code").chmod(0o777)
    run(NET_STUDY, CPU, out="shared")
    assert compilations() == 4
    monkeypatch.setenv("SPIKEVOTE_CACHE", "/proc/spikevote")
    run(NET_STUDY, CPU, out="unwritable")
    for folder in ("damaged", "shared", "unwritable"):
        assert_same_bits(folder, "sound")


def test_sixteen_shards_start_at_once_on_a_cold_cache():
    run(NET_STUDY.replace("runs = 3", "runs = 16"), "--backend=reference", out="whole")
    command = [PROGRAM, "run", "study.toml", "--out", "out", "--quiet", CPU, "--shard"]
    shards = [subprocess.Popen([*command, f"{index + 1}/16"]) for index in range(16)]
    assert [shard.wait() for shard in shards] == [0] * 16
    spikevote("merge", "out", "--no-plots")
    assert_same_bits("out", "whole")
    assert len(list(Path("cache/code").iterdir())) == 4


def test_without_a_compiler_the_interpreter_runs_and_says_what_to_install():
    bare = {**os.environ, "PATH": "/nowhere", "CXX": "", "CUDA_VISIBLE_DEVICES": ""}
    message = run(NET_STUDY, env=bare).stderr
    assert "Install g++" in message and "interpreter" in message
    run(NET_STUDY, CPU, out="compiled")
    assert_same_bits("out", "compiled")


@pytest.mark.parametrize(
    ("command", "is_used"),
    [
        ("c++ -Ofast -ffast-math -ffp-contract=fast", True),
        ("./reckless", False),  # Its own flags come last.
        ("c++ -Dspread=missing -Dexp=1", False),
    ],
)
def test_no_compiler_changes_a_result(command, is_used, monkeypatch):
    Path("reckless").write_text('#!/bin/sh\nexec c++ "$@" -ffast-math\n')
    Path("reckless").chmod(0o755)
    run(NET_STUDY, "--backend=reference", out="right")
    monkeypatch.setenv("CXX", command)
    assert ("is not used" not in run(NET_STUDY, CPU).stderr) == is_used
    assert_same_bits("out", "right")


def test_a_misspelt_compiler_is_an_error(monkeypatch):
    monkeypatch.setenv("CXX", "g+++")
    assert 'CXX is "g+++"' in run(NET_STUDY, CPU, status=2).stderr
    assert not Path("out").exists()
