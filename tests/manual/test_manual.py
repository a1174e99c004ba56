import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import tsplug

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def run_page(page, folder):
    environment = os.environ | {"PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])}
    command = [sys.executable, Path(__file__).with_name("run_page.py"), page]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)


def with_marks(page):
    needs_r = re.search(r"crosscheck[ (_]|[\"' ]r\.[a-z]|tsplug_r|tsplug r ", text_of(page))
    return pytest.param(page, id=page.name, marks=[pytest.mark.live_r] if needs_r else [])


@pytest.mark.parametrize(
    "page", [with_marks(page) for page in PAGES if re.search("```(python|console)", text_of(page))]
)
def test_the_code_of_a_page_runs(page, tmp_path):
    finished = run_page(page, tmp_path)
    assert finished.returncode == 0, finished.stderr[-3000:]


@pytest.mark.parametrize("block", ["python\n1 + 1  # 3\n", "console\n$ tsplug no-such-command\n"])
def test_a_wrong_page_fails(block, tmp_path):
    (tmp_path / "page.md").write_text(f"```{block}```\n")
    assert run_page(tmp_path / "page.md", tmp_path).returncode


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", re.sub(r"(?s)```.*?```", "", text_of(page))
    ):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(linked), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in text_of(PAGES[0])] == []


def test_the_manual_lists_every_model():
    ours = tsplug.models().query("plugin != 'local'").index
    assert [name for name in ours if f"`{name}`" not in text_of(ROOT / "docs" / "models.md")] == []
