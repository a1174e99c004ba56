"""Regular time grids, and how an index is placed on one."""
