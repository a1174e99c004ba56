"""Croston's method, classical Holt-Winters and the autoregressive network: the parameters."""
