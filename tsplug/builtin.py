"""What the core itself registers, through the same hooks as any plugin."""
