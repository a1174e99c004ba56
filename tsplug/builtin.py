"""What the core itself registers, through the same hooks as any plugin."""

from tsplug.datasets import tsplug_datasets as tsplug_datasets
