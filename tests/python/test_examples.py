import subprocess
import sys

import nbclient
import nbformat
from command import ROOT


def test_the_notebook_draws_its_figure():
    notebook = nbformat.read(ROOT / "examples/sweep.ipynb", as_version=4)
    nbclient.execute(notebook)
    assert any("image/png" in output.get("data", {}) for output in notebook.cells[-1].outputs)


def test_the_search_beats_the_defaults_on_a_fresh_seed():
    output = subprocess.check_output(
        [sys.executable, ROOT / "examples/optuna_search.py"], text=True
    )
    defaults, best = (float(line.split()[-1]) for line in output.splitlines()[-2:])
    assert best > defaults
