"""A model's text and tables while they are put together."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._study import Events, Model
from . import _units

# fmt: off
RESERVED = {
    # The grammar's words, and the names that every model has.
    "abandon", "and", "assert", "connect", "constant", "def", "delay", "elif", "else", "events",
    "for", "formula", "from", "function", "if", "in", "integrator", "let", "like", "measure",
    "members", "not", "or", "outgoing", "parameter", "population", "precise", "repeat", "run",
    "self", "shared", "state", "step", "synapses", "table", "template", "to", "trial", "until",
    "use", "when", "where", "with", "i", "t", "dt", "pi", "learning", "trial_number", "pre", "post",
    "cells",
    # The functions that a translation calls.
    "binomial", "chance", "clip", "max", "min", "normal", "round", "sum", "truncate", "uniform",
}
STUDY_KEYS = {
    "analysis", "expect", "extends", "format", "model", "numerics", "phase", "plot", "protocol",
    "record", "runs", "search", "seed", "start", "store", "sweep",
}
# fmt: on
FUNCTIONS = {
    "truncate": "sign(x) * floor(abs(x))",
    "expm1": "x * exprel(x)",
    "log1p": "x if 1 + x == 1 else log(1 + x) * x / ((1 + x) - 1)",
    "arctan": "atan2(x, 1)",
    "arcsin": "atan2(x, sqrt((1 - x) * (1 + x)))",
    "arccos": "atan2(sqrt((1 - x) * (1 + x)), x)",
}


def fresh_name(wanted: str, taken: set[str]) -> str:
    """Only a name that has been through here, or a number, gets from a script into a model."""
    stem = re.sub(r"[^A-Za-z0-9_]", "_", wanted).lstrip("_0123456789") or "x"
    name, count = stem, 1
    while name in taken or name in RESERVED:
        count += 1
        name = f"{stem}_" if count == 2 else f"{stem}_{count}"
    taken.add(name)
    return name


@dataclass(eq=False)
class Group:
    name: str
    header: str
    size: int
    taken: set[str]
    parameters: list[str] = field(default_factory=list)
    wiring: list[str] = field(default_factory=list)
    declarations: list[str] = field(default_factory=list)
    columns: dict[str, NDArray[Any]] = field(default_factory=dict)
    rule: list[str] | None = None  # It replaces an edge list that has nothing but its two ends.
    matrix: tuple[int, int] | None = None  # Its shape, if the synapses are better held as one.

    @property
    def has_cells(self) -> bool:
        return self.header.startswith("population")

    def fresh(self, wanted: str) -> str:
        return fresh_name(wanted, self.taken)

    def column(self, wanted: str, values: NDArray[Any]) -> str:
        """An expression for each member's own value."""
        heading = fresh_name(wanted, set(self.columns))
        self.columns[heading] = values
        if self.matrix:
            return f"_values[pre.i, post.i, {len(self.columns) - 2}]"
        return f'_values[i, "{heading}"]' if self.has_cells else f'_values["{heading}"]'

    def constant(self, wanted: str, value: str) -> str:
        name = self.fresh(wanted)
        self.declarations.append(f"constant {name} = {value}")
        return name


class Draft:
    def __init__(self, lifetime: str) -> None:
        self.lifetime = lifetime  # "state" or "trial state"
        self.groups: list[Group] = []
        self.functions: set[str] = set()
        self.measures: list[str] = []
        self._group_names = set(STUDY_KEYS)
        self._files: dict[str, bytes] = {}
        self._parameters: dict[tuple[str, str], set[Group]] = {}
        self._lines: list[tuple[tuple[str, ...], str]] = []
        self._guards: tuple[str, ...] = ()
        self.script = self.group("shared", "script", 1)

    def group(self, kind: str, wanted: str, size: int, ends: Sequence[Group] = ()) -> Group:
        name = fresh_name(wanted, self._group_names)
        joined = f" from {ends[0].name} to {ends[1].name}" if ends else ""
        group = Group(name, f"{kind} {name}{joined}", size, {*FUNCTIONS})
        if kind == "population":
            group.parameters.append(f"parameter cells = {size}")
        self.groups.append(group)
        return group

    def edges(self, wanted: str, ends: Sequence[Group], cells: Sequence[NDArray[Any]]) -> Group:
        group = self.group("synapses", wanted, len(cells[0]), ends)
        group.columns.update(pre=cells[0], post=cells[1])
        return group

    def state(self, group: Group, wanted: str, value: str = "0") -> str:
        name = group.fresh(wanted)
        group.declarations.append(f"{self.lifetime} {name} = {value}")
        return name

    def parameter(self, user: Group, wanted: str, value: float, dim: Any) -> str:
        """A mark for a constant of the script. Its name waits until all its users are known."""
        key = (wanted, _units.parameter_value(value, dim))
        self._parameters.setdefault(key, set()).add(user)
        mark = f"@{list(self._parameters).index(key)}@"
        return mark if _units.is_whole(dim) else f"({mark}{_units.base_factors(dim)})"

    def table(self, wanted: str, values: NDArray[Any]) -> str:
        name = self.script.fresh(wanted)
        self._files[f"{name}.table.npy"] = _npy(values.astype(np.float32))
        self.script.parameters.append(f'table {name} = "{name}.table.npy"')
        return f"{self.script.name}.{name}"

    def events(self, group: Group, events: Events) -> str:
        name = group.fresh("spike_times")
        self._files[f"{group.name}.csv"] = events.to_csv().encode()
        group.parameters.append(f'events {name} = "{group.name}.csv"')
        return name

    @contextmanager
    def under(self, condition: str) -> Iterator[None]:
        """Puts blocks under a condition on shared values, unless that is empty."""
        outer = self._guards
        self._guards += (f"if {condition}:",) if condition else ()
        yield
        self._guards = outer

    def add(self, group: Group, line: str, *conditions: str) -> None:
        """Appends to the step. Lines with the same conditions share their `if`."""
        inner = tuple(f"if {condition}:" for condition in conditions if condition)
        self._lines.append(((*self._guards, f"{group.name}:", *inner), line))

    def model(self, dt: str, duration: str) -> Model:
        names = []
        for (wanted, value), users in self._parameters.items():
            home = next(iter(users)) if len(users) == 1 else self.script
            name = home.fresh(wanted)
            home.parameters.append(f"parameter {name} = {value}")
            names.append(name if len(users) == 1 else f"{home.name}.{name}")
        parts = [f"function {name}(x) = {FUNCTIONS[name]}" for name in sorted(self.functions)]
        last = [group for group in self.groups if group.header.startswith("synapses")]
        parts += [self._declared(group) for group in self.groups if group not in last]
        parts += [self._declared(group) for group in last]
        parts.append(f"step {dt}" + (":\n" if self._lines else "") + "\n".join(self._step()))
        parts.append("\n    ".join(["trial:", f"run {duration}", *self.measures]))
        text = "\n\n".join(filter(None, parts)) + "\n"
        return Model(re.sub(r"@(\d+)@", lambda mark: names[int(mark[1])], text), self._files)

    def _declared(self, group: Group) -> str:
        source = []
        if group.rule is not None and len(group.columns) == 2:
            source = group.rule
        elif group.matrix:
            pre, post, *others = group.columns.values()
            layers = np.zeros((*group.matrix, 1 + len(others)), np.float32)
            layers[pre, post] = np.column_stack([np.ones(group.size), *others])
            self._files[f"{group.name}.npy"] = _npy(layers)
            source = [f'table _values = "{group.name}.npy"', "where _values[pre.i, post.i, 0]"]
        elif group.columns:
            records = np.empty(group.size, [(name, "<f4") for name in group.columns])
            for name, values in group.columns.items():
                records[name] = values
            self._files[f"{group.name}.npy"] = _npy(records)
            source = [f'table _values = "{group.name}.npy"']
            source += [] if group.has_cells else ["connect _values"]
        lines = [*group.parameters, *source, *group.wiring, *group.declarations]
        if not lines:
            return "" if group is self.script else group.header
        return "\n    ".join([f"{group.header}:", *lines])

    def _step(self) -> Iterator[str]:
        opened: tuple[str, ...] = ()
        for heads, line in self._lines:
            for depth, head in enumerate(heads):
                if heads[: depth + 1] != opened[: depth + 1]:
                    yield "    " * (depth + 1) + head
            if line:
                yield "    " * (len(heads) + 1) + line
            opened = heads


def _npy(array: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()
