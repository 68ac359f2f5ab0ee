"""A study as its owner asks for it, in a file or on the page, and the study that is made of that."""

import random
import time
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field

from bridges.body import STEP_BUDGET
from bridges.errors import Problem
from bridges.splits import SUFFIXES, Split
from bridges.tools.conditions import BARE
from bridges.worlds.demo import PRACTICE, PRACTICE_NAMES, PRACTICES
from vlnmon.formats import Json, read_text
from vlnmon.formats.yaml_files import MAX_BYTES, YamlFile
from vlnmon.human.logbook import Logbook
from vlnmon.human.participants import parse_participants
from vlnmon.human.seats import SEATS
from vlnmon.human.study import (
    Completion,
    Exclusions,
    Study,
    hashes_of,
    one_change_at_a_time,
    studies,
    study_path,
    write_study,
)
from vlnmon.installed import find_split
from vlnmon.model import RowName, RunSettings, parse_episodes
from vlnmon.parts.by_name import body_for, protocol_named
from vlnmon.runs import protocols
from vlnmon.runs.checks import require_ready
from vlnmon.store import check_name

MAX_PARTICIPANTS = 1000
IDLE_MINUTES = 30
PRACTICE_TRIES = 2


def _as_text(given: Any) -> Any:
    return ",".join(map(str, given)) if isinstance(given, list) else given


class StudyDesign(BaseModel, extra="forbid"):
    name: str = ""
    split: str | None = None
    participants: list[str] | str = []
    places: Annotated[int, Field(ge=1, le=MAX_PARTICIPANTS)] | None = None
    episodes_each: int
    episodes: Annotated[str | None, BeforeValidator(_as_text)] = None
    """Those that are given out. By default all."""
    language: Annotated[str | None, BeforeValidator(_as_text)] = None
    seed: int = 0
    body: str | None = None
    protocol: str | None = None
    consent: str | None = None
    """Markdown. A file gives its path."""
    completion: Completion | None = None
    idle_minutes: Annotated[float, Field(gt=0, allow_inf_nan=False)] = IDLE_MINUTES
    practice_tries: Annotated[int, Field(ge=1, le=10)] | None = None
    exclude: Exclusions = Exclusions()
    scripted: bool = False
    label: str | None = None
    group: str | None = None


def read_design(path: Path) -> StudyDesign:
    file = YamlFile(path)
    design = file.read(StudyDesign)
    design.name = design.name or path.stem
    if design.split and design.split.endswith(SUFFIXES):
        raise file.fault(("split",), "A study takes a split by its name. Put its files under VLNMON_DATA")
    if design.consent:
        form = path.parent / Path(design.consent).expanduser()
        if "\n" in design.consent or len(design.consent) > 250 or not form.is_file():
            raise file.fault(("consent",), f"This must be the path of a Markdown file, and {str(form)[:200]!r} is none")
        if form.stat().st_size > MAX_BYTES:
            raise file.fault(("consent",), f"{form} is larger than 1 MB")
        if not (text := read_text(form, "consent form").strip()):
            raise file.fault(("consent",), f"{form} is empty")
        design.consent = text
    return design


def planned_study(design: StudyDesign) -> Study:
    """Nothing is written."""
    split = find_split(design.split)
    given = design.participants
    people = parse_participants(given) if isinstance(given, str) else [check_name(p, "participant") for p in given]
    if split.name in PRACTICE_NAMES:
        raise Problem("Participants practise on that split: choose another.")
    if bool(people) == bool(design.places) or len(people) > MAX_PARTICIPANTS:
        raise Problem(f"Give either from 1 to {MAX_PARTICIPANTS} participant ids, or a number of places.")
    if design.places and not design.consent:
        raise Problem("A study that anyone can join needs a consent form: give `consent`.")
    if len({each.lower() for each in people}) < len(people):  # macOS takes P1 and p1 for one folder
        twice = Counter(each.lower() for each in people).most_common(1)[0][0]
        raise Problem(f"The id {twice!r} is given twice.")
    pool = episodes_of(design)
    if not 1 <= (each := design.episodes_each) <= len(pool):
        raise Problem(f"Each participant can have from 1 to {len(pool)} episodes, not {each}.")
    if (design.exclude.fewer_walks_than or 0) > each:
        raise Problem(f"Each participant has {each} episodes, so fewer_walks_than would exclude them all.")
    shares = assign(design.places or len(people), each, pool, design.seed)
    return Study(
        **design.model_dump(include={"seed", "language", "consent", "completion", "idle_minutes", "exclude"}),
        **_ruler(design, split),
        name=check_name(design.name, "study"),
        created_at=time.time(),
        practice=PRACTICES.get(split.task.name, PRACTICE).name,
        practice_tries=design.practice_tries or (PRACTICE_TRIES if design.places else 1),
        assigned=dict(zip(people, shares, strict=False)),
        places=shares if design.places else [],
        scripted=design.scripted,
        row=RowName(label=design.label, group=design.group),
    )


def create_study(design: StudyDesign) -> Study:
    study = planned_study(design)
    require_ready(find_split(design.split), {index for own in study.shares for index in own})
    with one_change_at_a_time():
        if study_path(study.name).exists():
            raise Problem(f"A study named {study.name!r} exists: choose another name.")
        taken = {person.lower() for each in studies() for person in each.assigned}
        for participant in study.assigned:
            if participant.lower() in taken:
                raise Problem(f"The id {participant!r} belongs to another study.")
            if Logbook(study.split, participant).history():
                raise Problem(f"{participant!r} has walked {study.split} before: choose another id.")
        write_study(study)
    for participant in study.assigned:
        SEATS[participant].end("idle")  # a walk that is loaded there is none of the study's
    return study


def assign(people: int, each: int, episodes: list[int], seed: int) -> list[list[int]]:
    """Everybody gets the episodes that have been given out least, so no two counts differ by more than one."""
    dice = random.Random(seed)
    given = Counter[int]()
    shares = []
    for _ in range(people):
        chosen = sorted(dice.sample(episodes, len(episodes)), key=given.__getitem__)[:each]
        shares.append(dice.sample(chosen, each))
        given.update(chosen)
    return shares


def episodes_of(design: StudyDesign) -> list[int]:
    """All that may be given out."""
    split = find_split(design.split)
    count = len(split.episodes)
    asked = range(count) if design.episodes is None else parse_episodes(design.episodes, count)
    return sorted({*asked} & {*split.in_language(design.language)}) if design.language else list(asked)


def _ruler(design: StudyDesign, split: Split) -> Json:
    """What a run of that protocol or body would have."""
    where = {"split": split.name, "world": split.world, "hashes": hashes_of(split)}
    if not (name := design.protocol):
        return where | {"body": body_for(split, design.body), "step_budget": STEP_BUDGET}
    fixed, body = protocols.fixed_by(name), protocols.body_of(name)
    if design.body not in (None, body.name):
        raise Problem(f"The protocol {name} fixes the body. Leave it out, or name no protocol.")
    protocols.require_kept(RunSettings(protocol=name, condition=BARE.name), None, split.task)
    limits = {key: fixed[key] for key in ("rgb_resolution", "step_budget")}
    return where | limits | {"protocol": name, "body": body, "measures": protocol_named(name).measures}
