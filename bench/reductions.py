"""Print the tables of docs/reductions.md. Needs a GPU, PyTorch, and a build with the benchmarks."""

import argparse
import json
import statistics
import subprocess

import torch

GIBIBYTE = 2**30
LENGTHS = (32, 128, 256, 1000, 4096, 2**20)


def native_rates(program: str) -> dict[str, float]:
    """Billions of bytes, or of divisions, a second: the median for each benchmark."""
    report = subprocess.run(
        [program, "--benchmark_format=json"], check=True, stdout=subprocess.PIPE
    )
    return {
        "/".join(row["run_name"].split("/")[:3]): row["items_per_second"] / 1e9
        for row in json.loads(report.stdout)["benchmarks"]
        if row["aggregate_name"] == "median"
    }


def torch_rate(length: int) -> float:
    """Timed as bench/primitives.cu does: the median of seven runs of ten calls."""
    matrix = torch.rand(GIBIBYTE // 4 // length, length, device="cuda")
    out = matrix.sum(dim=1)
    times_ms = []
    for _ in range(7):
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        torch.sum(matrix, dim=1, out=out)
        start.record()
        for _ in range(10):
            torch.sum(matrix, dim=1, out=out)
        stop.record()
        stop.synchronize()
        times_ms.append(start.elapsed_time(stop) / 10)
    return float(4 * matrix.numel() / statistics.median(times_ms) / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/bench/primitives")
    rates = native_rates(parser.parse_args().program)
    copy = rates["copy/all/memcpy"]
    print(f"{torch.cuda.get_device_name()}: a copy moves {copy:,.0f} GB/s, read and written\n")
    print(
        "| length | `reduce_arrays` | of copy | CUB | Thrust | `torch.sum` | over the best peer |"
    )
    print("|---|---|---|---|---|---|---|")
    for length in LENGTHS:
        ours, *peers = (
            rates[f"sum/{length}/{name}"] for name in ("reduce_arrays", "cub", "thrust")
        )
        peers.append(torch_rate(length))
        cells = " | ".join(f"{rate:,.0f}" for rate in peers)
        print(
            f"| {length:,} | {ours:,.0f} | {ours / copy:.0%} | {cells} | {ours / max(peers):.2f} |"
        )
    print()
    for name, rate in rates.items():
        if not name.startswith(("sum", "copy")):
            print(f"{name}: {rate:,.0f}")


if __name__ == "__main__":
    main()
