"""From the user's objects to checked arrays on a grid of times."""
