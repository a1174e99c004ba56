import subprocess
import sys

KERNEL = """
from tsplug.jit import kernel
from mine.constants import STEP

@kernel
def stepped(x):
    return x + STEP
"""
READ_ONLY = """
import os, sys

def refuse_writing(event, details):
    if event == "os.mkdir" or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)):
        raise OSError(30, "Read-only file system")

sys.addaudithook(refuse_writing)
"""


def test_a_kernel_is_cached_until_a_file_that_it_imports_changes(tmp_path):
    (tmp_path / "mine" / "kernels").mkdir(parents=True)
    (tmp_path / "mine" / "kernels" / "steps.py").write_text(KERNEL)

    def run_with(step):
        (tmp_path / "mine" / "constants.py").write_text(f"STEP = {step}")
        command = [sys.executable, "-B", "-c", "from mine.kernels.steps import stepped; print(stepped(1))"]
        finished = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        return int(finished.stdout), "compiling" in finished.stderr

    assert [run_with(1), run_with(1), run_with(2)] == [(2, True), (2, False), (3, True)]


def test_a_cache_that_cannot_be_written_is_read_and_none_is_needed(tmp_path):
    """Root may write anywhere, so the process is made to find every folder read-only."""
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "steps.py").write_text(KERNEL)
    (tmp_path / "mine" / "constants.py").write_text("STEP = 1")

    def run(prelude):
        command = [sys.executable, "-B", "-c", f"{prelude}\nfrom mine.steps import stepped; print(stepped(1))"]
        finished = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        return int(finished.stdout), "compiling" in finished.stderr

    assert [run(READ_ONLY), run(""), run(READ_ONLY)] == [(2, True), (2, True), (2, False)]
