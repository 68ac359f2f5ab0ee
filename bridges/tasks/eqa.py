"""Embodied questions: look round a building, and choose an answer. The files are HM-EQA's."""

from __future__ import annotations

import ast
import csv
import io
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, Iterator

from bridges.actions import DOWN, FORWARD, LOOKS, MOVES, Action
from bridges.body import HM_EQA, facing
from bridges.episodes import Episode, numbers_in
from bridges.errors import Problem
from bridges.split_files import unzipped
from bridges.tasks.r2r_ce import LENGTH, STEPS
from bridges.tasks.task import Measure, Task, Walk

STARTS = "scene_init_poses.csv"
PADDING = "(Do not choose this option)"
_ANSWERS = {
    letter: Action(
        number, f"ANSWER_{letter}", f"answer {letter}", ends=True, keys=f"{letter.lower()} {letter}", says=letter
    )
    for number, letter in enumerate("ABCD", DOWN + 1)
}
_BRIEFING = """\
You control a robot inside a building. These tools are your only way to see and to move:

{tools}

Look round until you can answer this question:

{instruction}

- Give the letter of your choice to answer. That ends the episode, and cannot be undone. No answer is a wrong answer.
- You have {step_budget} steps, turns included, and at most {max_turns} replies. You can still answer when the steps \
are spent.
- Moving shows you nothing, so observe again after each move. Walls and furniture block the robot silently.
- Turning on the spot is a way to look around.
- You are on your own: nobody will help. Keep using the tools until you have answered.
"""


def _rows(path: Path, data: bytes, first: str) -> list[dict[str, str]]:
    """Below the line that has the heading `first`, whose separator is the file's."""
    try:
        text = data.decode("utf-8-sig")
        if not (head := re.search(rf"(?im)^.*\b{first}\b.*$", text := text.replace("\r\n", "\n").replace("\r", "\n"))):
            raise Problem(f"{path} has no column with the heading {first}.")
        table = csv.reader(
            io.StringIO(text[head.start() :]), delimiter=max(",;\t", key=head[0].count), skipinitialspace=True
        )
        headings, *rows = ([cell.strip() for cell in row] for row in table if any(map(str.strip, row)))
    except UnicodeDecodeError as error:
        raise Problem(f"{path} is not UTF-8 text: save it as UTF-8.") from error
    except csv.Error as error:
        raise Problem(f"{path} is not CSV: {error}.") from error
    return [dict(zip(map(str.lower, headings), row)) for row in rows]


def _entries(path: Path, data: bytes) -> Iterator[tuple[Any, Any]]:
    questions = _rows(path, data, "choices")
    starts = _rows(file := path.with_name(STARTS), unzipped(file), "scene_floor")
    by_floor = {row.get("scene_floor"): row for row in starts}
    return ((row, by_floor) for row in questions)


def _choices_in(text: str) -> list[str]:
    try:
        choices = ast.literal_eval(text[:10_000])
    except (ValueError, SyntaxError, MemoryError, RecursionError):
        choices = None
    if not (isinstance(choices, list) and 2 <= len(choices) <= len(_ANSWERS)):
        raise ValueError(f"its choices are {text[:60]}, and not a list of two to four texts")
    return list(map(str, choices))


def _episode(index: int, row: Any, starts: Any) -> Episode:
    scene, choices, answer = row["scene"], _choices_in(row["choices"]), row["answer"].upper()
    if (floor := f"{scene}_{re.sub(r'[.]0+$', '', row['floor'])}") not in starts:
        raise ValueError(f"{STARTS} has no start for {floor}")
    if answer not in list(_ANSWERS)[: len(choices)]:
        raise ValueError(f"its answer is {answer[:20]!r}, and not the letter of a choice")
    *position, heading = numbers_in([float(starts[floor][f"init_{each}"]) for each in (*"xyz", "angle")], 4, "start")
    return Episode(
        index=index,
        episode_id=str(index),
        scene_id=scene if scene.endswith(".glb") else f"{scene}/{scene[6:]}.basis.glb",
        instruction="\n".join([row["question"], *map("{}. {}".format, _ANSWERS, choices)]),
        start_position=position,
        start_rotation=facing(heading),
        goals=[],
        reference_path=[],
        locations=None,
        category=row.get("label") or None,
        choices=choices,
        answer=answer,
    )


def _is_right(walk: Walk) -> bool:
    return walk.stopped and walk.actions[-1] == _ANSWERS[str(walk.episode.answer)].number


def _chance(walk: Walk) -> float:
    return 1 / max(1, sum(choice != PADDING for choice in walk.episode.choices or ()))


TASK = EQA = Task(
    name="eqa",
    title="EQA",
    actions=(*MOVES, *LOOKS, *_ANSWERS.values()),
    measures=(
        Measure.rate("success", "Acc", _is_right, "Accuracy", binary=True),
        replace(Measure.rate("chance", "Chance", _chance), better=None),
        replace(LENGTH, listed=False),
        replace(STEPS, compute=lambda walk: len(walk.actions) - walk.stopped),
    ),
    leads=("success", "chance"),
    goal_radius=0,
    body=HM_EQA.name,
    briefing=_BRIEFING,
    first_prompt="The robot is somewhere in the building. Observe first, then look for the answer.",
    aim="Look round until you can answer the question.",
    suffix=".csv",
    scene_folders=("hm3d/train", "hm3d/val", "hm3d_v0.2/train", "hm3d_v0.2/val", "hm3dsem", "hm3d", ""),
    more_files=lambda path: [path.with_name(STARTS)],
    entries=_entries,
    read=_episode,
    causes=(
        ("no answer", lambda walk: not walk.stopped),
        ("answered from the start", lambda walk: walk.poses and FORWARD not in walk.actions),
        ("wrong answer", lambda walk: True),
    ),
)
