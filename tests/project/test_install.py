"""`cmake --install`, and another project that builds on it."""

import subprocess
from pathlib import Path

from command import ROOT


def test_another_project_finds_and_uses_the_installation():
    prefix = Path("my préfix").resolve()
    for step in (
        ["cmake", "--install", ROOT / "build", "--prefix", prefix],
        [
            "cmake",
            "-GNinja",
            "-S",
            ROOT / "examples/cmake_project",
            "-B",
            "other",
            f"-DCMAKE_PREFIX_PATH={prefix}",
        ],
        ["cmake", "--build", "other"],
        ["other/population_test"],
        [prefix / "bin/spikevote", "examples", "."],
    ):
        subprocess.run(step, check=True)
    assert Path("params/maze.toml").exists()
    assert (prefix / "include/spikevote/kernels/reduce.cuh").exists()
