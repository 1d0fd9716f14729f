"""`on_pre`, `on_post` and summed variables.

Brian2's synapses write to their cells one after another, where the language's cells pull from all
their synapses at once. That is the same for sums. Otherwise the synapses of a cell take turns.
"""

import ast
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _units
from ._equations import without_overflow
from ._expressions import Context, within
from ._links import SynapticScope
from ._script import Statement, parse_statements, refuse
from ._variables import counts_steps

NOBODY = "1e9"  # The turn once all have had theirs.


def add_summed_variable(updater: Any, scope: SynapticScope | None, context: Context) -> None:
    place = context.variables.place(updater.target_var)
    total = "0"
    if scope is not None:
        term = scope.text(parse_statements(updater.abstract_code)[0].value)
        side = updater.target_varname.rpartition("_")[2]
        total = scope.links.fold(side, "sum", term, "", _units.quantity(0, place.variable.dim))
    inside = within(updater.target) if hasattr(updater.target, "start") else ""
    context.draft.add(place.group, f"{place.name} = {total}", inside)


class Pathway:
    def __init__(self, pathway: Any, scope: SynapticScope, most_turns: int) -> None:
        self._pathway, self._scope, self._most_turns = pathway, scope, most_turns
        self._links, self._draft, self._names = scope.links, scope.context.draft, scope.names
        self._statements = without_overflow(parse_statements(pathway.abstract_code))
        self._writes = [own for own in self._statements if self._side(own)]
        for k, statement in enumerate(self._statements):
            later = self._statements[k + 1 :]
            first = next((n for n, own in enumerate(later) if self._side(own)), len(later))
            if statement.target in self._reads(later[first:]):
                scope.stored.add(statement.target)

    def add(self) -> None:
        arrived = self._links.arrival(self._pathway)
        crossed = self._crossed()
        if not crossed:
            return self._add_at_once(self._statements, arrived)
        sides = {side for own in self._writes if (side := self._side(own))}
        if len(sides) > 1:
            refuse(
                self._pathway, "a pathway whose writes to both of its cells depend on their order"
            )
        side = sides.pop()
        ranks = self._ranks(side)
        if ranks.max() > 1 and self._is_counting(side, crossed):
            return self._add_counting(ranks, crossed, arrived)
        self._add_in_turns(side, ranks, arrived)

    def add_regular(self, statements: Sequence[Statement]) -> None:
        """For `run_regularly`, which acts on all synapses."""
        if self._crossed():
            refuse(self._pathway, "regular writes of synapses to cells that depend on their order")
        self._add_at_once(statements, "")

    def _side(self, statement: Statement) -> str | None:
        is_stored = self._names.array(statement.target) is not None
        return self._scope.side_of(statement.target) if is_stored else None

    def _reads(self, statements: Sequence[Statement]) -> set[str]:
        trees = (
            own.value if _is_sum(own) and self._side(own) else own.result for own in statements
        )
        return {name for tree in trees for name in self._names.reads(tree)}

    def _crossed(self) -> set[Any]:
        """The cells' variables for which the order of the synapses matters."""
        crossed = set()
        reads = [
            name for name in self._reads(self._statements) if self._names.array(name) is not None
        ]
        for write in self._writes:
            variable, side = self._names[write.target], self._side(write)
            for name in (name for name in reads if self._names[name] is variable):
                if self._scope.side_of(name) == side:
                    crossed.add(variable)
                elif np.isin(
                    self._names.values(self._names.index(name))
                    if self._names.index(name) != "0"
                    else 0,
                    self._links.cells[side or ""],
                ).any():
                    refuse(
                        self._pathway, f"reading '{name}' of one cell while setting it in another"
                    )
            rivals = [own for own in self._writes if self._names[own.target] is variable]
            is_sum = _is_sum(write) and not counts_steps(variable)
            if not is_sum and (len(rivals) > 1 or self._varies(write)):
                crossed.add(variable)
        return crossed

    def _varies(self, statement: Statement) -> bool:
        """Whether two synapses of one cell could give it different values."""
        for name in self._names.reads(statement.value):
            variable = self._names.array(name)
            if any(own.target == name for own in self._statements):
                return True
            if variable is None:
                if not getattr(self._names[name], "stateless", True):
                    return True
            elif not variable.scalar and self._scope.side_of(name) != self._side(statement):
                return True
        return False

    def _add_at_once(self, statements: Sequence[Statement], active: str) -> None:
        scope, links = self._scope, self._links
        for statement in statements:
            side = self._side(statement)
            if side is None:
                scope.assign(statement, active)
                continue
            variable = self._names[statement.target]
            place, gate = scope.context.variables.place(variable), scope.writable(variable)
            zero = "0" if counts_steps(variable) else _units.quantity(0, variable.dim)
            if _is_sum(statement) and not counts_steps(variable):
                total = links.fold(
                    side, "sum", scope.stored_as(variable, statement.value), active, zero
                )
                sign = "+" if isinstance(statement.operator, ast.Add) else "-"
                self._draft.add(place.group, f"{place.name} {sign}= {total}", gate)
            else:
                is_hit = links.fold(side, "sum", "1", active, "0") + " > 0"
                value = links.fold(side, "max", scope.new_value(statement), active, zero)
                self._draft.add(place.group, f"{place.name} = {value}", gate, is_hit)

    def _ranks(self, side: str) -> Any:
        """Each synapse's place, from 1, in the order in which Brian2 takes those of its cell."""
        cells, steps = self._links.cells, self._links.delays[self._pathway.name]
        order = np.lexsort(
            (cells[self._pathway.prepost], np.broadcast_to(-steps, len(cells[side])), cells[side])
        )
        ranks = np.empty(len(order), int)
        ranks[order] = np.arange(len(order)) - np.searchsorted(
            cells[side][order], cells[side][order]
        )
        return ranks + 1

    def _rank_constant(self, ranks: Any) -> str:
        group = self._links.group
        return group.constant("rank", group.column("rank", ranks[self._links.home.order]))

    def _is_counting(self, side: str, crossed: set[Any]) -> bool:
        """Whether all synapses of a cell act together, and each only adds a constant."""
        writes = [own for own in self._writes if self._names[own.target] in crossed]
        return (
            side == self._pathway.prepost
            and self._links.delays[self._pathway.name].size == 1
            and len(writes) == len(crossed)
            and all(
                _is_sum(own)
                and self._scope.fixed_value(own.value) is not None
                and not self._scope.writable(self._names[own.target])
                for own in writes
                if not self._varies(own)
            )
            and not any(map(self._varies, writes))
        )

    def _add_counting(self, ranks: Any, crossed: set[Any], arrived: str) -> None:
        """A synapse then sees the cell's value, plus that constant for each one before it."""
        scope, rank = self._scope, self._rank_constant(ranks)
        sums = [own for own in self._writes if self._names[own.target] in crossed]
        aliases = [
            name for name in self._reads(self._statements) if self._names.array(name) in crossed
        ]
        present = {name: scope.read(name) for name in aliases}

        def count(write: Statement, before: str) -> None:
            added = ast.BinOp(ast.Name(before), ast.Mult(), scope.translate(write.value))
            for name in aliases:
                if self._names[name] is self._names[write.target]:
                    scope.locals[name] = ast.BinOp(
                        present[name], write.operator or ast.Add(), added
                    )

        for write in sums:
            count(write, f"({rank} - 1)")
        for statement in self._statements:
            count(statement, rank) if statement in sums else self._add_at_once([statement], arrived)
        self._add_at_once(sums, arrived)

    def _add_in_turns(self, side: str, ranks: Any, arrived: str) -> None:
        if ranks.max() == 1:
            return self._add_at_once(self._statements, arrived)
        links, draft, cells = self._links, self._draft, self._links.ends[side]
        rank, turn = self._rank_constant(ranks), draft.state(cells, "turn")
        own_turn = links.of_cell(side, turn)

        def next_rank() -> str:
            return links.fold(side, "min", rank, f"{arrived} and {rank} > {own_turn}", "0")

        draft.add(cells, f"{turn} = 0")
        for count in range(min(ranks.max(), self._most_turns)):
            self._scope.locals.clear()
            with draft.under(f"min({turn} for {cells.name}) < {NOBODY}" if count > 1 else ""):
                draft.add(cells, f"{turn} = {next_rank()}")
                draft.add(cells, f"{turn} = {NOBODY}", f"{turn} == 0")
                self._add_at_once(self._statements, f"{arrived} and {rank} == {own_turn}")
        if ranks.max() > self._most_turns:
            self._scope.context.crowded.append(self._pathway)
            draft.add(
                cells, f"assert {next_rank()} == 0  # At most {self._most_turns} events at once."
            )


def _is_sum(statement: Statement) -> bool:
    return isinstance(statement.operator, ast.Add | ast.Sub)
