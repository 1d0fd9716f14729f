"""Reading Brian2's objects: their code as syntax trees, and what its names stand for."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from brian2 import Subgroup
from brian2.core.variables import Subexpression
from brian2.utils.stringtools import deindent
from numpy.typing import NDArray


def refuse(owner: Any, feature: str) -> NoReturn:
    raise NotImplementedError(f"Spikevote can't translate {feature}, in '{owner.name}'")


def root_of(group: Any) -> Any:
    return group.source if isinstance(group, Subgroup) else group


@dataclass(frozen=True)
class Statement:
    target: str
    operator: ast.operator | None  # As in +=.
    value: ast.expr

    @property
    def result(self) -> ast.expr:
        if self.operator is None:
            return self.value
        return ast.BinOp(ast.Name(self.target), self.operator, self.value)


def parse_expression(text: object) -> ast.expr:
    return ast.parse(" ".join(str(text).split()), mode="eval").body


def parse_statements(code: str) -> list[Statement]:
    statements = []
    lines = (line.split("#")[0] for line in deindent(code).splitlines())
    for text in filter(str.strip, ";".join(lines).split(";")):
        match ast.parse(text.strip()).body:
            case [
                ast.Assign(
                    [ast.Name(name)],
                    ast.BinOp(ast.Name(same), ast.Add() | ast.Sub() as operator, value),
                )
            ] if same == name:
                statements.append(Statement(name, operator, value))
            case [ast.Assign([ast.Name(name)], value)]:
                statements.append(Statement(name, None, value))
            case [ast.AugAssign(ast.Name(name), operator, value)]:
                statements.append(Statement(name, operator, value))
            case _:
                raise SyntaxError(f"this is no assignment: {text.strip()}")
    return statements


class Names:
    """What names mean in one object's code."""

    def __init__(self, group: Any, namespace: Mapping[str, Any], runner: Any = None) -> None:
        self.group, self.runner = group, group if runner is None else runner
        self._namespace = namespace
        self._own: Any = getattr(runner, "variables", {})
        self.known: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self.known:
            self.known[name] = self.group._resolve(name, self._namespace, False, self._own)
        return self.known[name]

    def array(self, name: str) -> Any:
        """The stored variable that a statement sets, or None for a temporary."""
        variable = self._own.get(name, self.group.variables.get(name))
        return variable if hasattr(variable, "get_len") and hasattr(variable, "size") else None

    def index(self, name: str) -> str:
        indices = self._own.indices if name in self._own else self.group.variables.indices
        return str(indices.get(name, "_idx"))

    def values(self, name: str) -> NDArray[Any]:
        """A variable's value for each member of the group."""
        values: NDArray[Any] = np.asarray(self[name].get_value())
        index = self.index(name)
        if index != "_idx":
            values = values[np.zeros(len(self.group), int) if index == "0" else self.values(index)]
        return values

    def reads(self, tree: ast.expr) -> Iterator[str]:
        """The names in an expression, and those in its subexpressions."""
        for node in ast.walk(tree):
            if isinstance(node, ast.Name):
                yield node.id
                if isinstance(inner := self.group.variables.get(node.id), Subexpression):
                    yield from self.reads(parse_expression(inner.expr))
