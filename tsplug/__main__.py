"""Lets `python -m tsplug` stand for the `tsplug` command."""

from tsplug.cli import main

if __name__ == "__main__":
    main()
