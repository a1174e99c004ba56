"""Groups the notes of many trainings, so that one that holds for thousands takes one line."""

import re
from collections.abc import Iterable

FIGURES = re.compile(r"(\w\(\w+=.*\))|\b\d[\d,.]*+(?!%)")  # but a model's parameters and the level of an interval


def by_kind(notes: Iterable[tuple[int, str]]) -> list[tuple[str, list[int]]]:
    """Notes that differ only in their figures are one kind. Each kind's first note and owners, the commonest first."""
    kind_of: dict[str, str] = {}
    kinds: dict[str, tuple[str, dict[int, None]]] = {}
    for owner, note in notes:
        kind = kind_of.get(note) or kind_of.setdefault(note, FIGURES.sub(r"\1#", note))
        kinds.setdefault(kind, (note, {}))[1][owner] = None
    return sorted(((note, list(owners)) for note, owners in kinds.values()), key=lambda each: -len(each[1]))
