"""What the user asks for: a formula such as "state/region * product", and a method."""

import re
from typing import Any, NamedTuple

from tsplug import checks
from tsplug.errors import InputError

METHODS = ("bottom_up", "top_down", "ols", "wls_struct", "wls_var", "mint_shrink")
OPERATORS = ("*", "/", "(", ")")
TOKEN = re.compile(r"`[^`]+`|[*/()`]|[^*/()`\s]+(?:\s+[^*/()`\s]+)*")
MAX_TOKENS, MAX_LEVELS = 100, 256

Level = frozenset[str]  # the columns that it does not sum over


class Hierarchy(NamedTuple):
    formula: str
    method: str

    @classmethod
    def checked(cls, formula: Any, method: Any) -> Hierarchy | None:
        if formula is None:
            if method is not None:
                raise InputError('reconcile needs to know what adds up. Pass hierarchy, such as "state/region".')
            return None
        if not isinstance(formula, str) or len(TOKEN.findall(formula)) > MAX_TOKENS:
            raise _malformed(formula)
        hierarchy = cls(formula, checks.choice("reconcile", "mint_shrink" if method is None else method, METHODS))
        hierarchy.levels()
        if len(set(hierarchy.columns)) < len(hierarchy.columns):
            raise InputError(f"The hierarchy {formula!r} names a column twice. Name each once.")
        return hierarchy

    @property
    def columns(self) -> list[str]:
        return [token.strip("`") for token in TOKEN.findall(self.formula) if token not in OPERATORS]

    def levels(self) -> set[Level]:
        """From the grand total to the series themselves. `/` binds tighter than `*`."""
        tokens = ["", *reversed(TOKEN.findall(self.formula))]

        def take(operator: str) -> bool:
            return tokens[-1] == operator and bool(tokens.pop())

        def crossed() -> set[Level]:
            levels = nested()
            while take("*"):
                others = nested()
                if len(levels) * len(others) > MAX_LEVELS:
                    raise InputError(f"The hierarchy has over {MAX_LEVELS} levels. Cross fewer columns.")
                levels = {one | other for one in levels for other in others}
            return levels

        def nested() -> set[Level]:
            levels = term()
            while take("/"):
                finest = max(levels, key=len)
                levels |= {finest | inner for inner in term()}
            return levels

        def term() -> set[Level]:
            if take("("):
                levels = crossed()
                if take(")"):
                    return levels
            elif tokens[-1] not in ("", "`", *OPERATORS):
                return {Level(), Level([tokens.pop().strip("`")])}
            raise _malformed(self.formula)

        levels = crossed()
        if tokens[-1]:
            raise _malformed(self.formula)
        return levels


def _malformed(formula: Any) -> InputError:
    return InputError(
        'hierarchy takes id columns that are nested, as in "state/region", or crossed, as in "state * product", '
        f"not {formula!r:.200}."
    )
