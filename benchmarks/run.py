"""Runs the named benchmarks, or all of them, each in a process of its own, and prints their tables as Markdown."""

import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent
NOT_TIMINGS = ("harness", "run", "parity")  # the starts of their names


def main() -> int:
    known = sorted(path.stem for path in FOLDER.glob("*.py") if not path.stem.startswith(NOT_TIMINGS))
    topics = sys.argv[1:] or known
    if unknown := set(topics) - set(known):
        sys.exit(f"There is no benchmark {min(unknown)!r}. Choose from: {', '.join(known)}.")
    failed = []
    for topic in topics:
        print(f"\n## {topic}", flush=True)
        if subprocess.run([sys.executable, FOLDER / f"{topic}.py"], check=False).returncode:
            failed.append(topic)
    if failed:
        print(f"\nFailed: {', '.join(failed)}", file=sys.stderr)
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
