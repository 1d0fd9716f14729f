"""The device. Between runs all state is in NumPy arrays, where Brian2 wires and sets it."""

import gc
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import brian2 as b2
import numpy as np
from brian2.codegen.runtime.numpy_rt import NumpyCodeObject
from brian2.core.namespace import get_local_namespace
from brian2.core.network import TextReport
from brian2.core.variables import VariableView
from brian2.devices.device import RuntimeDevice

from .. import _core
from .._study import source_of
from ._queue import Queue
from ._recipes import Recipes
from ._script import refuse
from ._translation import Translation, check_supported

# The templates of the code that runs in each step.
# fmt: off
STEP_TEMPLATES = {
    "ratemonitor", "reset", "spikegenerator", "spikemonitor", "statemonitor", "stateupdate",
    "summed_variable", "synapses", "synapses_push_spikes", "threshold",
}
# fmt: on
LONGEST_TRIAL = 1 << 23  # steps
MOST_TURNS = (4, 16, 64)


class _Untranslated:
    """In place of a code object, since the step's code is translated as a whole."""

    def __init__(self, compile_in_numpy: Callable[[], Any]) -> None:
        self._compile = compile_in_numpy

    def __call__(self) -> None:
        """A script can call it between runs, as `record_single_timestep` does."""
        self._compile()()

    def before_run(self) -> None:
        pass

    def after_run(self) -> None:
        pass


def prepare(network: Any, namespace: Mapping[str, Any], end: Any) -> list[Any]:
    """Has Brian2 check the network and derive its code. Returns its objects in their order."""
    objects = network.sorted_objects
    check_supported(objects)
    network._clocks = {own.clock for own in objects}
    for clock in network._clocks:
        clock.set_interval(network.t, end)
    for synapses in objects:
        if (
            isinstance(synapses, b2.Synapses)
            and synapses.active
            and synapses._pathways
            and not synapses._connect_called
        ):
            raise TypeError(
                f"'{synapses.name}' has no synapses, since its connect was never called"
            )
    network.before_run(namespace)
    return list(objects)


class SpikevoteDevice(RuntimeDevice):  # type: ignore[misc]
    """`set_device` passes it `backend`, `threads` and `devices`, as `spikevote.run` takes them."""

    def __init__(self) -> None:
        super().__init__()
        self.recipes = Recipes()

    def code_object_class(self, codeobj_class: Any = None, fallback_pref: str = "") -> Any:
        return NumpyCodeObject

    def code_object(self, **arguments: Any) -> Any:
        in_numpy = partial(super().code_object, **arguments)
        is_of_a_step = arguments["template_name"] in STEP_TEMPLATES
        return _Untranslated(in_numpy) if is_of_a_step else in_numpy()

    def spike_queue(self, source_start: int, source_end: int) -> Queue:
        return Queue()

    def synapses_connect(
        self,
        synapses: Any,
        condition: Any = None,
        i: Any = None,
        j: Any = None,
        p: Any = 1.0,
        n: Any = 1,
        skip_if_invalid: bool = False,
        namespace: Mapping[str, Any] | None = None,
        level: int = 0,
    ) -> None:
        namespace = get_local_namespace(level=level + 2) if namespace is None else namespace
        is_plain = (
            not synapses._connect_called and i is None and j is None and np.ndim(n) == 0 and n == 1
        )
        b2.Synapses.connect.original_function(
            synapses, condition, i, j, p, n, skip_if_invalid, namespace
        )
        self.recipes.note_wiring(synapses, (condition, p) if is_plain else None, namespace)

    def variableview_set_with_expression_conditional(
        self,
        view: Any,
        cond: str,
        code: str,
        run_namespace: Mapping[str, Any],
        check_units: bool = True,
    ) -> None:
        VariableView.set_with_expression_conditional.original_function(
            view, cond, code, run_namespace, check_units
        )
        if cond == "True":
            self.recipes.note_values(view, code, run_namespace)

    def run(self, *arguments: Any, **options: Any) -> None:
        raise NotImplementedError("Spikevote has no device.run(): use store(), restore() and run()")

    def insert_code(self, slot: str, code: str) -> None:
        raise NotImplementedError(f"Spikevote can't translate C++ code, inserted at '{slot}'")

    def network_run(
        self,
        network: Any,
        duration: Any,
        report: Any = None,
        report_period: Any = 10 * b2.second,
        namespace: Mapping[str, Any] | None = None,
        profile: bool | None = None,
        level: int = 0,
    ) -> None:
        if not b2.have_same_dimensions(duration, b2.second):
            raise b2.DimensionMismatchError(
                "a run's duration must be a time", b2.get_dimensions(duration)
            )
        if duration < 0:
            raise ValueError(f"a run's duration can't be negative, as {duration} is")
        gc.collect()  # As in Brian2, deleted objects must be gone.
        namespace = get_local_namespace(level=level + 2) if namespace is None else namespace
        start, end = network.t_, network.t_ + float(duration)
        objects = prepare(network, namespace, end * b2.second)
        if not objects:
            return
        progress = _Progress(report, float(report_period), start, end)
        progress.tell(start)
        longest = LONGEST_TRIAL * min(float(own.clock.dt_) for own in objects)
        while network.t_ < end:
            until = min(network.t_ + longest, end)
            self._simulate(objects, namespace, (network.t_, until), progress)
            network.t_ = until
            for clock in network._clocks:
                clock._set_t_update_dt(target_t=network.t)
        progress.tell(end)
        self._last_run_time, self._last_run_completed_fraction = progress.elapsed(), 1.0
        is_profiled = self.build_options.get("profile") if profile is None else profile
        network._profiling_info = (
            [("spikevote", progress.elapsed() * b2.second)] if is_profiled else None
        )
        for own in objects:
            if isinstance(own, b2.Group):
                own._check_for_invalid_states()
        network.after_run()

    def _simulate(
        self,
        objects: Sequence[Any],
        namespace: Mapping[str, Any],
        times: tuple[float, float],
        progress: "_Progress",
    ) -> None:
        seed = int(np.random.randint(1 << 31))
        for most_turns in MOST_TURNS:
            translation = Translation(objects, namespace, times, True, most_turns)
            translation.add_all()
            try:
                return (
                    self._run_once(translation, seed, progress) if translation.steps > 0 else None
                )
            except RuntimeError as error:
                if not translation.context.crowded or "assert" not in str(error):
                    raise
        refuse(
            translation.context.crowded[0],
            f"over {MOST_TURNS[-1]} events at once whose order matters to their cell",
        )

    def _run_once(self, translation: Translation, seed: int, progress: "_Progress") -> None:
        grid, recorder, variables = translation.grid, translation.recorder, translation.variables
        lines = [line for links in translation.links.values() for line in links.lines]
        sent = [recorder.listed(f"{line.cells.name}.{line.event}") for line in lines]
        for pathway in translation.runners:
            if len(getattr(getattr(pathway, "queue", None), "times", ())) > 0 and not any(
                line.pathway is pathway for line in lines
            ):
                refuse(pathway, "changing delays or synapses while spikes are on their way")

        def watch(steps: int, values: list[Any], lists: list[Any]) -> None:
            recorder.keep(values, lists)
            progress.update((grid.first + steps) * grid.dt)

        model = translation.draft.model(f"{grid.dt * 1e3:.12g} ms", f"{translation.steps} * dt")
        options = self.build_options
        networks = _core.Networks.watched(
            source_of({"model": model, "runs": 1, "seed": seed}, None),
            _core.Hardware(
                options.get("backend", "auto"),
                "",
                options.get("threads", 0),
                options.get("devices", ()),
            ),
            recorder.watched_values(),
            recorder.every,
            recorder.lists,
            watch,
        )
        states = [place for place in variables.places.values() if place.is_state]
        for place in states:
            networks.set(place.key, variables.held(place))
        for line in lines:
            past = line.pathway.queue.past(line, grid)
            networks.set_past(f"{line.cells.name}.{line.event}", line.synapses.name, past)
        networks.trial(1, True)

        results = {
            place.key: variables.in_si(place.variable, networks.get(place.key).ravel())
            for place in states
            if place.variable in variables.written
        }
        recorder.fill_monitors()
        for place in states:
            if place.key in results:
                place.variable.get_value()[place.order] = results[place.key]
        for line, listed in zip(lines, sent, strict=True):
            line.pathway.queue.add(line, grid, *listed(line.pathway.clock)[:2], translation.steps)


class _Progress:
    def __init__(self, report: Any, period: float, start: float, end: float) -> None:
        streams = {"text": sys.stdout, "stdout": sys.stdout, "stderr": sys.stderr}
        if report is not None and not callable(report) and report not in streams:
            raise ValueError(
                f'report must be a function, "text", "stdout" or "stderr", not {report!r}'
            )
        self._report: Callable[..., None] | None = (
            TextReport(streams[report]) if isinstance(report, str) else report
        )
        self._period, self._start, self._end = period, start, end
        self._began = self._told = time.monotonic()

    def elapsed(self) -> float:
        return time.monotonic() - self._began

    def update(self, now: float) -> None:
        if time.monotonic() - self._told > self._period and now < self._end:
            self.tell(now)

    def tell(self, now: float) -> None:
        self._told, span = time.monotonic(), self._end - self._start
        if self._report is not None:
            done = (now - self._start) / span if span > 0 else 1.0
            self._report(
                self.elapsed() * b2.second, done, self._start * b2.second, span * b2.second
            )
