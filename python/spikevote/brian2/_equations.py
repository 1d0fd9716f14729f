"""Differential equations, integrated by the script's method.

Where the language has that method, the equations stay equations, so they read well and slow
variables keep their digits. Otherwise they become the statements that Brian2 derived from them.
"""

import ast
import re
from dataclasses import replace
from typing import Any

import sympy
from brian2 import StateUpdateMethod, prefs, second
from brian2.core.variables import Constant, Subexpression
from brian2.parsing.sympytools import str_to_sympy, sympy_to_str
from brian2.stateupdaters.base import UnsupportedEquationsException

from ._expressions import Scope
from ._script import Names, Statement, parse_expression, parse_statements, refuse

INTEGRATORS = {
    "exact": None,
    "linear": None,
    "euler": "euler",
    "exponential_euler": "exponential_euler",
    "rk4": "rk4",
}


def add_state_update(updater: Any, scope: Scope) -> None:
    statements = parse_statements(updater.abstract_code)
    if getattr(updater.group, "_refractory", False) is not False:
        scope.assign(_refractoriness(updater, scope.names, statements.pop(0)))
    if not statements:
        return
    method = _method_of(updater, scope.names)
    if method in INTEGRATORS and _suits_language(updater, scope, method):
        return _add_equations(updater, scope, method)
    for statement in without_overflow(statements):
        scope.assign(statement)


def _refractoriness(updater: Any, names: Names, statement: Statement) -> Statement:
    if prefs.legacy.refractory_timing:
        refuse(updater, "the preference legacy.refractory_timing")
    if isinstance(updater.group._refractory, str):
        return statement
    # Brian2 writes the period as a bare number of seconds.
    names.known["refractory"] = Constant("refractory", float(updater.group._refractory), second.dim)
    test = "timestep(t - lastspike, dt) >= timestep(refractory, dt)"
    return replace(statement, value=parse_expression(test))


def _method_of(updater: Any, names: Names) -> Any:
    choice, equations = updater.method_choice, updater.group.equations
    if isinstance(choice, str) and choice.lower().startswith("gsl"):
        refuse(updater, "GSL's integrators")
    if isinstance(choice, str) or callable(choice):
        return choice.lower() if isinstance(choice, str) else None
    variables = {name: names[name] for name in equations.names | equations.identifiers | {"dt"}}
    for method in choice:
        try:
            StateUpdateMethod.apply_stateupdater(
                equations, variables, method, group_name=updater.group.name
            )
        except UnsupportedEquationsException:
            continue
        return method
    return None


def _derivatives(updater: Any) -> dict[str, ast.expr]:
    equations = updater.group.equations
    return {name: parse_expression(value.code) for name, value in equations.diff_eq_expressions}


def _suits_language(updater: Any, scope: Scope, method: str) -> bool:
    derivatives = _derivatives(updater)
    if method == "rk4":  # The language holds a table's value still for the step.
        reads = {name for tree in derivatives.values() for name in scope.names.reads(tree)}
        return "t" not in reads and not scope.context.grid.tick(updater.clock)
    if INTEGRATORS[method] is not None:
        return True
    return not any(_has_changing_factor(tree, scope, derivatives) for tree in derivatives.values())


def _has_changing_factor(tree: ast.expr, scope: Scope, system: dict[str, ast.expr]) -> bool:
    """Whether a variable is multiplied by what changes, which the language won't solve exactly."""

    def changes(part: ast.expr) -> bool:
        reads = set(scope.names.reads(part)) - {"not_refractory"}
        return any(
            name == "t" or scope.names[name] in scope.context.variables.written for name in reads
        )

    def is_of_system(part: ast.expr) -> bool:
        return not system.keys().isdisjoint(scope.names.reads(part))

    match tree:
        case ast.Name(name) if isinstance(scope.names[name], Subexpression):
            return _has_changing_factor(parse_expression(scope.names[name].expr), scope, system)
        case ast.BinOp(a, ast.Mult() | ast.Div(), b) if (
            is_of_system(tree) and changes(a) and changes(b)
        ):
            return True
    parts = (part for part in ast.iter_child_nodes(tree) if isinstance(part, ast.expr))
    return any(_has_changing_factor(part, scope, system) for part in parts)


def _add_equations(updater: Any, scope: Scope, method: str) -> None:
    context, group, equations = scope.context, scope.group, updater.group.equations
    derivatives = _derivatives(updater)
    reads = {name for tree in derivatives.values() for name in scope.names.reads(tree)}
    if INTEGRATORS[method] is not None:
        group.parameters.append(f"integrator {INTEGRATORS[method]}")

    def hold(name: str, value: str) -> None:
        scope.locals[name] = ast.Name(own := group.fresh("time" if name == "t" else name))
        context.draft.add(group, f"let {own} = {value}")

    for noise in sorted(equations.stochastic_variables):
        hold(noise, f"normal() / sqrt({context.grid.step_of(updater.clock)})")
    if "t" in reads and method != "euler":  # Brian2 takes the time at the start of the step.
        hold("t", scope.text(ast.Name("t")))
    for equation in equations.ordered:
        name = equation.varname
        if name in reads and isinstance(scope.names[name], Subexpression):
            inner = set(scope.names.reads(ast.Name(name)))
            if method == "euler" or derivatives.keys().isdisjoint(inner):
                hold(name, scope.text(ast.Name(name)))

    period = context.grid.period(updater.clock)
    lines = []
    for name, tree in derivatives.items():
        variable = scope.names[name]
        gate = scope.writable(variable)
        slope = tree.right if gate and isinstance(tree, ast.BinOp) else tree
        slope = slope if period == 1 else ast.BinOp(ast.Constant(period), ast.Mult(), slope)
        rest = f" if {gate} else 0" if gate else ""
        lines.append(f"{context.variables.place(variable).name}' = {scope.text(slope)}{rest}")
    for line in lines:
        context.draft.add(group, line)


def without_overflow(statements: list[Statement]) -> list[Statement]:
    """Joins exp(t/a) * exp(-t/b) in Brian2's exact solutions, since float32 ends at exp(88)."""
    return [
        replace(statement, value=_with_joined_powers(statement.value))
        if statement.target.startswith("_") and ast.unparse(statement.value).count("exp(") > 2
        else statement
        for statement in statements
    ]


def _with_joined_powers(tree: ast.expr) -> ast.expr:
    text = ast.unparse(tree).replace("(t - lastupdate)", "_elapsed")
    if not re.search(r"exp\((_elapsed|dt) ", text):
        return tree
    exponentials = {own: sympy.Dummy() for own in str_to_sympy(text).atoms(sympy.exp)}
    numerator, denominator = sympy.fraction(
        sympy.together(str_to_sympy(text).xreplace(exponentials))
    )
    back = {symbol: own for own, symbol in exponentials.items()}
    joined = sympy.powsimp(sympy.expand(numerator).xreplace(back)) / denominator.xreplace(back)
    return parse_expression(sympy_to_str(joined).replace("_elapsed", "(t - lastupdate)"))
