"""Spikevote deletes only what it wrote, and only once that has been replaced."""

import itertools
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from command import (
    PROGRAM,
    ROOT,
    TINY,
    assert_same_bits,
    library_from,
    results,
    run,
    spikevote,
    trials_simulated,
)

PETS = "label,a,b\ncat,300,0\ndog,0,300\n"
TABLE = TINY.replace("input.cells = 12", "task.kind = 'table'")
FINAL = TINY + "record = { weights = 'final', trials = 'final', rewards = true }\n"


def contents(*names):
    return [Path("out", name).read_bytes() for name in names]


def outputs():
    return contents("results.nc", "summary.csv", "report.html", "figures/learning.png")


def stop_a_typo(*words):
    command = [PROGRAM, "run", "study.toml", "--out", "out", "--set=store.checkpoint_s=0", *words]
    known = set(Path("out/parts").glob("*.part"))
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    while set(Path("out/parts").glob("*.part")) <= known:
        assert process.poll() is None, process.communicate()
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    assert "the same command goes on" in process.communicate()[1]


def test_a_users_files_survive_in_the_places_that_spikevote_uses():
    mine = {
        "inputs/stimuli.csv": PETS,
        "parts/wheel.part": "mine",
        "figures/learning.png": "mine",
        "report.html": "mine",
    }
    for name, text in mine.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    Path("mine.toml").write_text(TABLE + "table.file = 'inputs/stimuli.csv'")
    assert "uses figures/learning-2" in spikevote("run", "mine.toml", "--out", ".").stderr
    mine["figures/fig2.gp"] = Path("figures/learning-2.gp").read_text()
    shutil.copy("figures/learning-2.gp", "figures/fig2.gp")
    spikevote("run", "mine.toml", "--out", ".", "--overwrite", "--set", "seed=2")
    Path("mine.toml").write_text(TINY)
    spikevote("run", "mine.toml", "--out", ".", "--overwrite")
    assert {name: Path(name).read_text() for name in mine} == mine
    assert [path.name for path in Path("inputs").rglob("*.csv")] == ["stimuli.csv"]
    assert not Path("figures/confusion.png").exists()


def test_a_users_table_is_never_replaced():
    Path("out").mkdir()
    Path("out/runs.csv").write_text("mine")
    assert "runs.csv that Spikevote didn't write" in run(TINY, "--overwrite", status=2).stderr
    Path("out/runs.csv").unlink()
    run(TINY)
    Path("out/runs.csv").write_text("edited")
    assert "kept as runs-changed.csv" in run(TINY).stderr
    assert contents("runs-changed.csv") == [b"edited"]


def test_the_outputs_of_format_1_count_as_spikevotes_own_but_copies_do_not():
    shutil.copytree(ROOT / "tests/data/format-1", "out")
    spikevote("run", "out/study.toml", "--out", "out")
    Path("out/parts/written.txt").unlink()
    shutil.copy("out/figures/learning.gp", "out/figures/fig2.gp")
    assert "warning" not in run(TINY, "--overwrite").stderr
    assert [path.name for path in Path("out/figures").iterdir()] == ["fig2.gp"]


@pytest.mark.parametrize(
    "typo",
    [
        ["--set=runs=200000"],
        ["--set=protocol.blocks=200000"],
        ["--set=runs=200000", "--overwrite"],
    ],
)
def test_a_stopped_typo_leaves_the_outputs_and_the_study_can_be_had_again(typo):
    run(FINAL, plots=True)
    before = outputs()
    stop_a_typo(*typo)
    assert outputs() == before
    assert "an earlier study's" in spikevote("status", "out").stdout
    assert trials_simulated(run(FINAL, plots=True)) == 0
    assert outputs() == before
    run(FINAL, "--set=protocol.blocks=3", "--set=runs=4")
    run(FINAL, "--set=protocol.blocks=3", "--set=runs=4", out="whole")
    assert_same_bits("out", "whole")
    assert trials_simulated(run(FINAL, plots=True)) == 0
    assert outputs() == before


def test_an_overwrite_that_was_stopped_goes_on_with_the_same_command():
    study = TINY.replace("blocks = 2", "blocks = 300").replace("trials = 8", "trials = 500")
    run(TINY)
    whole = trials_simulated(run(study, out="whole"))
    stop_a_typo("--overwrite")
    assert 0 < trials_simulated(run(study, "--overwrite")) < whole
    assert_same_bits("out", "whole")
    assert not Path("out/parts/replaced").exists()


def test_a_rejected_submission_leaves_the_outputs():
    run(TINY, plots=True)
    before = outputs()
    submit = ["submit", "study.toml", "--out", "out", "--shards", "2", "--set=runs=50"]
    spikevote(*submit, status=1, env={**os.environ, "PATH": ""})
    assert outputs() == before
    assert trials_simulated(run(TINY)) == 0


def test_a_study_keeps_what_it_started_from():
    source = TINY + "sweep.net = [{ name = 'a' }, { name = 'b', lateral.strength = 0 }]\n"
    study = source + "start.results = 'first'"
    run(source, out="first")
    run(study)
    run(study, "--set=protocol.blocks=3", out="whole")
    run(source, "--set=protocol.blocks=3", out="first")
    assert "keeps its start at block 2" in run(study, "--set=protocol.blocks=3").stderr
    assert_same_bits("out", "whole")
    shutil.rmtree("first")
    spikevote("run", "out/study.toml", "--out", "again", "--no-plots")
    assert_same_bits("again", "whole")


def test_no_failed_write_of_results_nc_goes_unnoticed():
    library = library_from("faulty_disk.c", "faulty_disk.so")
    run(TINY + "sweep.seed = [1, 2]")
    before = contents("results.nc")
    for write in itertools.count(1):
        faulty = {**os.environ, "LD_PRELOAD": str(library), "FAILING_WRITE": str(write)}
        result = subprocess.run(
            [PROGRAM, "merge", "out", "--no-plots"], env=faulty, capture_output=True, text=True
        )
        assert contents("results.nc") == before
        if "[disk full]" not in result.stderr:
            break
        assert result.returncode == 1 and "No space left" in result.stderr
    assert write > 5


def test_a_stored_study_of_any_size_reads_back():
    conditions = ", ".join(f"{{ name = '{k:0190}' }}" for k in range(3000))
    Path("base.toml").write_text(f"sweep.a = [{conditions}]")
    other = conditions.replace("name", "seed = 2, name")
    Path("study.toml").write_text(
        f"extends = 'base.toml'\nruns = 1\nsweep.a = [{other}]\nplot.title = '{'x' * 300_000}'"
    )
    long_name = f"--set=plot.measures={['reward'] * 9000}"
    spikevote("run", "study.toml", "--out", "out", "--shard", "1/3000", long_name)
    assert Path("out/study.toml").stat().st_size > 1e6
    assert "of 3000 finished" in spikevote("status", "out").stdout


def test_sigterm_ends_the_drawing_too():
    Path("gnuplot").write_text("#!/bin/sh\nkill -TERM $PPID\n")
    Path("gnuplot").chmod(0o755)
    environment = {**os.environ, "PATH": str(Path.cwd())}
    run(TINY, plots=True, status=-signal.SIGTERM, env=environment)
    assert results().reward.notnull().all()
