"""Models written as text, in tsplug's spelling or in R's."""

from tsplug.spelling.r_map import RFunction, from_r, r_function, r_functions
from tsplug.spelling.r_syntax import Argument, Call, Expression, Named, read_call

__all__ = [
    "Argument",
    "Call",
    "Expression",
    "Named",
    "RFunction",
    "from_r",
    "r_function",
    "r_functions",
    "read_call",
]
