"""The compiled recursions and their searches."""
