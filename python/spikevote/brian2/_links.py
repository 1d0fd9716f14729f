"""A Synapses object in the model: its members, their two cells, and when events reach them.

Mostly it becomes a group of synapses. If other synapses end on it, or if several of its pathways
have delays that differ between members, it becomes a population with a cell for each synapse.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from brian2 import second
from numpy.typing import NDArray

from ._draft import Group
from ._expressions import Context, Scope, verbatim
from ._script import Names, refuse, root_of
from ._variables import Home

SIDES = {"_presynaptic_idx": "pre", "_postsynaptic_idx": "post"}


@dataclass(frozen=True)
class DelayLine:
    """Where a pathway's events are on their way."""

    pathway: Any
    cells: Group
    event: str
    synapses: Group
    steps: NDArray[np.int64]  # One for all, or one for each synapse.


class Links:
    def __init__(
        self, context: Context, synapses: Any, delays: dict[str, NDArray[np.int64]], has_cells: bool
    ) -> None:
        self.context, self.synapses, self.delays = context, synapses, delays
        self.owners = {"pre": root_of(synapses.source), "post": root_of(synapses.target)}
        self.ends = {side: context.variables.home(own).group for side, own in self.owners.items()}
        self.cells = {
            side: synapses.variables[f"_synaptic_{side}"].get_value() for side in self.ends
        }
        self.lines: list[DelayLine] = []
        self._helpers: dict[str, str] = {}
        self._relays: dict[str, Group] = {}

        delayed = [
            own for own in synapses._pathways if own.name in delays and delays[own.name].any()
        ]
        varied = [own for own in delayed if delays[own.name].size > 1]
        self._carried = next((own for own in varied + delayed if own.prepost == "pre"), None)
        if has_cells or any(own is not self._carried for own in varied):
            self._carried, self.home = None, context.variables.home(synapses)
        else:
            self.home = context.variables.homes[synapses.name] = self._as_synapses()
        self.group = self.home.group

    def _as_synapses(self) -> Home:
        keys = self.cells["pre"].astype(np.int64) * self.ends["post"].size + self.cells["post"]
        order = slice(None) if np.all(keys[1:] >= keys[:-1]) else np.argsort(keys, kind="stable")
        cells = [own[order] for own in self.cells.values()]
        group = self.context.draft.edges(self.synapses.name, [*self.ends.values()], cells)
        shape = (self.ends["pre"].size, self.ends["post"].size)
        is_busy = self.synapses.summed_updaters or self.synapses.state_updater
        if is_busy and len(keys) > 0.75 * np.prod(shape) and np.diff(keys[order]).all():
            group.matrix = shape
        return Home(self.synapses, group, order)

    def member(self, side: str) -> str:
        """The index of a synapse's cell."""
        if not self.group.has_cells:
            return f"{side}.i"
        return self._once(
            side,
            lambda: self.group.constant(f"{side}_cell", self.group.column(side, self.cells[side])),
        )

    def of_cell(self, side: str, variable: str) -> str:
        """Brian2 delays only the event, so any other variable is read as it is now."""
        if self.group.has_cells or (side == "pre" and self._carried is not None):
            return f"{self.ends[side].name}.{variable}[{self.member(side)}]"
        return f"{side}.{variable}"

    def arrival(self, pathway: Any) -> str:
        """The condition for a pathway's event to reach a synapse in this step."""
        draft, side = self.context.draft, pathway.prepost
        event = self.context.variables.event(self.owners[side], pathway.event)
        cells, steps = self.ends[side], self.delays[pathway.name]
        if pathway is self._carried:
            self._delay(DelayLine(pathway, cells, event, self.group, steps), self.home.order)
            return f"pre.{event}"
        if not steps.any():
            return self.of_cell(side, event)
        if self.group.has_cells:
            receivers, sources = self.group, self.cells[side]
        else:
            receivers, sources = cells, np.arange(cells.size)
        order = np.argsort(sources, kind="stable")
        relay = draft.edges(f"{pathway.name}_delay", [cells, receivers], [sources[order], order])
        relay.rule = None if self.group.has_cells else ["where pre.i == post.i"]
        self._delay(DelayLine(pathway, cells, event, relay, steps), order)
        arrived = draft.state(receivers, f"{pathway.name}_event")
        draft.add(receivers, f"{arrived} = sum(1 for {relay.name} if pre.{event})")
        return arrived if self.group.has_cells else self.of_cell(side, arrived)

    def _delay(self, line: DelayLine, order: NDArray[Any] | slice) -> None:
        if line.steps.max() > 10_000:
            refuse(line.pathway, "a delay of over 10,000 steps")
        group, dt = line.synapses, self.context.grid.dt
        if line.steps.size > 1:
            delay = group.column("delay_ms", line.steps[order] * dt * 1e3) + " * 1 ms"
        else:
            delay = self.context.draft.parameter(
                group, "delay_time", line.steps[0] * dt, second.dim
            )
        group.wiring.append(f"delay {delay}")
        self.lines.append(line)

    def fold(self, side: str, fold: str, term: str, condition: str, dim_zero: str) -> str:
        """For the block of one side: `sum`, `min` or `max` over each cell's synapses."""
        draft = self.context.draft
        if not self.group.has_cells:
            place = ("outgoing " if side == "pre" else "") + self.group.name
            return f"{fold}({term} for {place}{f' if {condition}' if condition else ''})"
        if side not in self._relays:
            ends, cells = (
                [self.group, self.ends[side]],
                [np.arange(self.group.size), self.cells[side]],
            )
            self._relays[side] = draft.edges(f"{self.group.name}_to_{side}", ends, cells)
        value = draft.state(self.group, "term", dim_zero)
        tail = ""
        if condition:
            counts = draft.state(self.group, "counts")
            draft.add(self.group, f"{counts} = {condition}")
            tail = f" if pre.{counts}"
        draft.add(self.group, f"{value} = {term}", counts if condition else "")
        return f"{fold}(pre.{value} for {self._relays[side].name}{tail})"

    def _once(self, key: str, make: Callable[[], str]) -> str:
        if key not in self._helpers:
            self._helpers[key] = make()
        return self._helpers[key]


class SynapticScope(Scope):
    def __init__(self, names: Names, links: Links) -> None:
        super().__init__(links.context, names, links.group)
        self.links = links

    def side_of(self, name: str) -> str | None:
        side = SIDES.get(self.names.index(name))
        is_cells = side and self.names[name].owner.name == self.links.owners[side].name
        return side if is_cells else None

    def read(self, name: str) -> Any:
        variable = self.names[name]
        if getattr(variable, "name", "") in ("_synaptic_pre", "_synaptic_post") and self.is_own(
            name
        ):
            return verbatim(self.links.member(variable.name.removeprefix("_synaptic_")))
        return super().read(name)

    def of_cell(self, name: str, population: Group, variable: str) -> str:
        side = self.side_of(name)
        return (
            self.links.of_cell(side, variable)
            if side
            else super().of_cell(name, population, variable)
        )

    def own_index(self) -> str:
        if self.group.has_cells:
            return "i"
        return self.group.constant(
            "index", self.group.column("index", np.arange(self.group.size)[self.links.home.order])
        )
