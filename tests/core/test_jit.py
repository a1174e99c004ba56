import subprocess
import sys

KERNEL = """
from tsplug.jit import kernel
from mine.constants import STEP

@kernel
def stepped(x):
    return x + STEP
"""


def test_a_kernel_is_cached_until_a_file_of_its_package_changes(tmp_path):
    (tmp_path / "mine" / "kernels").mkdir(parents=True)
    (tmp_path / "mine" / "kernels" / "steps.py").write_text(KERNEL)

    def run_with(step):
        (tmp_path / "mine" / "constants.py").write_text(f"STEP = {step}")
        command = [sys.executable, "-B", "-c", "from mine.kernels.steps import stepped; print(stepped(1))"]
        finished = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        return int(finished.stdout), "compiling" in finished.stderr

    assert [run_with(1), run_with(1), run_with(2)] == [(2, True), (2, False), (3, True)]
