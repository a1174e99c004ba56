"""The conformance kit: what the core relies on in any model, as checks that a plugin's author can run."""

from tsplug.testing.kit import Case, ConformanceError, cases, check_forecaster

__all__ = ["Case", "ConformanceError", "cases", "check_forecaster"]
