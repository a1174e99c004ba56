"""Models of a seasonally adjusted series: the parameters."""
