"""How a script wired its synapses and set first values, so that a model can say the same.

Each network of a study then draws its own, and they follow the model's parameters. Whatever the
script did in another way, or changed afterwards, becomes a table.
"""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from brian2 import Subgroup, Synapses
from brian2.core.functions import Function
from brian2.core.variables import Constant

from ._expressions import within
from ._script import Names, parse_expression
from ._translation import Translation

INDICES = {"i", "j", "N_pre", "N_post"}


@dataclass(frozen=True)
class Recipe:
    texts: tuple[str, ...]
    constants: dict[str, Any]  # As they were then.
    digest: int = 0


class Recipes:
    def __init__(self) -> None:
        self._known: WeakKeyDictionary[Any, Recipe | None] = WeakKeyDictionary()

    def note_wiring(
        self, synapses: Any, rule: tuple[Any, Any] | None, namespace: Mapping[str, Any]
    ) -> None:
        condition, chance = rule or (None, None)
        texts = (str(True if condition is None else condition), str(chance))
        self._note(synapses.variables["_synaptic_pre"], synapses, texts if rule else (), namespace)

    def note_values(self, view: Any, code: str, namespace: Mapping[str, Any]) -> None:
        is_whole = (
            not isinstance(view.group, Subgroup) and view.variable.owner.name == view.group.name
        )
        self._note(view.variable, view.group, (code,) if is_whole else (), namespace)

    def _note(
        self, variable: Any, group: Any, texts: tuple[str, ...], namespace: Mapping[str, Any]
    ) -> None:
        names = Names(group, namespace)
        used = {name for text in texts for name in names.reads(parse_expression(text))}
        constants = {name: names[name] for name in used - INDICES if not name.startswith("_")}
        is_fixed = all(isinstance(own, Constant | Function) for own in constants.values())
        self._known[variable] = (
            Recipe(texts, constants, _digest(variable)) if texts and is_fixed else None
        )

    def _texts(
        self, translation: Translation, variable: Any, forms: tuple[str, ...]
    ) -> list[str] | None:
        recipe = self._known.get(variable)
        if recipe is None or variable.scalar or recipe.digest != _digest(variable):
            return None
        scope = translation.scope(variable.owner, variable.owner)
        if scope is None or (isinstance(variable.owner, Synapses) and scope.group.has_cells):
            return None
        scope.names.known.update(recipe.constants)
        try:
            trees = [
                parse_expression(form.format(text))
                for form, text in zip(forms, recipe.texts, strict=True)
            ]
            return [scope.stored_as(variable, tree) for tree in trees]
        except NotImplementedError:
            return None

    def first_values(self, translation: Translation, variable: Any) -> str | None:
        texts = self._texts(translation, variable, ("{}",))
        return texts[0] if texts else None

    def wiring(self, translation: Translation, synapses: Any) -> list[str] | None:
        texts = self._texts(
            translation, synapses.variables["_synaptic_pre"], ("{}", "rand() < ({})")
        )
        if texts is None:
            return None
        parts = [within(synapses.source, "pre.i"), within(synapses.target, "post.i"), *texts]
        parts = [
            f"({part})" if " or " in part else part
            for part in parts
            if part not in ("", "1", "chance(1)")
        ]
        return [f"where {' and '.join(parts)}"] if parts else []


def _digest(variable: Any) -> int:
    return zlib.crc32(np.ascontiguousarray(variable.get_value()).data)
