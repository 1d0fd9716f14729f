"""A prepared Brian2 network as a model. Its objects become blocks, in the order of its schedule."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import brian2 as b2
import numpy as np
from brian2.groups.group import CodeRunner
from brian2.groups.neurongroup import Resetter, Thresholder
from brian2.synapses.synapses import SummedVariableUpdater, SynapticPathway
from numpy.typing import NDArray

from .._study import Events
from ._clock import Grid
from ._draft import Draft
from ._equations import add_state_update
from ._expressions import Context, Scope, within
from ._links import Links, SynapticScope
from ._monitors import Recorder
from ._pathways import Pathway, add_summed_variable
from ._script import Names, parse_statements, refuse, root_of
from ._variables import Variables

MONITORS = (b2.StateMonitor, b2.EventMonitor, b2.PopulationRateMonitor)


def check_supported(objects: Sequence[Any]) -> None:
    for own in (own for own in objects if own.active):
        if isinstance(own, b2.SpatialNeuron):
            refuse(own, "compartments")
        if type(own).run is not b2.BrianObject.run:
            refuse(own, "a Python callback within a run, such as a network_operation")
        if "gsl" in str(getattr(own, "method_choice", "")).lower():
            refuse(own, "GSL's integrators")


class Translation:
    """`is_run` asks for one run of the device, with its monitors. Otherwise it is for a reader."""

    def __init__(
        self,
        objects: Sequence[Any],
        namespace: Mapping[str, Any],
        times: tuple[float, float],
        is_run: bool,
        most_turns: int = 4,
    ) -> None:
        self._namespace, self._most_turns = namespace, most_turns
        self.runners = [own for own in objects if own.active and isinstance(own, CodeRunner)]
        self.draft = Draft("state" if is_run else "trial state")
        self.grid = Grid(objects, times[0], self.draft, is_run)
        self.steps = self.grid.steps_to(times[1]) - self.grid.first
        written = {variable for runner in self.runners for variable in self._writes(runner)}
        self.variables = Variables(self.draft, self.grid, written, is_run)
        self.context = Context(self.draft, self.grid, self.variables, is_run)
        self.recorder = Recorder(self.context, self.steps)
        self.links: dict[str, Links] = {}
        self._changed: set[Any] = set()

    def add_all(self) -> None:
        for runner in self.runners:
            with self.draft.under(self.grid.tick(runner.clock)):
                if not isinstance(runner, MONITORS):
                    self._add(runner)
                elif self.context.is_run:
                    self._add_monitor(runner)
            self._changed.update(self._writes(runner))

    def _writes(self, runner: Any) -> Iterator[Any]:
        if isinstance(runner, SummedVariableUpdater):
            yield runner.target_var
        elif isinstance(runner, Thresholder):
            if runner.template_kwds["_uses_refractory"]:
                yield from (
                    runner.group.variables[name] for name in ("lastspike", "not_refractory")
                )
        elif not isinstance(runner, MONITORS):
            names = Names(runner.group, self._namespace, runner)
            targets = (names.array(own.target) for own in parse_statements(runner.abstract_code))
            yield from (variable for variable in targets if variable is not None)

    def scope(self, group: Any, runner: Any) -> Scope | None:
        """There is none for a group without members."""
        if len(group) == 0:
            return None
        names = Names(group, self._namespace, runner)
        if isinstance(group, b2.Synapses):
            return SynapticScope(names, self._links(group))
        return Scope(self.context, names, self.variables.home(group).group)

    def _links(self, synapses: Any) -> Links:
        if synapses.name not in self.links:
            for end in (synapses.source, synapses.target):
                if isinstance(end, b2.Synapses):
                    self._links(end)
            others = (own.group for own in self.runners if isinstance(own.group, b2.Synapses))
            has_cells = any(synapses.name in (own.source.name, own.target.name) for own in others)
            delays = {own.name: self._delays(own) for own in synapses._pathways if own.active}
            self.links[synapses.name] = Links(self.context, synapses, delays, has_cells)
        return self.links[synapses.name]

    def _delays(self, pathway: Any) -> NDArray[np.int64]:
        """In steps: one for all synapses, or one for each."""
        ticks = np.floor(pathway._delays.get_value() / pathway.clock.dt_ + 0.5).astype(np.int64)
        if ticks.min() < 0:
            refuse(pathway, "a negative delay")
        ticks = ticks[:1] if ticks.min() == ticks.max() else ticks
        source = root_of(pathway.source)
        trigger = getattr(source, "thresholder", {}).get(pathway.event, source)
        order = [runner.name for runner in self.runners]
        # A pathway that runs before its source's threshold finds the events of the last tick.
        if ticks.any() and trigger.name in order[order.index(pathway.name) :]:
            ticks = ticks + 1
        return np.asarray(ticks * self.grid.period(pathway.clock))

    def _add(self, runner: Any) -> None:
        scope = self.scope(runner.group, runner)
        if isinstance(runner, SummedVariableUpdater):
            if len(runner.target) > 0:
                if isinstance(runner.target, b2.Synapses):
                    self._links(runner.target)
                add_summed_variable(
                    runner, scope if isinstance(scope, SynapticScope) else None, self.context
                )
        elif scope is None:
            return
        elif isinstance(runner, SynapticPathway) and isinstance(scope, SynapticScope):
            Pathway(runner, scope, self._most_turns).add()
        elif isinstance(runner, b2.SpikeGeneratorGroup):
            self._add_generator(runner, scope)
        elif isinstance(runner, Thresholder):
            self._add_threshold(runner, scope)
        elif hasattr(runner, "method_choice"):
            add_state_update(runner, scope)
        elif isinstance(runner, Resetter):
            self._add_statements(runner, scope, self.variables.event(runner.group, runner.event))
        elif runner.template == "stateupdate":
            self._add_statements(runner, scope, within(runner.group))
        else:
            refuse(runner, f"an object of the class {type(runner).__name__}")

    def _add_statements(self, runner: Any, scope: Scope, condition: str) -> None:
        statements = parse_statements(runner.abstract_code)
        targets = [scope.names.array(own.target) for own in statements]
        shared = max(
            (k + 1 for k, own in enumerate(targets) if own is not None and own.scalar), default=0
        )
        if shared:  # Brian2 has those statements first.
            outer = Scope(self.context, scope.names, self.variables.shared(runner.group))
            outer.stored = {own.target for own in statements[:shared]}
            for statement in statements[:shared]:
                outer.assign(statement)
            for name, own in outer.locals.items():
                scope.locals[name] = ast.Name(f"{outer.group.name}.{ast.unparse(own)}")
        if isinstance(scope, SynapticScope):
            return Pathway(runner, scope, self._most_turns).add_regular(statements[shared:])
        for statement in statements[shared:]:
            scope.assign(statement, condition)

    def _add_threshold(self, runner: Any, scope: Scope) -> None:
        event = self.variables.event(runner.group, runner.event)
        test = scope.text(parse_statements(runner.abstract_code)[0].value)
        self.draft.add(scope.group, f"{event} = {test}")
        if runner.template_kwds["_uses_refractory"]:
            for name, value in (("not_refractory", "0"), ("lastspike", "t / dt")):
                place = self.variables.place(scope.names[name])
                self.draft.add(scope.group, f"{place.name} = {value}", event)

    def _add_generator(self, group: Any, scope: Scope) -> None:
        bins, cells, period = (
            np.array(group.variables[name].get_value(), np.int64)
            for name in ("_timebins", "neuron_index", "_period_bins")
        )
        stride, first = self.grid.period(group.clock), self.grid.first
        steps, span = bins * stride, int(period[0]) * stride
        if span:
            starts = np.arange(first // span, (first + self.steps) // span + 1) * span
            steps, cells = np.add.outer(starts, steps).ravel(), np.tile(cells, len(starts))
        due = (steps >= first) & (steps < first + self.steps)
        # One spike after the end keeps the list from being empty.
        times_ms = (np.append(steps[due] - first, self.steps) + 0.5) * self.grid.dt * 1e3
        events = self.draft.events(scope.group, Events(np.append(cells[due], 0), times_ms))
        self.draft.add(scope.group, f"{self.variables.event(group, 'spike')} = {events}[i] > 0")

    def _add_monitor(self, monitor: Any) -> None:
        if isinstance(monitor, b2.PopulationRateMonitor):
            return self.recorder.add_rate_monitor(monitor)
        scope = self.scope(monitor.source, _Watching(monitor))
        if isinstance(monitor, b2.StateMonitor):
            self.recorder.add_state_monitor(monitor, scope, self._changed)
        elif scope is not None:
            self.recorder.add_event_monitor(monitor, scope)


class _Watching:
    """A monitor as the runner of its source's names, without the variables that it fills."""

    def __init__(self, monitor: Any) -> None:
        self.name, self.clock = monitor.name, monitor.clock
