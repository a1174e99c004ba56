"""Ends an R script, and all that it started, once its parent stops waiting for it or is killed.

The input is the script's process id, and a second word if it ended by itself. The arguments are folders to remove.
"""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

if __name__ == "__main__" and len(said := sys.stdin.read().split()) == 1:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", said[0]], check=False)
    else:
        with suppress(ProcessLookupError):
            os.killpg(int(said[0]), signal.SIGKILL)
    for folder in sys.argv[1:]:
        shutil.rmtree(folder, ignore_errors=True)
