"""The compiled parts of `ets`. Importing any module here loads numba."""
