"""Time Spikevote and the same model in JAX on this machine, and print the table.

With `--backend cpu` both are held to one core. JAX gets the batch size, unroll factor and
generator that were found to suit it, and its compile time is left out.
"""

import argparse
import csv
import dataclasses
import itertools
import os
import subprocess
import time

import jax
from jax_model import Settings, block, initial_weights, settings_from

WORKLOADS = ("democratic", "lateral", "small", "large", "long", "noise", "overlap", "wide-hat")


def jax_rate(settings: Settings, networks: int, unroll: int, generator: str) -> float:
    """Trials a second, in the protocol's mix: 10 learning blocks to 11 quarter-length tests."""
    trials = 16
    settings = dataclasses.replace(
        settings, protocol_learning_trials=trials, protocol_test_trials=trials
    )
    weights = initial_weights(settings, networks)
    seconds = {}
    for learn in (True, False):
        times = []
        for repeat in range(3):  # The first compiles.
            start = time.perf_counter()
            weights, _ = jax.block_until_ready(
                block(settings, learn, unroll, weights, jax.random.key(repeat, impl=generator))
            )
            times.append(time.perf_counter() - start)
        seconds[learn] = min(times[1:])
    return networks * trials * 12.75 / (10 * seconds[True] + 2.75 * seconds[False])


def jax_choices(settings: Settings, on_gpu: bool, thorough: bool) -> list[tuple[int, int, str]]:
    """Batch sizes, unroll factors and generators to try. Larger networks get smaller batches."""
    size = settings.trial_duration_ms * settings.neuron_cells / (128 * 256) if on_gpu else 1
    generators = "threefry2x32", "rbg"
    if not on_gpu:
        choices = [(*sizes, name) for sizes in ((1, 1), (8, 1), (8, 4)) for name in generators]
    elif thorough:
        choices = list(itertools.product((4096, 16384), (16, 64, 128), generators))
    else:
        choices = [(16384, 128, "rbg")]
    return [(round(networks / size), unroll, name) for networks, unroll, name in choices]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/spikevote")
    parser.add_argument("--backend", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--only", action="append", choices=WORKLOADS)
    parser.add_argument(
        "--thorough", action="store_true", help="try more settings for JAX on the GPU"
    )
    options = parser.parse_args()
    on_gpu = options.backend == "cuda"
    if not on_gpu:
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    jax.config.update("jax_platforms", options.backend)

    names = options.only or (WORKLOADS if on_gpu else WORKLOADS[:2])
    command = [
        options.program,
        "bench",
        "--backend",
        options.backend,
        *(f"--only={name}" for name in names),
    ]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    rows = list(csv.DictReader(output.splitlines()))
    print(f"{rows[0]['hardware']}, JAX {jax.__version__}\n")
    print("| workload | Spikevote | JAX | ratio | JAX's best choice |\n|---|---|---|---|---|")
    for row in rows:
        settings = settings_from(row["settings"].split())
        theirs, choice = max(
            (jax_rate(settings, *choice), choice)
            for choice in jax_choices(settings, on_gpu, options.thorough)
        )
        ours = float(row["trials_per_second"])
        cells = f"{ours:,.0f} | {theirs:,.0f} | {ours / theirs:.1f} | {choice}"
        print(f"| {row['workload']} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
