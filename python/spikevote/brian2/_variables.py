"""Where Brian2's variables live in the model, and how their values get there and back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from brian2 import second
from numpy.typing import NDArray

from . import _units
from ._clock import Grid
from ._draft import Draft, Group
from ._script import refuse, root_of


def counts_steps(variable: Any) -> bool:
    """A float32 of ms is too coarse for these times, so they count steps from the run's start."""
    return variable.name in ("lastspike", "lastupdate") and variable.dim is second.dim


@dataclass
class Home:
    """The group of the model that has a member for each of a Brian2 group's."""

    owner: Any
    group: Group
    order: NDArray[Any] | slice  # Brian2's index for each member.
    shared: Group | None = None


@dataclass
class Place:
    variable: Any
    group: Group
    name: str
    order: NDArray[Any] | slice
    is_state: bool

    @property
    def key(self) -> str:
        return f"{self.group.name}.{self.name}"


class Variables:
    def __init__(self, draft: Draft, grid: Grid, written: set[Any], is_run: bool) -> None:
        self._draft, self._grid, self._is_run = draft, grid, is_run
        self.written = written
        self.homes: dict[str, Home] = {}
        self.places: dict[Any, Place] = {}
        # The expression that a script gave for a variable's first values, if it is known.
        self.recipe: Callable[[Any], str | None] = lambda variable: None
        self._events: dict[tuple[str, str], str] = {}

    def home(self, owner: Any) -> Home:
        owner = root_of(owner)
        if owner.name not in self.homes:
            if not 0 < len(owner) <= 1 << 20:
                refuse(owner, f"{len(owner)} members as a population, which has up to 1,048,576")
            group = self._draft.group("population", owner.name, len(owner))
            self.homes[owner.name] = Home(owner, group, slice(None))
        return self.homes[owner.name]

    def shared(self, owner: Any) -> Group:
        """The group for an object's shared variables."""
        home = self.home(owner)
        home.shared = home.shared or self._draft.group("shared", f"{home.group.name}_shared", 1)
        return home.shared

    def event(self, owner: Any, event: str) -> str:
        """The variable that is 1 for the cells that have had an event in this step."""
        group = self.home(owner).group
        if (group.name, event) not in self._events:
            self._events[group.name, event] = self._draft.state(group, event)
        return self._events[group.name, event]

    def place(self, variable: Any) -> Place:
        if variable in self.places:
            return self.places[variable]
        home = self.home(variable.owner)
        group = self.shared(home.owner) if variable.scalar else home.group
        is_state = variable in self.written or counts_steps(variable)
        place = Place(variable, group, "", slice(None) if variable.scalar else home.order, is_state)
        if is_state and self._is_run:  # The values are set later, so all runs share their code.
            value = "0" if counts_steps(variable) else "0" + _units.base_factors(variable.dim)
        else:
            value = self.recipe(variable) or self._first_values(place)
        declare = self._draft.state if is_state else Group.constant
        place.name = declare(group, variable.name, value)
        self.places[variable] = place
        return place

    def _first_values(self, place: Place) -> str:
        variable, held = place.variable, self.held(place)
        dim = variable.dim / second.dim if counts_steps(variable) else variable.dim
        if np.any(held != held[0]):
            return place.group.column(variable.name, held) + _units.base_factors(dim)
        return _units.quantity(held[0] / _units.scale_of(dim), dim)

    def is_uniform(self, variable: Any) -> bool:
        """Whether one parameter can stand for it."""
        if variable in self.written or counts_steps(variable):
            return False
        values = np.ravel(variable.get_value())
        return bool(np.all(values == values[0]))

    def held(self, place: Place) -> NDArray[np.float64]:
        """The present values, as the engine holds them."""
        variable = place.variable
        values = np.ravel(variable.get_value())[place.order].astype(float)
        if np.isnan(values).any():
            refuse(variable.owner, f"NaN as a value of '{variable.name}'")
        check_whole(variable, values)
        if counts_steps(variable):
            values = np.round(values / self._grid.dt - self._grid.first, 4)
        else:
            values *= _units.scale_of(variable.dim)
        return np.clip(values, -_units.LARGEST, _units.LARGEST)

    def in_si(self, variable: Any, held: NDArray[np.float32]) -> NDArray[np.float64]:
        values: NDArray[np.float64] = held.astype(float)
        values[np.abs(held) >= np.float32(_units.LARGEST)] *= np.inf
        check_whole(variable, values)
        if counts_steps(variable):
            return (values + self._grid.first) * self._grid.dt
        return values / _units.scale_of(variable.dim)


def check_whole(variable: Any, values: NDArray[np.float64]) -> None:
    if variable.is_integer and np.abs(values).max(initial=0) >= 1 << 24:
        refuse(variable.owner, f"the integer '{variable.name}' beyond float32's 16,777,215")
