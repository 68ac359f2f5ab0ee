"""ObjectNav's and HM-EQA's files, and subsets of them."""

import gzip
import hashlib
import json
from collections import Counter

import pytest

from bridges.errors import Problem
from bridges.tasks.eqa import PADDING, STARTS
from bridges.tools.answering import letter_in
from bridges.worlds.demo import OBJECTS, QUESTIONS
from tests.support.records import demo_episodes, write_split
from vlnmon.installed import available_splits, find_split
from vlnmon.model import RunSettings
from vlnmon.runs.plan import planned
from vlnmon.runs.request import Local
from vlnmon.runs.sample import sampled
from vlnmon.settings import settings


def write_objects(folder, name, counts):
    """In habitat-lab's layout: a shell, and a file for each scene, in which every id is 0."""
    (folder / "content").mkdir(parents=True)
    (folder / f"{name}.json.gz").write_bytes(gzip.compress(b'{"episodes": []}'))
    (folder / "content/._first.json.gz").write_bytes(b"macOS")
    for scene, count in counts.items():
        episode = {
            "episode_id": "0",
            "scene_id": f"hm3d/val//1-{scene}/{scene}.basis.glb",
            "object_category": "tv_monitor",
        }
        episode |= {"start_position": [0, 0, 0], "start_rotation": [0, 0, 0, 1], "goals": []}
        goal = {"position": [1, 1.5, 1], "view_points": [{"agent_state": {"position": [1, 0.25, 2]}, "iou": 1}]}
        content = {"episodes": [episode] * count, "goals_by_category": {f"{scene}.basis.glb_tv_monitor": [goal]}}
        (folder / f"content/{scene}.json.gz").write_bytes(gzip.compress(json.dumps(content).encode()))
    return folder / f"{name}.json.gz"


def test_objectnavs_files_are_found_beside_a_namesake_with_routes_and_their_ids_name_nothing(outputs):
    write_split(settings().data / "r2r", "val_seen", demo_episodes()[:1])
    write_objects(settings().data / "ovon/val_seen", "val_seen", {"b": 1, "a": 2})
    other = write_objects(settings().data / "ovon/val_unseen", "val_unseen_hard", {"b": 1, "a": 3})
    tasks = {name: split.task.name for name, split in available_splits().items() if "val" in name}
    assert tasks == {"val_seen": "r2r-ce", "ovon.val_seen": "objectnav", "val_unseen_hard": "objectnav"}
    split = find_split("ovon.val_seen")
    assert [split.scene_path(each).name for each in split.episodes] == ["a.basis.glb"] * 2 + ["b.basis.glb"]
    first = split.episodes[0]
    assert (first.instruction, first.targets, first.goals) == ("Find any tv monitor.", [[1, 0.25, 2]], [[1, 0.25, 1]])
    assert split.hash != find_split(other).hash
    with pytest.raises(Problem, match="ids repeat"):
        planned(RunSettings(harness="baseline", split="demo_objects"), Local(episode_ids=("0",)))


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n,,,\r\n",
        lambda text: "Exported today\n" + text.replace("scene,floor", "Scene, Floor"),
    ],
)
def test_questions_as_a_spreadsheet_saves_them_are_the_same_episodes(outputs, tmp_path, saved):
    for name in (QUESTIONS.path.name, STARTS):
        (tmp_path / name).write_bytes(saved(QUESTIONS.path.with_name(name).read_text()).encode())
    split = find_split(tmp_path / QUESTIONS.path.name)
    assert (split.episodes, split.world) == (QUESTIONS.episodes, "demo")


def test_the_demos_questions_cannot_be_guessed_and_its_objects_are_not_at_the_start():
    assert set(Counter(each.answer for each in QUESTIONS.episodes).values()) == {9}
    right = Counter(each.choices["ABCD".index(each.answer)] for each in QUESTIONS.episodes)
    assert max(right.values()) <= 5 and {len(set(each.choices)) for each in QUESTIONS.episodes} == {4}
    assert len({each.category for each in OBJECTS.episodes}) == 6


@pytest.mark.parametrize(
    ("said", "letter"),
    [
        *(
            (said, "B")
            for said in ("B", " b) ", "B. Kitchen", "(b)", "**B**", "Answer: B", "The answer is B.", "kitchen")
        ),
        *((said, "B") for said in ("B - it is in the kitchen", "b kitchen")),
        ("A bedroom", "C"),
        *((said, None) for said in ("", "E", "A or B", "A, B", "B. Hall", "A lamp", "maybe", "B/C", "B, or A")),
        *((said, None) for said in ("A: no. B: no. C: yes", "A, no; it is C", "B. Kitchen or hall", "B. The hall")),
    ],
)
def test_a_letter_is_read_as_it_is_given_and_an_unclear_one_is_none(said, letter):
    assert letter_in(said, dict(zip("ABCD", ["Hall", "Kitchen", "A bedroom", "None"], strict=True))) == letter


def test_the_real_files_load_and_give_mips_draw(reference_data, outputs):
    objects = find_split(reference_data / "real-splits/objectnav/mip100/mip100.json.gz")
    counts = sorted(len(each.targets) for each in objects.episodes)
    assert (len(counts), counts[0], counts[-1], len({each.episode_id for each in objects.episodes})) == (
        100,
        2,
        5712,
        63,
    )
    questions = find_split(reference_data / "real-splits/hm-eqa/questions.csv")
    chances = [1 / sum(choice != PADDING for choice in each.choices) for each in questions.episodes]
    assert (len(chances), round(sum(chances) / 500, 3)) == (500, 0.339)
    assert mark_of(sampled(questions, 100, "mip100")) == "2f9f6e7e3b29"


def mark_of(indices):
    """Of the `indices` of one of MIP's manifests."""
    return hashlib.sha256(json.dumps(indices).encode()).hexdigest()[:12]


def test_a_split_of_hm3ds_shape_gives_mips_draw(outputs, tmp_path):
    """Its ids repeat, so the draw depends on the scenes' names and sizes alone."""
    scenes = """4ok3usBNeis 5cdEh9F2hJL 6s7QHgap2fW DYehNKdT76V Dd4bFSTQ8gi Nfvxx8J5NCo QaLdnwvtxbs TEEsavR23oF
        XB4GS9ShBRE bxsVRursffK cvZr5TUy5C5 mL8ThkuaVTM mv2HUxq3B53 p53SfW6mjZe q3zU7Yy5E5s qyAac8rV8Zk svBbv1Pavdk
        wcojb4TFT35 ziup5kvtCCR"""
    split = find_split(write_objects(tmp_path / "val", "val", dict.fromkeys(scenes.split(), 99) | {"zt1RVoi7PcG": 119}))
    assert mark_of(sampled(split, 100, "mip100")) == "86d69e50e033"
