"""The compiled parts of the diagnostics. Importing any module here loads numba."""
