"""TBATS and BATS: the parameters."""
