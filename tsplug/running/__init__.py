"""Runs a model over many folds, on cores or on a cluster."""
