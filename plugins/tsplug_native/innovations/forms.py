"""The seasonal forms of complex exponential smoothing."""

FORMS = ("none", "simple", "partial", "full")
NONE, SIMPLE, PARTIAL, FULL = range(len(FORMS))
