"""The manual, followed as a reader would."""

import re
import shlex
import subprocess
import sys

import pytest
import typer

from tests.support.lab import REPO
from tests.support.model import observe, step
from tests.support.own import copy_examples
from vlnmon.cli import app

PAGES = [REPO / "README.md", *sorted(REPO.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```\n", re.DOTALL | re.MULTILINE)
RUNNERS = {"sh": ["bash", "-e"], "python": [sys.executable]}


def test_each_link_of_the_manual_leads_somewhere():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            assert (target := page.parent / name if name else page).exists(), (page, name)
            if anchor:
                headings = re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], anchor


def blocks(page):
    """Each with the paragraph before it, its language and its code."""
    parts = FENCED.split(page.read_text())
    return zip((text.strip().rpartition("\n\n")[2] for text in parts[::3]), parts[1::3], parts[2::3], strict=False)


def parse_commands(code):
    """An unknown command or option raises."""
    commands = typer.main.get_command(app).commands
    for line in re.findall(r"^vlnmon (.+)", code, re.MULTILINE):
        name, *arguments = shlex.split(line, comments=True)
        commands[name].make_context(name, arguments)


@pytest.mark.parametrize("page", [page for page in PAGES if "```sh" in page.read_text()], ids=lambda page: page.name)
def test_the_commands_and_examples_of_a_page_work_in_order(page, lab, model):
    model.script = [observe(), step(0), step(0)]
    if "`examples/`" in page.read_text():
        copy_examples(lab)
    printed = ""
    for before, language, code in blocks(page):
        if "<!-- Not run by the tests: " in before:
            parse_commands(code)
        elif saved := re.search(r"Save\sthis\sas\s`(.+?)`", before):
            (lab.folder / saved[1]).write_text(code)
        elif language in RUNNERS:
            (lab.folder / "block").write_text(code)
            command = [*RUNNERS[language], "block"]
            done = subprocess.run(command, cwd=lab.folder, env=lab.env, capture_output=True, text=True, timeout=900)
            assert done.returncode == 0, code + done.stdout + done.stderr
            printed = done.stdout
        elif language == "text":
            assert " ".join(code.split()) in " ".join(printed.split()), printed
