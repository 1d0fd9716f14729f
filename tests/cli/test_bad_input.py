"""Bad input exits 2 quickly, with the cause, and writes nothing."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest
from command import HAS_GPU, PROGRAM, TINY, results, run, spikevote


def refusal(text, *words):
    """CPU time stands in for the promised second, since the tests share their cores."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    message = run(text, *words, status=2).stderr
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime < 1
    assert not Path("out").exists()
    return message


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        ("\n\n[learning]\nrte = 1", [], 'study.toml:4: unknown key "learning.rte". Did you mean'),
        ("extends = 'study.toml'", [], 'study.toml:1: "extends" makes a cycle'),
        ("extends = 'nowhere.toml'", [], "study.toml:1: can't read nowhere.toml"),
        ("extends = '/dev/zero'", [], "over the limit"),
        ("extends = '.'", [], "directory"),
        ("sweep.run = [{ name = 'a' }]", [], "can't name an axis"),
        ("runs = 10_000_000\nrecord.weights = 'blocks'", [], "the results would take"),
        ("start.results = 'nowhere'", [], "holds no Spikevote results"),
        ("", ["--set", "neuron.cells=many"], '--set: "neuron.cells" must be an integer'),
        ("", ["--backend", "gpu"], "must be"),
        ("", ["--math", "quick"], "must be"),
        ("", ["--threads", "0"], "--threads"),
        ("", ["--shard", "3/2"], "I from 1 to N"),
        ("", ["--thread", "2"], "--thread"),
        ("", ["other.toml"], "takes one STUDY"),
    ],
)
def test_refusals(text, words, message):
    assert message in refusal(text, *words)


def test_a_sweep_of_1e18_points_is_refused_in_little_memory():
    keys = (
        "seed",
        "learning.rate",
        "learning.baseline",
        "lateral.strength",
        "neuron.rest_mv",
        "neuron.reset_mv",
    )
    study = "[sweep]\n" + "".join(
        f'"{key}" = {{ from = 1, to = 1000, step = 1 }}\n' for key in keys
    )
    assert "1e+18 sweep points" in refusal(study)
    # A child's peak counts the process that forked it, so a small one does the forking.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:]);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    assert (
        int(subprocess.check_output([sys.executable, "-c", measure, PROGRAM, "run", "study.toml"]))
        < 200_000
    )


def test_extends_is_relative_to_its_file_and_has_a_depth_limit():
    Path("presets").mkdir()
    Path("presets/0.toml").write_text(TINY)
    for depth in range(1, 40):
        Path(f"presets/{depth}.toml").write_text(f"extends = '{depth - 1}.toml'\nseed = {depth}")
    assert "deeper than the limit" in refusal("extends = 'presets/39.toml'")
    run("extends = 'presets/5.toml'\nruns = 2")
    assert results().reward.shape == (2, 3)
    assert "seed = 5\n" in Path("out/study.toml").read_text()


@pytest.mark.skipif(
    os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") > 1e11,
    reason="this machine could run it",
)
def test_a_network_too_large_for_memory_is_refused_with_its_size():
    largest = "runs = 1\nneuron.cells = 16384\ninput.cells = 16384\ntrial.duration_ms = 100000\n"
    assert "needs 91.5 GB of memory" in refusal(largest, "--backend", "reference")
    traced = largest + "record.traces = 'blocks'\n"
    assert "need 433 GB of memory" in refusal(traced, "--set", "input.cells=1", "--backend", "cpu")


@pytest.mark.skipif(HAS_GPU, reason="needs a machine without a GPU")
def test_cuda_without_a_gpu_says_why_and_auto_says_what_it_took():
    why = spikevote("devices").stdout.splitlines()[0].split("not available: ")[1]
    assert why in refusal(TINY, "--backend", "cuda")
    assert "on cpu (" in run(TINY).stderr


def test_commands_refuse_what_is_not_theirs():
    for command in ("plot", "status", "merge"):
        assert "holds no Spikevote results" in spikevote(command, ".", status=2).stderr
    assert "unknown command" in spikevote("walk", status=2).stderr
    assert not list(Path().iterdir())
