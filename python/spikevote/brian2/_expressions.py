"""Brian2's expressions and statements as the language's. Any node that is not listed is refused."""

import ast
import inspect
import math
import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from brian2 import BinomialFunction, Clock, Subgroup, TimedArray, second
from brian2.core.functions import DEFAULT_CONSTANTS, DEFAULT_FUNCTIONS
from brian2.core.namespace import DEFAULT_UNITS
from brian2.core.variables import ArrayVariable, AuxiliaryVariable, Constant, Subexpression
from brian2.input.timedarray import _find_K
from brian2.parsing.expressions import parse_expression_dimensions

from . import _units
from ._clock import Grid
from ._draft import FUNCTIONS, Draft, Group
from ._script import Names, Statement, parse_expression, refuse, root_of
from ._variables import Variables, counts_steps

RENAMED = {"rand": "uniform", "randn": "normal", "int": "truncate"}
ZERO = ast.Name("0")
IN_DOUBLES: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow)


def verbatim(text: str) -> ast.expr:
    """Text of the language as an operand."""
    is_simple = not text.startswith("-") and not re.search(r" [-+*/] ", text)
    return ast.Name(text if is_simple else f"({text})")


@dataclass
class Context:
    """What all of a network's code shares."""

    draft: Draft
    grid: Grid
    variables: Variables
    is_run: bool  # Whether it is for one run of the device, and so never swept.
    tables: dict[str, str] = field(default_factory=dict)
    crowded: list[Any] = field(default_factory=list)  # Pathways that may need more turns.


class Scope:
    """Translates one object's code for one group of the model."""

    def __init__(self, context: Context, names: Names, group: Group) -> None:
        self.context, self.names, self.group = context, names, group
        self.locals: dict[str, ast.expr] = {}
        self.stored: set[str] = set()  # Temporaries that must outlast their block.
        self.columns: dict[str, str] = {}

    def text(self, tree: ast.expr) -> str:
        return ast.unparse(self.translate(tree))

    def assign(self, statement: Statement, *conditions: str) -> None:
        """Adds a statement that sets a temporary, or a variable of this scope's group."""
        variable = self.names.array(statement.target)
        if variable is None:
            return self._set_temporary(statement, conditions)
        place = self.context.variables.place(variable)
        if place.group is not self.group or not (variable.scalar or self.is_own(statement.target)):
            refuse(self.names.runner, f"setting the linked variable '{statement.target}'")
        conditions = (*conditions, self.writable(variable))
        line = f"{place.name} = {self.new_value(statement)}"
        if isinstance(statement.operator, ast.Add | ast.Sub) and not counts_steps(variable):
            sign = "+" if isinstance(statement.operator, ast.Add) else "-"
            line = f"{place.name} {sign}= {self.stored_as(variable, statement.value)}"
        self.context.draft.add(self.group, line, *conditions)

    def new_value(self, statement: Statement) -> str:
        return self.stored_as(self.names[statement.target], statement.result)

    def stored_as(self, variable: Any, tree: ast.expr) -> str:
        if counts_steps(variable):
            if self._is_now(tree):
                return "t / dt"
            return f"({self.text(tree)} - {self.context.grid.start or 0}) / dt"
        if variable.is_integer and not self._is_whole(tree):
            return self.text(ast.Call(ast.Name("int"), [tree], []))
        return self.text(tree)

    def writable(self, variable: Any) -> str:
        """`unless refractory` blocks every write but those of a reset."""
        flag = getattr(variable, "conditional_write", None)
        if flag is None or getattr(self.names.runner, "template", "") == "reset":
            return ""
        return self.context.variables.place(flag).name

    def _set_temporary(self, statement: Statement, conditions: Sequence[str]) -> None:
        is_bare_zero = statement.target.startswith("_") and ast.unparse(statement.result) == "0"
        if is_bare_zero or self._is_zero(
            statement.result
        ):  # As a `let` it would lose its dimension.
            self.locals[statement.target] = ZERO
            return
        value = self.text(statement.result)
        if statement.target in self.stored:
            dim = self.dimensions(statement.result)
            name = self.context.draft.state(self.group, statement.target, _units.quantity(0, dim))
            line = f"{name} = {value}"
        else:
            name = self.group.fresh(statement.target)
            line = f"let {name} = {value}"
        self.context.draft.add(self.group, line, *conditions)
        if self.stored:
            dim = self.dimensions(statement.result)
            self.names.known[statement.target] = AuxiliaryVariable(statement.target, dim)
        self.locals[statement.target] = ast.Name(name)

    def dimensions(self, tree: ast.expr) -> Any:
        used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        return parse_expression_dimensions(
            ast.unparse(tree), {name: self.names[name] for name in used}
        )

    def translate(self, tree: ast.expr) -> ast.expr:
        if (written := self._as_quantity(tree)) is not None:
            return verbatim(written)
        if self._is_zero(tree):
            return ZERO
        match tree:
            case ast.Constant(bool() | int() | float() as value):
                return ast.Name(_units.number(value))
            case ast.Name(name):
                return self.locals[name] if name in self.locals else self.read(name)
            case ast.BinOp(left, ast.Sub(), ast.Name(name)) if self._is_interval(left, name):
                return verbatim(f"(t / dt - {self._stored(name)}) * dt")
            case ast.BinOp(left, ast.Pow(), right) if self._has_unit(left, right):
                exponent = verbatim(_units.number(self.fixed_value(right) or 0))
                return ast.BinOp(self.translate(left), ast.Pow(), exponent)
            case ast.BinOp(left, sign, right) if isinstance(sign, ARITHMETIC):
                return ast.BinOp(self.translate(left), sign, self.translate(right))
            case ast.UnaryOp(ast.USub() | ast.UAdd() | ast.Not() as sign, operand):
                inner = self.translate(operand)
                return inner if isinstance(sign, ast.UAdd) else ast.UnaryOp(sign, inner)
            case ast.BoolOp(joint, operands):
                return ast.BoolOp(joint, [self.translate(operand) for operand in operands])
            case ast.Compare(left, [sign], [right]):
                return self._comparison(left, sign, right)
            case ast.Call(ast.Name(name), arguments, []):
                return self._call(name, arguments)
        refuse(self.names.runner, f"the expression '{ast.unparse(tree)}'")

    def read(self, name: str) -> ast.expr:
        variable = self.names[name]
        if isinstance(variable, Subexpression):
            return self.translate(parse_expression(variable.expr))
        if isinstance(variable, Constant):
            return verbatim(self._constant(name, variable))
        if not isinstance(variable, ArrayVariable):
            refuse(self.names.runner, f"the name '{name}'")
        if isinstance(variable.owner, Clock):
            return verbatim(self._clock_value(variable))
        if counts_steps(variable):
            return verbatim(f"{self._stored(name)} * dt + {self.context.grid.start or 0}")
        return verbatim(self._stored(name))

    def _constant(self, name: str, constant: Any) -> str:
        if (
            name in DEFAULT_UNITS
            or name in DEFAULT_CONSTANTS
            or name[0] == "_"
            or name in ("N", "N_pre", "N_post")
        ):
            return "pi" if name == "pi" else _units.quantity(float(constant.value), constant.dim)
        return self.context.draft.parameter(self.group, name, float(constant.value), constant.dim)

    def _clock_value(self, variable: Any) -> str:
        grid, clock = self.context.grid, variable.owner
        step = grid.step_of(clock)
        if variable.name == "dt":
            return step
        time = grid.time()
        if not self._ticks_now(clock):  # A clock that waits already shows its next tick.
            time = f"(ceil({time} / {step}) * {step})"
        return time if variable.name == "t" else f"{time} / {step}"

    def _ticks_now(self, clock: Any) -> bool:
        grid = self.context.grid
        return grid.period(self.names.runner.clock) % grid.period(clock) == 0

    def is_own(self, name: str) -> bool:
        index = self.names.index(name)
        return index == "_idx" or (index == "_sub_idx" and isinstance(self.names.group, Subgroup))

    def _stored(self, name: str) -> str:
        variables, variable = self.context.variables, self.names[name]
        if variable.name == "i" or name == "_sub_idx":
            return self.member(name)
        if variable.name == "N" or (variable.scalar and variable.name == "delay"):
            return _units.quantity(float(variable.get_value()[0]), variable.dim)
        if variable.name.startswith("_") or variable.name in ("N_incoming", "N_outgoing", "delay"):
            return self._column(name)
        home = variables.home(variable.owner).group
        if home.size == 0:
            return _units.quantity(0, variable.dim)
        if variables.is_uniform(variable) and variables.recipe(variable) is None:
            value = float(np.ravel(variable.get_value())[0])
            return self.context.draft.parameter(self.group, variable.name, value, variable.dim)
        place = variables.place(variable)
        if place.group is self.group and (variable.scalar or self.is_own(name)):
            return place.name
        if variable.scalar:
            return place.key
        if not place.group.has_cells:
            refuse(self.names.runner, f"a link to '{variable.name}' of synapses")
        return self.of_cell(name, place.group, place.name)

    def of_cell(self, name: str, population: Group, variable: str) -> str:
        return f"{population.name}.{variable}[{self.member(name)}]"

    def member(self, name: str) -> str:
        """The index of the member whose variable a name stands for."""
        index = self.names.index(name)
        if self.is_own(name):
            return self.own_index()
        return "0" if index == "0" else ast.unparse(self.read(index))

    def own_index(self) -> str:
        return "i"

    def _column(self, name: str) -> str:
        """One of Brian2's arrays of indices or counts, as a constant of this group."""
        if name not in self.columns:
            variable, group = self.names[name], self.names.group
            home = self.context.variables.home(group)
            values = np.zeros(home.group.size)
            own = self.names.values(name) * _units.scale_of(variable.dim)
            values[getattr(group, "start", 0) :][: len(own)] = own
            column = self.group.column(name, values[home.order])
            self.columns[name] = self.group.constant(
                name, column + _units.base_factors(variable.dim)
            )
        return self.columns[name]

    def _comparison(self, left: ast.expr, sign: ast.cmpop, right: ast.expr) -> ast.expr:
        match left, sign:
            case ast.Call(ast.Name("rand")), ast.Lt():
                fixed, chance = self.fixed_value(right), self.text(right)
                is_valid = fixed is None or 0 <= fixed <= 1
                return ast.Name(f"chance({chance if is_valid else f'clip({chance}, 0, 1)'})")
        if self.context.is_run and type(sign) in IN_DOUBLES and self._is_now(left):
            grid, bound = self.context.grid, self.fixed_value(right)
            if bound is not None and math.isfinite(bound):
                # At the step of the bound itself, the rounding of Brian2's doubles decides.
                step, test = round(bound / grid.dt), IN_DOUBLES[type(sign)]
                is_past = test(step * grid.dt, bound) == test(1, 0)
                edge = (step + (-0.5 if is_past else 0.5)) * grid.dt
                mark = self.context.draft.parameter(self.group, "edge", edge, second.dim)
                return ast.Compare(self.translate(left), [sign], [ast.Name(mark)])
        if isinstance(sign, ast.In | ast.NotIn | ast.Is | ast.IsNot):
            refuse(self.names.runner, "a comparison with 'in' or 'is'")
        return ast.Compare(self.translate(left), [sign], [self.translate(right)])

    def _call(self, name: str, arguments: list[ast.expr]) -> ast.expr:
        function = self.names[name]
        if isinstance(function, TimedArray):
            return ast.Name(self._timed_array(name, function, arguments))
        if isinstance(function, BinomialFunction):
            given = inspect.getclosurevars(function.implementations["numpy"].get_code(None))
            values = {key: _units.number(value) for key, value in given.nonlocals.items()}
            form = "{loc} + {scale} * normal()" if "loc" in values else "binomial({n}, {p})"
            return verbatim(form.format(**values))
        if function is not DEFAULT_FUNCTIONS.get(name):
            refuse(self.names.runner, f"the user-defined function '{name}'")
        if name == "int" and self._is_whole(arguments[0]):
            return self.translate(arguments[0])
        if name == "timestep":
            match arguments:
                case [ast.BinOp(left, ast.Sub(), ast.Name(last)), ast.Name("dt")] if (
                    self._is_interval(left, last) and self.text(arguments[1]) == "dt"
                ):
                    return verbatim(f"t / dt - {self._stored(last)}")
            return ast.Name(
                f"floor({self.text(ast.BinOp(arguments[0], ast.Div(), arguments[1]))} + 0.001)"
            )
        name = RENAMED.get(name, name)
        self.context.draft.functions |= {name} & FUNCTIONS.keys()
        return ast.Call(ast.Name(name), [self.translate(own) for own in arguments], [])

    def _timed_array(self, name: str, array: Any, arguments: list[ast.expr]) -> str:
        if array.name not in self.context.tables:
            values = array.values.reshape(len(array.values), -1) * _units.scale_of(array.dim)
            self.context.tables[array.name] = self.context.draft.table(name, values)
        table = self.context.tables[array.name]
        nudge = array.dt / _find_K(float(self.names.runner.clock.dt_), array.dt) / 2
        nudge_text, span = (_units.quantity(time, second.dim) for time in (nudge, array.dt))
        row = f"clip(({self.text(arguments[0])} + {nudge_text}) // {span}, 0, rows({table}) - 1)"
        column = self.text(arguments[1]) if arguments[1:] else "0"
        return f"({table}[{row}, {column}]{_units.base_factors(array.dim)})"

    def fixed_value(self, tree: ast.expr) -> float | None:
        """The SI value of plain arithmetic on constants, as Brian2 would compute it."""
        match tree:
            case ast.Constant(int() | float() as value):
                return value
            case ast.UnaryOp(ast.USub(), operand):
                return self.fixed_value(ast.BinOp(ast.Constant(0), ast.Sub(), operand))
            case ast.BinOp(left, sign, right) if type(sign) in IN_DOUBLES:
                a, b = self.fixed_value(left), self.fixed_value(right)
                with np.errstate(all="ignore"):
                    return (
                        None
                        if a is None or b is None
                        else float(IN_DOUBLES[type(sign)](np.float64(a), b))
                    )
            case ast.Name(name) if name not in self.locals:
                variable = self.names[name]
                if isinstance(variable, Subexpression):
                    return self.fixed_value(parse_expression(variable.expr))
                is_fixed = (
                    isinstance(variable, ArrayVariable)
                    and variable.name not in ("t", "timestep")
                    and variable.size > 0
                    and self.context.variables.is_uniform(variable)
                )
                if is_fixed or isinstance(variable, Constant):
                    return float(np.ravel(variable.get_value())[0])
        return None

    def _has_unit(self, base: ast.expr, exponent: ast.expr) -> bool:
        """Whether a power needs its exponent written out, since the base may have a dimension."""
        if self.fixed_value(exponent) is None:
            return False
        unknown = any(
            isinstance(node, ast.Name) and node.id in self.locals for node in ast.walk(base)
        )
        return unknown or not self.dimensions(base).is_dimensionless

    def _as_quantity(self, tree: ast.expr) -> str | None:
        match tree:
            case ast.BinOp(
                ast.Constant() | ast.UnaryOp(ast.USub(), ast.Constant()) as left,
                ast.Mult(),
                ast.Name(unit),
            ) if (
                unit in DEFAULT_UNITS
                and unit not in self.locals
                and isinstance(self.names[unit], Constant)
            ):
                value = (self.fixed_value(left) or 0) * float(self.names[unit].value)
                return _units.quantity(value, self.names[unit].dim)
        return None

    def _is_zero(self, tree: ast.expr) -> bool:
        """Brian2's stochastic methods leave such terms for equations without noise."""
        match tree:
            case ast.Name(name):
                return self.locals.get(name) is ZERO
            case ast.BinOp(left, ast.Mult(), right):
                return self._is_zero(left) or self._is_zero(right)
            case ast.BinOp(left, ast.Add() | ast.Sub(), right):
                return self._is_zero(left) and self._is_zero(right)
            case ast.UnaryOp(ast.USub(), operand) | ast.BinOp(operand, ast.Div()):
                return self._is_zero(operand)
        return False

    def _is_now(self, tree: ast.expr) -> bool:
        is_time = isinstance(tree, ast.Name) and tree.id == "t" and "t" not in self.locals
        return is_time and self._ticks_now(self.names["t"].owner)

    def _is_interval(self, left: ast.expr, name: str) -> bool:
        return self._is_now(left) and name not in self.locals and counts_steps(self.names[name])

    def _is_whole(self, tree: ast.expr) -> bool:
        match tree:
            case ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not()) | ast.Constant(int()):
                return True
            case ast.Call(ast.Name("int" | "floor" | "ceil" | "poisson" | "timestep")):
                return True
            case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult(), right):
                return self._is_whole(left) and self._is_whole(right)
            case ast.Name(name) if name not in self.locals:
                return bool(self.names[name].is_integer or self.names[name].is_boolean)
        return False


def within(group: Any, index: str = "i") -> str:
    """The condition for a cell to belong to a subgroup, which is empty for a whole group."""
    if len(group) == len(root_of(group)):
        return ""
    return f"{group.start} <= {index} < {group.stop}"
