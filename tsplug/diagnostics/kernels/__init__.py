"""Compiled code, in a folder of its own because a change anywhere in a kernel's folder recompiles it."""
