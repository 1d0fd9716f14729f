from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

version: str
results_format: int

class InputError(ValueError):
    """Bad input. The message names the cause, as the command's does."""

class Hardware:
    def __init__(self, backend: str, math: str, threads: int, devices: Sequence[int]) -> None: ...

class Source:
    def __init__(
        self, path: Path | None, text: str, overrides: Sequence[str], files: Mapping[str, bytes]
    ) -> None: ...
    def simulate(self, shown: Sequence[str], trials: int, /) -> None: ...
    def resolved(self) -> str: ...
    def check_comparable(self, by: str, runs: int, each: Sequence[str] | None) -> None: ...

class Results:
    track_bytes: float
    def dataset(
        self,
    ) -> tuple[
        list[tuple[str, str | int]],  # attributes
        list[tuple[str, str, str, list[Any] | None]],  # dimensions: name, unit, meaning, coordinate
        list[tuple[str, str, str, list[int], NDArray[Any]]],  # variables: ..., dimensions, values
    ]: ...
    def restated(self, overrides: Sequence[str]) -> Results: ...
    def render(self, folder: Path) -> list[tuple[str, str]]: ...
    def compare(
        self,
        folder: Path | None,
        hardware: Hardware,
        by: str,
        runs: int,
        each: Sequence[str] | None,
        progress: Callable[[float, float, str], None],
        warn: Callable[[str], None],
    ) -> tuple[str, str]: ...

class Networks:
    backend: str
    coords: dict[str, list[Any]]
    learning_trials: int
    warnings: list[str]
    @staticmethod
    def make(source: Source, hardware: Hardware) -> Networks: ...
    @staticmethod
    def restored(saved: bytes, hardware: Hardware) -> Networks: ...
    @staticmethod
    def watched(
        source: Source,
        hardware: Hardware,
        values: Sequence[tuple[str, Sequence[int]]],
        every: int,
        spikes: Sequence[str],
        watch: Callable[[int, list[NDArray[np.float32]], list[NDArray[np.float32]]], None],
    ) -> Networks: ...
    def set_past(self, name: str, synapses: str, rows: NDArray[np.float32]) -> None: ...
    def save(self) -> bytes: ...
    def get(self, name: str) -> NDArray[np.float32]: ...
    def set(self, name: str, values: NDArray[np.float64]) -> None: ...
    def member_dimensions(self, name: str) -> list[str]: ...
    def scale_from(self, name: str, unit: str) -> float: ...
    def failures(self) -> list[str]: ...
    def take_warnings(self) -> list[str]: ...
    def trial(self, count: int, learning: bool) -> dict[str, NDArray[np.float32]]: ...

def devices() -> str:
    """The hardware that Spikevote can use, as `spikevote devices` prints it."""

def open_results(folder: Path, overrides: Sequence[str]) -> Results: ...
def run(
    source: Source,
    hardware: Hardware,
    *,
    out: Path | None,
    overwrite: bool,
    plots: bool,
    fail_alone: bool,
    weights: Callable[[dict[str, list[Any]]], NDArray[np.float32]] | None,
    progress: Callable[[float, float, str], None],
    warn: Callable[[str], None],
) -> Results: ...
