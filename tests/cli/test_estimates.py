"""An estimate is within a factor of three, or is a bound."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from command import NET, NET_STUDY, PROGRAM, run, spikevote

WIRED = """population p:
    parameter cells = {cells}
    state spike = 0
synapses s from p to p:
    parameter lag = 0 ms
    where {where}
    delay lag
step 1 ms:
    p:
        spike = chance(0.001 + 1e-9 * sum(1 for s if pre.spike))
trial:
    run 5 ms
"""
ONE_TRIAL = "model = 'm.model'\nruns = 1\nprotocol = { blocks = 0, test_trials = 1 }\n"


@pytest.mark.parametrize(
    ("where", "count"),
    [
        ("pre.i < 10", 500_000),
        ("pre.i > 0 and chance(0.002)", 5_000_000),
        ("pre.i == post.i", 50_000),
        ("pre.i % 100 == 7 and post.i % 100 == 3", 250_000),
        ("pre.i == 77 and post.i < 5", 5),
    ],
)
def test_synapses_are_counted_wherever_they_lie(where, count):
    Path("m.model").write_text(WIRED.format(cells=50_000, where=where))
    bound, found = re.search(
        r"s: (at most )?about (\d+)", spikevote("check", "m.model").stdout
    ).groups()
    assert count < int(found) if bound else count / 2 < int(found) < 2 * count


def seconds_in(text):
    return [float(number) for number in re.findall(r"([\d.]+) s", text.split("time:")[1])]


def test_time_and_memory_cover_the_wiring_and_the_largest_point():
    Path("m.model").write_text(WIRED.format(cells=30_000, where="chance(0.0001)"))
    printed = run(
        ONE_TRIAL + "sweep.s.lag = [1, 1000]", "--dry-run", "--backend=cpu", "--threads=1"
    ).stdout
    command = [PROGRAM, "run", "study.toml", "--no-plots", "--backend=cpu", "--threads=1"]
    with subprocess.Popen(command) as child:
        usage = os.wait4(child.pid, 0)[2]
    megabytes = float(re.search(r"up to (\d+) MB", printed)[1])
    assert usage.ru_maxrss / 1000 < megabytes < 3 * usage.ru_maxrss / 1000
    # The tests share their cores, so only a low estimate is surely a wrong one.
    assert seconds_in(printed)[-1] > (usage.ru_utime + usage.ru_stime) / 3


def test_only_the_work_left_counts():
    Path("net.model").write_text(NET)
    run(NET_STUDY)
    assert "left:     34 trials of 1 network" in run(NET_STUDY, "--dry-run", "--set=runs=4").stdout
