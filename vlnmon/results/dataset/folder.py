"""A data set's folder. Each walk is made aside and moved in whole, so the command goes on after a kill."""

import contextlib
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Protocol

from bridges.errors import Conflict, Problem
from vlnmon.formats import Json, read_json, write_json, writing_to
from vlnmon.formats.records import write_record
from vlnmon.model import Played, Result, as_name, hash_of_text
from vlnmon.results.captions import full_source
from vlnmon.results.dataset.atif import Atif
from vlnmon.results.dataset.card import card
from vlnmon.results.dataset.vln import Vln
from vlnmon.results.failures.groups import walks
from vlnmon.store.liveness import lock_file

ONLY = ("succeeded", "failed")
_ASKED = "dataset.json"
_WALK = "walk.json"


class Layout(Protocol):
    walks: str
    """The folder that has one for each walk."""
    about: str

    def write(self, played: Played, folder: Path) -> Json:
        """Returns what its index needs of the walk. A Problem says why that cannot be in it."""

    def write_index(self, to: Path, walks: Iterator[tuple[Path, Json]]) -> None: ...

    def close(self) -> None: ...


LAYOUTS: dict[str, Callable[[int | None], Layout]] = {"vln": Vln, "atif": Atif}


def chosen(results: list[Result], only: str | None) -> list[Played]:
    """Scene by scene, since loading one is slow."""
    if only not in (None, *ONLY):
        raise Problem(f"--only takes {' or '.join(ONLY)}, not {only!r}.")
    found = [(played, record) for played, record in walks(results) if only in (None, ONLY[not record.passed])]
    if not found:
        raise Problem(f"There is no scored walk{f' that {only}' if only else ''}.")
    return [played for played, _ in sorted(found, key=lambda pair: (str(pair[0].origin.split), str(pair[1].scene_id)))]


def write_dataset(
    results: list[Result], played: list[Played], to: Path, form: str, width: int | None, advance: Callable[[], object]
) -> tuple[int, dict[str, list[Played]]]:
    """Returns how many walks it has, and those that are left out, by why."""
    if form not in LAYOUTS:
        raise Problem(f"Unknown format {form!r}: choose from {', '.join(LAYOUTS)}.")
    left_out: dict[str, list[Played]] = defaultdict(list)
    chosen = {(each.folder, each.index) for each in played}
    for each in (each for result in results if result.recruitment for each in result.recruitment.excluded):
        if each.score and (each.folder, each.index) not in chosen:
            left_out["A rule of its study excludes its participant."].append(each)
    made: dict[Path, Played] = {}
    with writing_to(to), _taken(to, {"format": form, "rgb_resolution": width}):
        with contextlib.closing(LAYOUTS[form](width)) as layout:
            for each in played:
                try:
                    made[_made(layout, each, to)] = each
                except Conflict:  # this machine cannot play it, which no later walk would mend
                    raise
                except Problem as problem:
                    left_out[str(problem)].append(each)
                advance()
        if not made:
            raise Problem(f"No walk can be in it. {' '.join(list(left_out)[:3])}")
        for stale in set((to / layout.walks).iterdir()) - made.keys():
            shutil.rmtree(stale) if (stale / _WALK).exists() else None
        layout.write_index(to, ((folder.relative_to(to), read_json(folder / _WALK) or {}) for folder in made))
        (to / "README.md").write_text(
            card(to.resolve().name, layout.about, [*made.values()], left_out), encoding="utf-8"
        )
    return len(made), left_out


@contextlib.contextmanager
def _taken(to: Path, asked: Json) -> Iterator[None]:
    to.mkdir(parents=True, exist_ok=True)
    if any(path.name[0] != "." for path in to.iterdir()) and read_json(to / _ASKED) != asked:
        raise Conflict(f"{to} holds something other than a data set of this format and size. Choose an empty folder.")
    with lock_file(to / ".lock", f"Another command is writing {to}."):
        write_json(to / _ASKED, asked)
        yield


def _made(layout: Layout, played: Played, to: Path) -> Path:
    """Its name changes with the walk, so one whose score was replaced is made again."""
    mark = hash_of_text(repr((full_source(played), played.index, played.score and write_record(played.score))))[:6]
    folder = to / layout.walks / f"{as_name(played.source)[-60:]}_{played.index}_{mark}"
    if not folder.exists():
        shutil.rmtree(draft := to / ".walk", ignore_errors=True)
        draft.mkdir()
        try:
            write_json(draft / _WALK, layout.write(played, draft), indent=None)
            folder.parent.mkdir(exist_ok=True)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return folder
