"""Ports an R script: R runs it and records its models, and tsplug fits them again."""

from tsplug_r.porting.result import Port, port

__all__ = ["Port", "port"]
