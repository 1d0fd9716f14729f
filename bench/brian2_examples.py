"""Runs the point-neuron scripts of Brian2's examples folder on our device and in Brian2.

    python bench/brian2_examples.py BRIAN2_SOURCE/examples --out examples.csv

Each script gets one core and empty caches, and is timed as a whole process. Brian2 takes its
standalone mode, or its runtime mode if the script can't run in that. The table gives the largest
relative difference between the two in any monitor's spike count or mean, and between the first
spikes in ms.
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
from typing import Any

# It runs a script as the main program, and then saves what its monitors hold.
LAUNCHER = """
def _launch():
    import json, re, sys, brian2, numpy
    device, path, out, backend = sys.argv[1:]
    text, monitors = open(path).read(), []
    def noting(init):
        return lambda own, *given, **named: (init(own, *given, **named), monitors.append(own))[0]
    for kind in (brian2.StateMonitor, brian2.EventMonitor):
        kind.__init__ = noting(kind.__init__)
    named = "set_device..cpp_standalone."
    if device == "spikevote":
        import spikevote.brian2
        brian2.set_device(device, backend=backend)
        text = re.sub(named, f"set_device('spikevote', backend='{backend}'", text)
    elif device == "cpp_standalone" and not re.search(named, text):
        brian2.set_device(device)
    numpy.random.seed(1)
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


def launch(script: Path, device: str, core: int, options: argparse.Namespace) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(script.parent, work := Path(folder, "work"))
        out = Path(folder, "found.json")
        environment = {"MPLBACKEND": "Agg", "SPIKEVOTE_CACHE": folder, "MAKEFLAGS": "-j1"}
        command = [sys.executable, "-c", LAUNCHER, device, script.name, str(out), options.backend]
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


def compare(script: Path, cores: SimpleQueue[int], options: argparse.Namespace) -> dict[str, Any]:
    core = cores.get()
    ours = launch(script, "spikevote", core, options)
    standalone = theirs = {} if "error" in ours else launch(script, "cpp_standalone", core, options)
    if standalone.get("error", "out of time") != "out of time":
        theirs = launch(script, "runtime", core, options)
    cores.put(core)
    row = {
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
    print(
        f"{table.ours_s.count()} of {len(table)} ran. Over {len(ratios)} that ran in standalone mode too,"
    )
    print(
        f"we took {ratios.prod() ** (1 / max(len(ratios), 1)):.2f} of its time in the geometric mean."
    )


if __name__ == "__main__":
    main()
