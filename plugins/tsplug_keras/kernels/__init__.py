"""Compiled code. It has its own folder because a change to any file beside a kernel compiles it again."""
