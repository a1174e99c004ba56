"""Compiled loops. They load on first use."""
