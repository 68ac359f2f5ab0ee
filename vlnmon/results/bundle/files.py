"""The files of some results, laid out as under `outputs/`, without what must not leave."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from bridges.errors import Problem
from bridges.tools.frames import LATEST, SENT_PREFIX
from vlnmon.formats import dumps, loads
from vlnmon.formats.secrets import line_with_a_secret
from vlnmon.formats.summaries import persons_summary
from vlnmon.human.logbook import Logbook
from vlnmon.human.study import Member, Study, studies, study_path
from vlnmon.model import FORMAT, IMPORTED, Played, Result
from vlnmon.model.experiment import PREFIX
from vlnmon.results.bundle.redaction import Redaction
from vlnmon.settings import settings
from vlnmon.store import RunFolder, Trace, folder_of, portable_files, record_path, reported, root
from vlnmon.store.layout import SIDE
from vlnmon.store.trace import IMAGE_SUFFIXES

File = tuple[Path, Path | bytes]
"""Its path below `outputs/`, and the file that it is a copy of, or what it holds."""


def home_of(folder: RunFolder) -> Path:
    """A run's path below `outputs/`. One that was named by its path elsewhere goes with the imports."""
    return Path(folder.path.parent.name if folder.source else root(IMPORTED).name, folder.name)


def participant_of(played: Played) -> str | None:
    return Logbook.named(played.source).participant if played.origin.by_people else None


def study_in(result: Result) -> Study | None:
    return next((study for study in studies() if result.name == study.full_name), None)


def all_played(results: list[Result]) -> list[Played]:
    """With the walks that a study's rules exclude, so that a reviewer can apply those again."""
    excluded = (each for result in results if result.recruitment for each in result.recruitment.excluded)
    return [*(each for result in results for each in result.played), *excluded]


def files_of(results: list[Result], redaction: Redaction, frames: bool) -> Iterator[File]:
    played = {(each.folder, each.index): each for each in all_played(results)}.values()
    runs = dict.fromkeys(RunFolder(each.folder) for each in played if not each.origin.by_people)
    if len(set(map(home_of, runs))) < len(runs):
        raise Problem("Two of these runs have one name. Import one under another name first.")
    for run in runs:
        yield from _copies(run, home_of(run), redaction, frames)
        if run.side != run:
            yield from _copies(run.side, SIDE / home_of(run), redaction, frames)
    yield from _of_people([each for each in played if each.origin.by_people], redaction)
    for study in filter(None, map(study_in, results)):
        stored = for_a_bundle(study, redaction.anonymous).model_dump()
        people = {
            key: {redaction.person(name): own for name, own in stored.pop(key).items()}
            for key in ("assigned", "members")
        }
        stored = {"format": FORMAT} | redaction.value(stored) | people
        yield _below(study_path(study.name)), dumps(stored, 1).encode()
    for name in dict.fromkeys(result.name.partition(":")[0] for result in results):
        yield from ((_below(path), _redacted(path, redaction)) for path in _records_of(name) if path.exists())


def altered_files(results: list[Result], redaction: Redaction) -> list[str]:
    """The lab's own that do not go as they are."""
    runs = {RunFolder(each.folder) for result in results for each in result.played}
    return sorted(
        {
            str(Path(*path.relative_to(run.labs_files).parts[1:]))
            for run in runs
            for path in portable_files(run, run.labs_files)
            if any(map(path.match, redaction.left_out)) or _redacted(path, redaction) != path.read_bytes()
        }
    )


def _records_of(name: str) -> list[Path]:
    if name.startswith(PREFIX):
        return [record_path(folder_of(name)), folder_of(name).progress, *folder_of(name).labs_files.glob("*")]
    return [reported.figures_path(name.removeprefix(reported.PREFIX))] if name.startswith(reported.PREFIX) else []


def _below(path: Path) -> Path:
    return path.relative_to(settings().outputs)


def _copies(folder: RunFolder, home: Path, redaction: Redaction, frames: bool) -> Iterator[File]:
    """A harness's raw stream names its machine in more ways than can be listed, so a blind review does not get it."""
    for path in portable_files(folder):
        within = path.relative_to(folder.path)
        is_labs = path.is_relative_to(folder.labs_files)
        if any(map(path.match, redaction.left_out)):
            continue
        if not is_labs and (path.suffix.lower() in IMAGE_SUFFIXES or path.name.startswith(SENT_PREFIX)):
            if frames and path.name != LATEST:
                yield home / within, path
        elif is_labs or not (redaction.anonymous and folder.raw.name in within.parts):
            content = _redacted(path, redaction)
            if content and (line := line_with_a_secret(path.read_bytes() if is_labs else content)):
                cure = f"Leave that file out: vlnmon export … --leave-out {shlex.quote(path.name)}"
                raise Problem(f"{path} holds a key or a password, at line {line}. {cure}")
            if content or not path.stat().st_size:
                yield home / "/".join(map(redaction.text, within.parts)), content


def _redacted(path: Path, redaction: Redaction) -> bytes:
    """Empty for one that is no text, where it might tell who made it."""
    content = path.read_bytes()
    try:
        text = content.decode()
    except UnicodeDecodeError:
        return b"" if redaction.anonymous else content
    if not redaction.anonymous:
        return redaction.text(text).encode()
    pieces = text.split("\n") if path.suffix in (".jsonl", ".log") else [text]
    return "\n".join(_piece(piece, redaction) for piece in pieces).encode()


def _piece(text: str, redaction: Redaction) -> str:
    """JSON stays JSON, with its keys and numbers."""
    try:
        value = loads(text)
    except (ValueError, RecursionError):
        return redaction.text(text)
    return text if (redacted := redaction.value(value)) == value else dumps(redacted)


def _of_people(played: list[Played], redaction: Redaction) -> Iterator[File]:
    """Their first attempts, which are what counts."""
    by_person = defaultdict(list)
    for each in played:
        by_person[each.source].append(each)
    for name, own in by_person.items():
        logbook = Logbook.named(name)
        participant = logbook.participant and redaction.person(logbook.participant)
        home = RunFolder(_below(Logbook(logbook.split, participant).folder.path))
        records = [each.record for each in own if each.record]
        summary = persons_summary(own[0].origin, participant, logbook.last_summary.split_size, records)
        yield home.summary, dumps(summary, 1).encode()
        logs = ((each.index, Trace.of(each).log) for each in own if each.begun)
        yield from ((home.log(index), _redacted(log, redaction)) for index, log in logs if log.exists())


def for_a_bundle(study: Study, anonymous: bool) -> Study:
    """Of those who withdrew only their number is left, and nobody can join it.

    The times of consent go too, since a recruiting service has them beside its own ids.
    """
    kept = study.kept
    gone = [f"withdrawn-{number}" for number in range(1, len(study.withdrawn) + 1)]
    members = {
        name: study.member(name).model_copy(update={"practised": study.practised(name), "agreed_at": None})
        for name in kept
    }
    people = {
        "assigned": kept | {name: [] for name in gone},
        "members": members | dict.fromkeys(gone, Member(left="withdrew")),
    }
    consent = "The consent form is left out." if anonymous and study.consent else study.consent
    return study.model_copy(update=people | {"completion": None, "closed": True, "consent": consent})
