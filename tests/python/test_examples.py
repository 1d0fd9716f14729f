import subprocess
import sys

import nbclient
import nbformat
import pytest
from command import ROOT


@pytest.mark.parametrize("name", ["sweep", "model", "brian2"])
def test_a_notebook_draws_its_figure(name):
    notebook = nbformat.read(ROOT / f"examples/{name}.ipynb", as_version=4)
    nbclient.execute(notebook)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert any("image/png" in output.get("data", {}) for output in outputs)


def test_the_search_beats_the_defaults_on_a_fresh_seed():
    output = subprocess.check_output(
        [sys.executable, ROOT / "examples/optuna_search.py"], text=True
    )
    defaults, best = (float(line.split()[-1]) for line in output.splitlines()[-2:])
    assert best > defaults
