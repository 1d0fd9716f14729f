"""What the engine is asked to keep of each step, and how that fills Brian2's monitors."""

import ast
import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from brian2 import Clock
from brian2.core.variables import ArrayVariable
from numpy.typing import NDArray

from . import _units
from ._expressions import Context, Scope
from ._script import root_of
from ._variables import counts_steps

Floats = NDArray[np.float32]


class Recorder:
    def __init__(self, context: Context, steps: int) -> None:
        self._context, self._steps = context, steps
        self.every = steps
        self.members: dict[str, NDArray[Any]] = {}  # Those that are wanted, of each variable.
        self.lists: list[str] = []
        self._chunks: dict[tuple[str, str], list[Floats]] = defaultdict(list)
        self._fills: list[Callable[[], None]] = []

    def watched_values(self) -> list[tuple[str, list[int]]]:
        return [(key, members.tolist()) for key, members in self.members.items()]

    def keep(self, values: list[Floats], lists: list[Floats]) -> None:
        for (key, members), rows in zip(self.members.items(), values, strict=True):
            self._chunks["rows", key].append(rows.reshape(-1, len(members)))
        for key, rows in zip(self.lists, lists, strict=True):
            self._chunks["list", key].append(rows)

    def fill_monitors(self) -> None:
        for fill in self._fills:
            fill()

    def listed(
        self, key: str
    ) -> Callable[[Any], tuple[NDArray[np.int64], NDArray[np.int64], Floats]]:
        """Asks for a variable wherever it isn't 0, and will give steps, cells and values."""
        if key not in self.lists:
            self.lists.append(key)

        def at_ticks(clock: Any) -> tuple[NDArray[np.int64], NDArray[np.int64], Floats]:
            rows = np.concatenate([np.empty((0, 3), np.float32), *self._chunks["list", key]])
            ticks = self._context.grid.ticks(clock, self._steps)
            if ticks.step > 1:
                rows = rows[rows[:, 0] % ticks.step == ticks.start]
            return rows[:, 0].astype(np.int64), rows[:, 1].astype(np.int64), rows[:, 2]

        return at_ticks

    def _times(self, clock: Any, steps: NDArray[Any]) -> NDArray[np.float64]:
        grid = self._context.grid
        return np.asarray((steps + grid.first) // grid.period(clock) * float(clock.dt_))

    def _events(self, monitor: Any, event: str) -> Callable[[], tuple[NDArray[Any], NDArray[Any]]]:
        source, variables = monitor.source, self._context.variables
        listed = self.listed(
            f"{variables.home(source).group.name}.{variables.event(source, event)}"
        )
        first = getattr(source, "start", 0)

        def events() -> tuple[NDArray[Any], NDArray[Any]]:
            steps, cells, _ = listed(monitor.clock)
            inside = (cells >= first) & (cells < first + len(source))
            return steps[inside], cells[inside] - first

        return events

    def add_rate_monitor(self, monitor: Any) -> None:
        events, ticks = (
            self._events(monitor, "spike"),
            self._context.grid.ticks(monitor.clock, self._steps),
        )

        def fill() -> None:
            counts = np.bincount(events()[0] // ticks.step, minlength=len(ticks))
            rate = counts / float(monitor.clock.dt_) / len(monitor.source)
            _append(
                monitor,
                len(ticks),
                {"t": self._times(monitor.clock, np.array(ticks)), "rate": rate},
            )

        self._fills.append(fill)

    def add_event_monitor(self, monitor: Any, scope: Scope) -> None:
        events, draft, group = (
            self._events(monitor, monitor.event),
            self._context.draft,
            scope.group,
        )
        event = self._context.variables.event(monitor.source, monitor.event)
        extras = {}
        for name in sorted(monitor.record_variables - {"i", "t"}):
            copy = draft.state(group, f"{name}_at_event", _units.quantity(0, scope.names[name].dim))
            draft.add(group, f"{copy} = {scope.text(ast.Name(name))} if {event} else 0")
            extras[name] = self.listed(f"{group.name}.{copy}")

        def fill() -> None:
            steps, cells = events()
            monitor.variables["count"].get_value()[:] += np.bincount(
                cells, minlength=len(monitor.source)
            ).astype(np.int32)
            columns = {"i": cells, "t": self._times(monitor.clock, steps)}
            wanted = steps * group.size + cells + getattr(monitor.source, "start", 0)
            for name, listed in extras.items():
                own_steps, own_cells, values = listed(monitor.clock)
                _, places, found = np.intersect1d(
                    wanted, own_steps * group.size + own_cells, return_indices=True
                )
                columns[name] = np.zeros(len(steps))
                columns[name][places] = values[found].astype(float) / _units.scale_of(
                    scope.names[name].dim
                )
            _append(monitor, len(steps), {name: columns[name] for name in monitor.record_variables})

        self._fills.append(fill)

    def add_state_monitor(self, monitor: Any, scope: Scope | None, changed: set[Any]) -> None:
        """`changed` has the variables that the step has set so far."""
        ticks = self._context.grid.ticks(monitor.clock, self._steps)
        columns = {}
        if scope is not None and len(monitor.record) > 0 and ticks:
            self.every = math.gcd(self.every, ticks.step, ticks.start)
            for name in monitor.record_variables:
                columns[name] = self._trace(monitor, scope, name, changed, np.array(ticks))

        def fill() -> None:
            values = {name: column() for name, column in columns.items()}
            _append(
                monitor, len(ticks), {"t": self._times(monitor.clock, np.array(ticks)), **values}
            )

        self._fills.append(fill)

    def _trace(
        self, monitor: Any, scope: Scope, name: str, changed: set[Any], ticks: NDArray[Any]
    ) -> Callable[[], NDArray[Any]]:
        variables, variable = self._context.variables, scope.names[name]
        home = variables.home(monitor.source)
        chosen = monitor.record + getattr(monitor.source, "start", 0)
        is_plain = isinstance(variable, ArrayVariable) and not isinstance(variable.owner, Clock)
        first_row = np.array(scope.names.values(name)[monitor.record]) if is_plain else None
        if first_row is not None and variable not in variables.written:
            return lambda: np.broadcast_to(first_row, (len(ticks), len(chosen)))

        # A variable that this step hasn't set yet is as the last step left it, and needs no copy.
        is_direct = (
            is_plain
            and scope.is_own(name)
            and variable not in changed
            and not counts_steps(variable)
            and variable.owner.name == root_of(monitor.source).name
        )
        if is_direct:
            key = variables.place(variable).key
        else:
            copy = self._context.draft.state(
                home.group, f"{name}_recorded", _units.quantity(0, variable.dim)
            )
            self._context.draft.add(home.group, f"{copy} = {scope.text(ast.Name(name))}")
            key = f"{home.group.name}.{copy}"
        if not isinstance(home.order, slice):
            chosen = np.argsort(home.order)[chosen]
        self.members[key] = np.union1d(self.members.get(key, chosen), chosen)

        def column() -> NDArray[Any]:
            rows = np.concatenate(self._chunks["rows", key])[ticks // self.every - is_direct]
            values: NDArray[Any] = rows[:, np.searchsorted(self.members[key], chosen)].astype(float)
            values /= _units.scale_of(variable.dim)
            if is_direct and ticks[0] == 0:
                values[0] = first_row
            return values

        return column


def _append(monitor: Any, count: int, columns: dict[str, NDArray[Any]]) -> None:
    before = int(monitor.variables["N"].get_value()[0])
    monitor.resize(before + count)
    monitor.variables["N"].set_value(before + count)
    for name, values in columns.items():
        monitor.variables[name].get_value()[before:] = values
