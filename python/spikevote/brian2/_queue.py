"""A pathway's events that are still on their way when a run ends."""

import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._clock import Grid
from ._links import DelayLine
from ._script import refuse


class Queue:
    """It stands in for Brian2's spike queue, so `store` and `restore` cover it."""

    def __init__(self) -> None:
        self._restore_from_full_state(None)

    def _full_state(self) -> tuple[Any, ...]:
        return self.times, self._cells, self._delays

    def _restore_from_full_state(self, state: tuple[Any, ...] | None) -> None:
        self.times, self._cells, self._delays = state or (np.empty(0), np.empty(0, int), 0)

    def past(self, line: DelayLine, grid: Grid) -> NDArray[np.float32]:
        """A row of events for each of the last steps, the oldest first."""
        rows = np.zeros((line.steps.max(), line.cells.size), np.float32)
        if len(self.times) > 0 and self._delays != _digest(line, grid):
            refuse(line.pathway, "changing delays or synapses while spikes are on their way")
        stride = grid.period(line.pathway.clock)
        steps = np.round(self.times / grid.dt / stride).astype(int) * stride - grid.first
        is_due = (steps >= -len(rows)) & (steps < 0)
        rows[steps[is_due], self._cells[is_due]] = 1
        return rows

    def add(
        self, line: DelayLine, grid: Grid, steps: NDArray[Any], cells: NDArray[Any], end: int
    ) -> None:
        times = np.append(self.times, (steps + grid.first) * grid.dt)
        is_due = times / grid.dt + line.steps.max() > grid.first + end - 0.5
        self.times, self._cells = times[is_due], np.append(self._cells, cells)[is_due]
        self._delays = _digest(line, grid)


def _digest(line: DelayLine, grid: Grid) -> int:
    nanoseconds = np.round(line.steps * grid.dt * 1e9)
    return zlib.crc32(np.append(nanoseconds, len(line.pathway.synapses)).tobytes())
