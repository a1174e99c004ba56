"""Runs the rules, all at once or as separate test cases."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tsplug.contract.forecaster import Forecaster
from tsplug.plugin_system import registry
from tsplug.testing.rules import RULES, ConformanceError
from tsplug.testing.subject import Subject


@dataclass(frozen=True)
class Case:
    """One rule for one model. Calling it raises `ConformanceError` if the model breaks the rule."""

    subject: Subject
    rule: Callable[[Subject], None]

    def __call__(self) -> None:
        registry.require_engine(self.subject.model)
        self.subject.start_rule()
        try:
            self.rule(self.subject)
        except Exception as error:
            hint = " The history is read-only: work on a copy." if "read-only" in str(error) else ""
            broken = isinstance(error, ConformanceError)
            fault = str(error) if broken else f"It raised {type(error).__name__}: {error}{hint}"
            raise ConformanceError(f"{fault} It was last {self.subject.fed}.") from (None if broken else error)

    def __str__(self) -> str:
        return f"{self.subject.model.text}-{self.rule.__name__}"


def cases(*models: Forecaster | str, y: Any = None, xreg: Any = None) -> list[Case]:
    """The checks one by one, for `pytest.mark.parametrize("case", cases(model), ids=str)`."""
    subjects = [Subject(registry.described(model), y, xreg) for model in models]
    return [Case(subject, rule) for subject in subjects for rule in RULES]


def check_forecaster(model: Forecaster | str, y: Any = None, xreg: Any = None) -> None:
    """Raise `ConformanceError`, naming every rule that `model` breaks.

    It is tried on ten years of positive monthly values, or on `y` and `xreg`, whose last rows are held out.
    """
    failures: dict[str, ConformanceError] = {}
    for case in cases(model, y=y, xreg=xreg):
        try:
            case()
        except ConformanceError as error:
            failures[case.rule.__name__] = error
    if failures:
        rules_by_fault: dict[str, list[str]] = {}
        for rule, fault in failures.items():
            rules_by_fault.setdefault(str(fault), []).append(rule)
        lines = "".join(f"\n- {', '.join(rules)}: {fault}" for fault, rules in rules_by_fault.items())
        heading = f"{registry.described(model).text} fails {len(failures)} of {len(RULES)} checks:"
        raise ConformanceError(heading + lines) from next(iter(failures.values())).__cause__
