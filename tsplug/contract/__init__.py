"""What passes between the core and a plugin."""
