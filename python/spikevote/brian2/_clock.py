"""Brian2's clocks on one grid of steps, which counts from the start of a run."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from brian2 import second

from ._draft import Draft
from ._script import refuse
from ._units import quantity


class Grid:
    def __init__(self, objects: Sequence[Any], start: float, draft: Draft, is_run: bool) -> None:
        self._draft = draft
        shortest = min(float(own.clock.dt_) for own in objects)
        parts = 1
        for own in objects:
            ratio = Fraction(own.clock.dt_ / shortest).limit_denominator(100)
            parts = math.lcm(parts, ratio.denominator)
            if parts > 100 or abs(ratio * shortest / own.clock.dt_ - 1) > 1e-9:
                refuse(own, "a dt that has no common step with the other clocks")
        self.dt = shortest / parts
        self.first = self.steps_to(start)
        # A parameter lets the next run use the same compiled code.
        self.start = ""
        if is_run or self.first > 0:
            name = draft.script.fresh("start")
            draft.script.parameters.append(f"parameter {name} = {self.first * self.dt * 1e3!r} ms")
            self.start = f"{draft.script.name}.{name}"

    def steps_to(self, time: float) -> int:
        return math.ceil(time / self.dt - 1e-4)

    def period(self, clock: Any) -> int:
        return round(float(clock.dt_) / self.dt)

    def ticks(self, clock: Any, steps: int) -> range:
        """The steps of this run in which a clock ticks."""
        return range(-self.first % self.period(clock), steps, self.period(clock))

    def time(self) -> str:
        return f"(t + {self.start})" if self.start else "t"

    def step_of(self, clock: Any) -> str:
        return "dt" if self.period(clock) == 1 else quantity(float(clock.dt_), second.dim)

    def tick(self, clock: Any) -> str:
        """The condition for a clock's objects to run, which is empty if they always do."""
        return "" if self.period(clock) == 1 else f"{self.time()} % {self.step_of(clock)} == 0"
