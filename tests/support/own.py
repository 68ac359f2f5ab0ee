"""A lab's own files, in its folder."""

import shutil
import textwrap

from tests.support.lab import REPO

SMALL = ("--rgb-resolution", 64)


def write(lab, **files):
    """`agent_py` is agent.py."""
    for name, text in files.items():
        (lab.folder / ".".join(name.rsplit("_", 1))).write_text(textwrap.dedent(text))


def copy_examples(lab):
    shutil.copytree(REPO / "examples", lab.folder, dirs_exist_ok=True)


def run(lab, harness, *more, name="run", episodes="0", ok=True):
    return lab.vlnmon("run", "--harness", harness, "--episodes", episodes, "--name", name, *SMALL, *more, ok=ok)


def said(lab, name="run", index=0):
    return [event["text"] for event in lab.events(name, index) if event["kind"] == "assistant_text"]


def replies(lab, name="run", index=0):
    return [event for event in lab.events(name, index) if event["kind"] == "tool_result"]
