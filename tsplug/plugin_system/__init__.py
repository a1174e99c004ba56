"""Finds the plugins, and their models by name."""
