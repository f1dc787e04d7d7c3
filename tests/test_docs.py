"""The manual: its examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import cv2
import pytest
from support.color_scenes import PAINTS, scene

from foveate.cli import _parser, main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    pattern = rf"(?<!<!-- not run -->\n)^```{language}\n(.*?)^```"
    return re.findall(pattern, page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("foveate ")]


@pytest.fixture
def samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["demo", "--seconds", "0.7", "-o", "clip.mp4"]) == 0
    photo = cv2.resize(scene(list(PAINTS), 0)[0], (640, 480))
    cv2.imwrite("photo.jpg", cv2.circle(photo, (320, 240), 35, (160, 170, 20), -1))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_the_python_examples_run(page, samples):
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), {"__name__": "__main__"})


def test_the_command_line_examples_run(samples):
    statuses = [main(words) for words in commands(ROOT / "docs" / "cli.md")]
    assert set(statuses) == {0}


def test_every_command_in_the_manual_is_a_valid_one():
    every = [words for page in PAGES for words in commands(page)]
    assert {_parser(words).parse_args(words).command for words in every} >= {"run", "ros", "score"}


@each_page
def test_links_lead_to_files_and_headings(page):
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
