"""The manual is true: its commands run, its studies are valid, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from command import PROGRAM, ROOT, run, spikevote, table

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    """Blocks marked `sh` run here. Those marked `console` install, take long or need a GPU."""
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def follow(page, folder_of_program):
    """Save the files that start with their name, then run the commands and the Python.

    A block marked `text` must be among what they print.
    """
    for text in blocks(page, "toml") + blocks(page, "model"):
        if name := re.match(r"# (\S+\.(toml|model))\n", text):
            Path(name[1]).write_text(text)
    environment = {**os.environ, "PATH": f"{folder_of_program}:{os.environ['PATH']}"}
    printed = ""
    for command, language in ((["sh", "-ec"], "sh"), ([sys.executable, "-c"], "python")):
        script = "".join(blocks(page, language))
        done = subprocess.run([*command, script], env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        printed += done.stdout + done.stderr
    for text in blocks(page, "text"):
        assert text in printed


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.stem != "extending"], ids=lambda page: page.stem
)
def test_a_page_can_be_followed(page):
    spikevote("examples", ".")
    shutil.copytree(ROOT / "examples", "examples")
    follow(page, Path(PROGRAM).parent)
    for study in Path().glob("*.toml"):
        spikevote("run", study, "--dry-run", "--overwrite")


@pytest.mark.parametrize(
    "model",
    [model for page in PAGES for model in blocks(page, "model") if "# is " in model],
    ids=lambda model: model.split()[1],
)
def test_a_measure_is_what_its_comment_says(model):
    Path("x.model").write_text(model)
    run("model = 'x.model'\nruns = 1\nprotocol = { blocks = 0, test_trials = 1 }")
    for name, value in re.findall(r"measure (\w+) =.*# is (\S+)", model):
        assert float(table()[0][f"{name}_mean"]) == pytest.approx(float(value), rel=1e-5)


@pytest.mark.parametrize(
    "model",
    [model for page in PAGES for model in blocks(page, "model") if "broken" not in model],
    ids=lambda model: model.split()[1],
)
def test_a_model_draws_no_warning(model):
    Path("x.model").write_text(model)
    assert spikevote("check", "x.model").stderr == ""


def test_the_walk_through_adds_a_rule(monkeypatch):
    page = ROOT / "docs/extending.md"
    example = (ROOT / "examples/new_rule/covariance.hpp").read_text()
    assert blocks(page, "cpp")[0] in example
    for name in ("cmake", "examples", "kernels", "src"):
        shutil.copytree(ROOT / name, name)
    shutil.copy(ROOT / "CMakeLists.txt", ".")
    shutil.copy("examples/new_rule/covariance.hpp", "src/builtin/rules")
    registry = Path("src/builtin/registry.hpp")
    registry.write_text(re.sub(r"using Rule = .*\n", blocks(page, "cpp")[1], registry.read_text()))
    # With the main build's options, ccache has all the code that doesn't see the rule.
    monkeypatch.setenv("CCACHE_BASEDIR", str(Path.cwd()))
    names = "CMAKE_CXX_COMPILER", "CMAKE_CXX_COMPILER_LAUNCHER", "SPIKEVOTE_WERROR"
    cache = (ROOT / "build/CMakeCache.txt").read_text().splitlines()
    options = [f"-D{line}" for line in cache if line.split(":")[0] in names]
    subprocess.run(
        ["cmake", "-B", "build", "-GNinja", "-DSPIKEVOTE_CUDA=OFF", *options], check=True
    )
    subprocess.run(["cmake", "--build", "build", "--parallel", "2"], check=True)
    follow(page, Path("build").resolve())
    first, *_, last = Path("results/covariance/summary.csv").read_text().splitlines()[1:]
    assert float(last.split(",")[3]) > float(first.split(",")[3]) + 0.1


def test_every_link_leads_to_a_file():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_the_key_reference_is_what_params_prints():
    assert (ROOT / "docs/keys.toml").read_text() == spikevote("params").stdout


@pytest.mark.parametrize(
    "study",
    # A script must first make the files of the words.
    sorted(path for path in ROOT.glob("experiments/**/*.toml") if path.stem != "words"),
    ids=lambda path: path.stem,
)
def test_every_experiment_is_valid(study):
    assert spikevote("run", study, "--dry-run").stderr == ""
