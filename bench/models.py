"""Time compiled models on this machine, beside their peers, and print the tables.

`speed`, `shapes` and `masks` are network-steps a second while learning, `start` the seconds that a
first trial's command takes, and `scaling` what ten times the work costs. A peer runs if you name a
Python that has it.
"""

import argparse
import csv
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

BENCH = Path(__file__).resolve().parent
GENN_NETWORKS = 1023  # The most that it takes.
SLOW_LEARNER = "valuing.rate=0.02", "steering.first=0.77"  # As in the peers.
Row = Sequence[str | float | None]


@dataclass(frozen=True)
class Workload:
    name: str
    networks: int
    trials: int
    trials_on_cpu: int
    wider: str  # A key that gives about ten times the synapses, and its value for that.
    settings: tuple[str, ...] = ()

    @property
    def model(self) -> Path:
        own = BENCH / f"{self.name}.model"
        return own if own.exists() else BENCH.parent / "experiments/gallery" / own.name


WORKLOADS = (
    Workload("vote", 2048, 64, 4096, "place.cells=4864"),
    Workload("xor", 8192, 5, 1024, "hidden.cells=600"),
    Workload("critic", 1024, 1, 32, "actor.cells=803", ("task.limit=10", *SLOW_LEARNER)),
    Workload("distal", 1024, 10, 512, "cortex.cells=10000"),
)
# Other shapes of network, each with the names that GeNN's and JAX's scripts have for it.
SHAPES = (
    (Workload("goal", 1 << 20, 8, 0, ""), "", "goal"),
    (Workload("jordan", 16384, 4, 0, ""), "", ""),
    (Workload("assembly", 8192, 5, 0, ""), "assembly", "assembly"),
    (Workload("readout", 8192, 10, 0, ""), "readout", "readout"),
    (Workload("single", 8192, 1, 0, ""), "single", "single"),
    (Workload("eprop", 8192, 2, 0, ""), "eprop", "eprop"),
    (Workload("rules", 264, 3, 0, ""), "rules", ""),
    (Workload("rules", 1, 10, 0, ""), "rules", ""),
    (Workload("cuba", 1, 5, 0, ""), "cuba", ""),
    (Workload("cuba", 1, 5, 0, "", ("cortex.cells=40000",)), "cuba40", ""),
)


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@dataclass(frozen=True)
class Load:
    networks: int
    trials: int
    threads: int = 1


@dataclass
class Spikevote:
    program: str
    backend: str

    @property
    def repeats(self) -> int:
        return 3 if self.backend == "cuda" else 15

    def command(self, verb: str, workload: Workload, *settings: str) -> list[str]:
        words = [f"--set={setting}" for setting in (*workload.settings, *settings)]
        return [self.program, verb, str(workload.model), "--backend", self.backend, *words]

    def once(self, workload: Workload, load: Load) -> float:
        sizes = f"runs={load.networks}", f"protocol.learning_trials={load.trials}"
        text = output(*self.command("bench", workload, *sizes), f"--threads={load.threads}")
        return float(next(csv.DictReader(text.splitlines()))["steps_per_second"])

    def rate(self, workload: Workload, load: Load) -> float:
        return statistics.median(self.once(workload, load) for _ in range(self.repeats))

    def ratio(self, workload: Workload, above: Load, below: Load) -> float:
        """Of two rates. They are timed in turn, since a shared machine's speed drifts."""
        return statistics.median(
            self.once(workload, above) / self.once(workload, below) for _ in range(self.repeats)
        )

    def bytes(self, workload: Workload, *settings: str) -> float:
        text = output(*self.command("check", workload, *settings))
        number, unit = text.split("memory:")[1].split()[:2]
        return float(number) * {"kB": 1e3, "MB": 1e6, "GB": 1e9}[unit]


def peer(python: str | None, name: str, *words: str) -> float | None:
    return float(output(python, BENCH / f"peers/in_{name}.py", *words)) if python else None


def genn_rates(python: str | None, cases: list[tuple[str, int]]) -> list[float | None]:
    """All are compiled side by side, and then timed one at a time."""
    if not python:
        return [None] * len(cases)
    script = BENCH / "peers/in_genn.py"
    children = [
        subprocess.Popen(
            [python, script, name, str(min(networks, GENN_NETWORKS)), "--wait"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for name, networks in cases
    ]
    for child in children:
        if "ready\n" not in (child.stdout or ()):
            raise RuntimeError(f"GeNN failed: {child.args!r}")
    return [float(child.communicate("\n")[0]) for child in children]


def beside(label: str, ours: float, *peers: float | None) -> Row:
    best = max(filter(None, peers), default=None)
    return label, ours, *peers, best and ours / best


def gpu_speed(ours: Spikevote, options: argparse.Namespace) -> Iterable[Row]:
    yield "workload, networks", "Spikevote", "GeNN", "JAX", "times the faster"
    cases = [(workload, workload.networks) for workload in WORKLOADS]
    cases += [(workload, 16) for workload in WORKLOADS]
    peers = genn_rates(options.genn, [(workload.name, networks) for workload, networks in cases])
    for (workload, networks), genn in zip(cases, peers, strict=True):
        rate = ours.rate(workload, Load(networks, workload.trials))
        in_jax = workload.name in ("vote", "xor") and networks > 16
        jax = peer(options.jax, "jax", workload.name) if in_jax else None
        yield beside(f"{workload.name}, {networks}", rate, genn, jax)
        if in_jax and workload.name == "vote":
            yield beside(
                "JAX's algebra by hand", rate, None, peer(options.jax, "jax", "vote-algebra")
            )


def shapes(ours: Spikevote, options: argparse.Namespace) -> Iterable[Row]:
    if ours.backend == "cpu":
        yield "workload", "one core", "two cores over one"
        for name, networks, trials in (("goal", 4096, 2000), ("cuba", 1, 20), ("rules", 1, 3)):
            workload = Workload(name, networks, trials, trials, "")
            one, two = (Load(networks, trials, threads) for threads in (1, 2))
            yield f"{name}, {networks}", ours.rate(workload, one), ours.ratio(workload, two, one)
        return
    yield "workload, networks", "Spikevote", "GeNN", "JAX", "times the faster"
    peers = iter(genn_rates(options.genn, [(name, w.networks) for w, name, _ in SHAPES if name]))
    for workload, in_genn, in_jax in SHAPES:
        yield beside(
            ", ".join((workload.name, *workload.settings, str(workload.networks))),
            ours.rate(workload, Load(workload.networks, workload.trials)),
            next(peers) if in_genn else None,
            peer(options.jax, "jax", in_jax) if in_jax else None,
        )


def masks(ours: Spikevote, _: argparse.Namespace) -> Iterable[Row]:
    yield "with `where pre.i != post.i`", "over the dense model's speed"
    for workload in WORKLOADS[:2]:
        text = workload.model.read_text()
        text = re.sub(r"synapses (feed|first) .*\n", r"\g<0>    where pre.i != post.i\n", text)
        load = Load(workload.networks if ours.backend == "cuda" else 1, workload.trials)
        with tempfile.TemporaryDirectory() as folder:
            masked = replace(workload, name=f"{folder}/masked")
            Path(f"{masked.name}.model").write_text(text)
            yield workload.name, ours.rate(masked, load) / ours.rate(workload, load)


def cpu_speed(ours: Spikevote, options: argparse.Namespace) -> Iterable[Row]:
    yield "workload", "one core", "Brian2", "ratio", "two cores over one"
    for workload in WORKLOADS:
        one, two = (Load(8, workload.trials_on_cpu // 8, threads) for threads in (1, 2))
        brian2 = peer(options.brian2, "brian2", workload.name)
        row = beside(workload.name, ours.rate(workload, one), brian2)
        yield *row, ours.ratio(workload, two, one)


def start(ours: Spikevote, _: argparse.Namespace) -> Iterable[Row]:
    yield "workload", "cold cache, s", "warm cache, s"
    one_trial = "runs=16", "protocol.blocks=1", "protocol.learning_trials=1"
    for workload in WORKLOADS:
        command = ours.command("run", workload, *one_trial, "protocol.test_trials=0")
        seconds = []
        with tempfile.TemporaryDirectory() as folder:
            # The driver would otherwise remember what NVRTC has compiled.
            environment = {**os.environ, "SPIKEVOTE_CACHE": folder, "CUDA_CACHE_DISABLE": "1"}
            for out in ("cold", "warm"):
                began = time.perf_counter()
                flags = "--no-plots", "--quiet", f"--out={folder}/{out}"
                subprocess.run([*command, *flags], check=True, env=environment)
                seconds.append(time.perf_counter() - began)
        yield workload.name, *seconds


def scaling(ours: Spikevote, _: argparse.Namespace) -> Iterable[Row]:
    yield "ten times the", "networks: time", "steps: time", "synapses: memory"
    for workload in WORKLOADS:
        networks = workload.networks if ours.backend == "cuda" else 1
        trials = max(workload.trials // 4 if ours.backend == "cuda" else workload.trials, 1)
        base = Load(networks, trials)
        yield (
            workload.name,
            10 * ours.ratio(workload, base, Load(10 * networks, trials)),
            10 * ours.ratio(workload, base, Load(networks, 10 * trials)),
            ours.bytes(workload, workload.wider) / ours.bytes(workload),
        )


def cell(value: str | float | None) -> str:
    if not isinstance(value, float):
        return value if isinstance(value, str) else ""
    prefixes = (1e9, " G"), (1e6, " M"), (1e3, " k")
    scale, prefix = next((pair for pair in prefixes if value >= pair[0]), (1, ""))
    return f"{value / scale:.3g}{prefix}"


def print_table(rows: Iterable[Row]) -> None:
    for k, row in enumerate(rows):
        print("|", " | ".join(map(cell, row)), "|", flush=True)
        if k == 0:
            print("|---" * len(row) + "|")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", action="append", choices=("speed", "shapes", "masks", "start", "scaling")
    )
    parser.add_argument("--program", default="build/spikevote")
    parser.add_argument("--backend", choices=("cuda", "cpu"), default="cuda")
    for name in ("genn", "jax", "brian2"):
        parser.add_argument(f"--{name}", metavar="PYTHON")
    options = parser.parse_args()
    speed = gpu_speed if options.backend == "cuda" else cpu_speed
    tables = {"speed": speed, "shapes": shapes, "masks": masks, "start": start, "scaling": scaling}
    for name in options.only or tables:
        print_table(tables[name](Spikevote(options.program, options.backend), options))


if __name__ == "__main__":
    main()
