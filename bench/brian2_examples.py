"""Runs the point-neuron scripts of Brian2's examples folder on our device and in Brian2.

    python bench/brian2_examples.py BRIAN2_SOURCE/examples --out examples.csv

Each script gets one core and empty caches, and is timed as a whole process. Brian2 takes its
standalone mode, or its runtime mode if the script can't run in that. The table gives the largest
relative difference between the two in any monitor's spike count or mean, and between the first
spikes in ms. Where a script with random numbers differs by over 1%, we run it with more seeds,
and `sds` says how far Brian2's figures are from the mean of ours, at most.
"""

import argparse
import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from statistics import geometric_mean, mean, stdev
from typing import Any

# It runs a script as the main program, and then saves what its monitors hold.
LAUNCHER = """
def _launch():
    import json, re, sys, brian2, numpy
    device, path, out, backend, seed = sys.argv[1:]
    text, monitors = open(path).read(), []
    def noting(init):
        return lambda own, *given, **named: (init(own, *given, **named), monitors.append(own))[0]
    for kind in (brian2.StateMonitor, brian2.EventMonitor):
        kind.__init__ = noting(kind.__init__)
    brian2.prefs.devices.cpp_standalone.extra_make_args_unix = []  # No more jobs than cores.
    named = "set_device..cpp_standalone."
    if device == "spikevote":
        import spikevote.brian2
        brian2.set_device(device, backend=backend)
        text = re.sub(named, f"set_device('spikevote', backend='{backend}'", text)
    elif device == "cpp_standalone" and not re.search(named, text):
        brian2.set_device(device)
    sow = numpy.random.seed
    numpy.random.seed = lambda own=None: sow((own or 0) + int(seed))
    numpy.random.seed()
    sys.argv[:] = [path]
    exec(compile(text, path, "exec"), globals())
    found = {"sums": [], "first": []}
    for own in monitors[:12]:
        if isinstance(own, brian2.StateMonitor):
            records = (own.variables[name].get_value() for name in sorted(own.record_variables))
            found["sums"] += [[float(x.mean()), float(abs(x).mean())] for x in records if x.size]
        else:
            found["sums"].append([int(own.variables["N"].get_value()[0])] * 2)
            found["first"] += list(own.t_[:3]) if own.record else []
    __import__("pathlib").Path(out).write_text(json.dumps(found))
_launch()
"""
RANDOM = r"rand|\bxi\b|xi_|Poisson|\bp ?=|sample\("


def launch(
    script: Path, device: str, core: int, options: argparse.Namespace, seed: int = 0
) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(script.parent, work := Path(folder, "work"))
        out = Path(folder, "found.json")
        environment = {"MPLBACKEND": "Agg"}
        environment |= {"SPIKEVOTE_CACHE": folder} if seed == 0 else {}
        command = [
            sys.executable,
            "-c",
            LAUNCHER,
            device,
            script.name,
            str(out),
            options.backend,
            str(seed),
        ]
        began = time.monotonic()
        with (log := Path(folder, "log")).open("w") as errors:
            process = subprocess.Popen(
                ["taskset", "-c", str(core), *command],
                cwd=work,
                env=os.environ | environment,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                start_new_session=True,
            )
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(options.limit)
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            return {"error": "out of time"}
        if not out.exists():
            return {"error": (log.read_text().strip() or "killed").splitlines()[-1][:100]}
        return {"seconds": time.monotonic() - began, **json.loads(out.read_text())}


def farthest(theirs: list[list[float]], ours_by_seed: list[list[list[float]]]) -> float:
    """In our standard deviations, which count as at least 0.5% of a figure's size."""
    distances: list[float] = []
    for (value, size), *ours in zip(theirs, *ours_by_seed, strict=False):
        values = [own[0] for own in ours]
        distances.append(abs(value - mean(values)) / (max(stdev(values), 0.005 * size) or 1))
    return max(distances)


def compare(script: Path, cores: SimpleQueue[int], options: argparse.Namespace) -> dict[str, Any]:
    core = cores.get()
    ours = launch(script, "spikevote", core, options)
    standalone = theirs = {} if "error" in ours else launch(script, "cpp_standalone", core, options)
    if standalone.get("error", "out of time") != "out of time":
        theirs = launch(script, "runtime", core, options)
    row: dict[str, Any] = {
        "script": script.stem,
        "random": re.search(RANDOM, script.read_text()) is not None,
        "ours_s": ours.get("seconds"),
        "standalone_s": standalone.get("seconds"),
        "error": ours.get("error") or theirs.get("error") and f"Brian2: {theirs['error']}",
    }
    if "sums" in ours and "sums" in theirs:
        pairs = zip(ours["sums"], theirs["sums"], strict=False)
        row["difference"] = max(
            (abs(a[0] - b[0]) / (max(a[1], b[1]) or 1) for a, b in pairs), default=0
        )
        firsts = zip(ours["first"], theirs["first"], strict=False)
        row["first_spikes_ms"] = max((abs(a - b) * 1e3 for a, b in firsts), default=0)
        if row["random"] and row["difference"] > 0.01:
            others = (
                launch(script, "spikevote", core, options, k) for k in range(1, options.seeds)
            )
            row["sds"] = farthest(theirs["sums"], [ours["sums"], *(own["sums"] for own in others)])
    cores.put(core)
    print(json.dumps(row), flush=True)
    return row


def main() -> None:
    import pandas as pd

    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("examples", type=Path)
    parser.add_argument("--out", type=Path, default="examples.csv")
    parser.add_argument("--only", default="", help="a pattern for the scripts' names")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--limit", type=float, default=900, help="seconds for one script")
    options = parser.parse_args()
    scripts = [
        path
        for path in sorted(options.examples.rglob("*.py"))
        if "SpatialNeuron" not in path.read_text()
        and path.stem not in ("params", "plot_utils")
        and re.search(options.only, path.stem)
    ]
    cores: SimpleQueue[int] = SimpleQueue()
    for core in os.sched_getaffinity(0):
        cores.put(core)
    with ThreadPoolExecutor(cores.qsize()) as pool:
        table = pd.DataFrame(pool.map(lambda path: compare(path, cores, options), scripts))
    table.to_csv(options.out, index=False)
    ratios = (table.ours_s / table.standalone_s).dropna()
    print(f"{table.ours_s.count()} of {len(table)} ran, and {len(ratios)} in standalone mode too.")
    print(f"The geometric mean of our time over its time is {geometric_mean(ratios):.2f}.")


if __name__ == "__main__":
    main()
