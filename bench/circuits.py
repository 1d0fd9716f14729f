"""Time large circuits on this machine, and print the tables.

`size` is what ten times the cells cost, `records` what keeping spikes or voltages does, and `edges`
how long a fly's brain takes to start. These time the whole command, with its code compiled before.
`microcircuit` times the steps beside a peer's, if you name a Python that has it.
"""

import argparse
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from models import BENCH, Load, Row, Spikevote, Workload, beside, output, print_table

CUBA = Workload("cuba", 1, 1, 1, "")
MICROCIRCUIT = "../experiments/gallery/microcircuit/microcircuit"
FLY = """
population brain:
    table neurons = "neurons.csv"
    members neurons["id"]
    state v = 0
    state spike = 0
synapses links from brain to brain:
    table edges = "edges.csv"
    connect edges
    constant w = 0.001 * edges["count"]
step 0.1 ms:
    brain:
        v = 0.99 * v + sum(w for links if pre.spike)
        spike = chance(5 Hz * dt)
trial:
    run 1 ms
    measure potential = mean(v for brain)
"""


def cost(ours: Spikevote, workload: Workload, *settings: str, tries: int = 3) -> tuple[float, int]:
    """The least seconds that one test trial's command takes, and its bytes of host memory."""
    one_test = "runs=1", "protocol.blocks=0", "protocol.test_trials=1"
    command = ours.command("run", workload, *one_test, *settings)
    costs = []
    for _ in range(tries):
        with tempfile.TemporaryDirectory() as folder:
            began = time.perf_counter()
            child = subprocess.Popen([*command, "--no-plots", "--quiet", f"--out={folder}/out"])
            _, status, usage = os.wait4(child.pid, 0)
            if status != 0:
                raise RuntimeError(f"it failed: {command}")
            costs.append((time.perf_counter() - began, 1024 * usage.ru_maxrss))
    return min(costs)


def size(ours: Spikevote, _: argparse.Namespace) -> Iterable[Row]:
    yield "cuba's cells, at 80 inputs each", "seconds", "times the time", "times the memory"
    before = None
    for cells in (4000, 40_000, 400_000):
        key = f"cortex.cells={cells}"
        now = cost(ours, CUBA, key)[0], ours.bytes(CUBA, key)
        yield str(cells), now[0], before and now[0] / before[0], before and now[1] / before[1]
        before = now


def records(ours: Spikevote, _: argparse.Namespace) -> Iterable[Row]:
    yield "20 s of cuba, cells", "seconds", "times, with every spike", "times, with 4 voltages"
    kept = (
        ['record.spikes=["cortex"]'],
        ['record.by_step=["cortex.v"]', "record.step_cells=[0,1,2,3]"],
    )
    with tempfile.TemporaryDirectory() as folder:
        longer = Workload(f"{folder}/longer", 1, 1, 1, "")
        Path(f"{longer.name}.model").write_text(
            CUBA.model.read_text().replace("run 1 s", "run 20 s")
        )
        for cells in (4000, 40_000):
            key = f"cortex.cells={cells}"
            plain = cost(ours, longer, key)[0]
            yield str(cells), plain, *(cost(ours, longer, key, *keys)[0] / plain for keys in kept)


def edges(ours: Spikevote, _: argparse.Namespace) -> Iterable[Row]:
    yield "edge list", "seconds, with compiling", "bytes of host memory"
    draw = random.Random(1)
    ids = [str(720575940600000000 + k) for k in draw.sample(range(10**8), 140_000)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "fly.model").write_text(FLY)
        Path(folder, "neurons.csv").write_text("\n".join(["id", *ids]))
        with Path(folder, "edges.csv").open("w") as file:
            file.write("pre,post,count\n")
            for _part in range(150):
                pairs = zip(*(draw.choices(ids, k=100_000) for _ in "ab"), strict=True)
                file.writelines(f"{a},{b},{k % 30 + 1}\n" for k, (a, b) in enumerate(pairs))
        seconds, memory = cost(ours, Workload(f"{folder}/fly", 1, 1, 1, ""), tries=1)
    yield "15 million rows between 140,000 cells", seconds, float(memory)


def microcircuit(ours: Spikevote, options: argparse.Namespace) -> Iterable[Row]:
    on_gpu = ours.backend == "cuda"
    peer, python = ("genn", options.genn) if on_gpu else ("nest", options.nest)
    yield "cells, threads", "steps a second", peer, "ratio", "seconds to start and take 500 ms"
    cells, threads = 77169 if on_gpu else options.cells, options.threads
    workload = Workload(MICROCIRCUIT, 1, 1, 1, "", (f"cortex.cells={cells}",))
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(SPIKEVOTE_CACHE=folder, CUDA_CACHE_DISABLE="1")
        start = cost(ours, workload, "task.duration=0.0001", tries=1)[0]
        rate = ours.once(workload, Load(1, 10 if on_gpu else 1, threads))
    script = BENCH / "peers/microcircuit.py", peer, f"--cells={cells}", f"--threads={threads}"
    theirs = float(output(python, *script).splitlines()[-1].split()[0]) if python else None
    yield *beside(f"{cells}, {threads}", rate, theirs), start


def main() -> None:
    tables = {table.__name__: table for table in (size, records, edges, microcircuit)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=tables)
    parser.add_argument("--program", default="build/spikevote")
    parser.add_argument("--backend", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--cells", type=int, default=20_000, help="of the microcircuit on a CPU")
    parser.add_argument("--threads", type=int, default=2, help="likewise")
    for name in ("genn", "nest"):
        parser.add_argument(f"--{name}", metavar="PYTHON")
    options = parser.parse_args()
    for name in options.only or tables:
        print_table(tables[name](Spikevote(options.program, options.backend), options))


if __name__ == "__main__":
    main()
