"""Presses Ctrl-C during a fit that would not end."""

import signal
import subprocess
import sys

import pytest


def assert_stops(warm_up, endless):
    if sys.platform == "win32":
        pytest.skip("sends a POSIX signal")
    program = f"""
import signal, threading, numpy as np, tsplug
signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background inherits SIG_IGN
{warm_up}
threading.Timer(1, print, ["fitting"], dict(flush=True)).start()
{endless}
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        try:
            child.stdout.readline()
            child.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=60)[1].splitlines()[-1]
        finally:
            child.kill()
