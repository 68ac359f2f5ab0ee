"""Which results may be paired, pooled or joined."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from operator import attrgetter
from pathlib import Path

from bridges.errors import Problem
from bridges.tasks.task import Measure
from vlnmon.model.cost import Spend
from vlnmon.model.episode_list import format_episodes
from vlnmon.model.model_names import same_model
from vlnmon.model.origin import Origin
from vlnmon.model.result import Result, Retests
from vlnmon.model.run_settings import SETTINGS
from vlnmon.model.used_files import UsedFiles


def mismatch(a: Result, b: Result) -> str | None:
    """Why the two may be neither pooled nor paired."""
    if reported := next((each for each in (a, b) if each.reported), None):
        return f"{reported.name} is a paper's figures, and has no episodes."
    if a.scores and b.scores and a.origin.task.success.label != b.origin.task.success.label:
        return f"{a.name} is of {a.origin.task.title}, and {b.name} of {b.origin.task.title}."
    if why := a.identity.other_ruler(b.identity, a.name, b.name):
        return why
    differing = [i for i, record in b.scores.items() if i in a.scores and not record.is_of(a.scores[i].episode_id)]
    return f"The episode ids of {a.name} and {b.name} differ at {format_episodes(differing)}." if differing else None


def require_alike(a: Result, b: Result) -> None:
    if why := mismatch(a, b):
        raise Problem(f"{why} They cannot be paired or pooled.")


def split_labels(origins: Iterable[Origin]) -> Callable[[Origin], str | None]:
    """A split goes by its name, and with the start of its hash where these have two of that name."""
    known = {(origin.world, origin.split, origin.split_hash) for origin in origins if origin.split_hash}
    uses = Counter((world, name) for world, name, _ in known)

    def label(origin: Origin) -> str | None:
        is_one_of_two = origin.split_hash and uses[origin.world, origin.split] > 1
        return f"{origin.split} {str(origin.split_hash)[:6]}" if is_one_of_two else origin.split

    return label


def grouped(results: list[Result]) -> list[list[Result]]:
    """Runs that have one identity, and were asked for the same episodes, together. Every other result is alone."""
    groups: list[_Group] = []
    open_to: dict[object, list[_Group]] = defaultdict(list)
    for each in results:
        may_be_pooled = each.origin.by_a_harness and not (each.repeats or each.origin.stands_apart)
        alike = open_to[each.identity.key, tuple(each.by_index)] if may_be_pooled else []
        if not any(group.admit(each) for group in alike):
            (group := _Group()).admit(each)
            alike.append(group)
            groups.append(group)
    return [group.members for group in groups]


def repeats(results: list[Result]) -> list[list[Result]]:
    return [group for group in grouped([each for each in results if each.scored]) if len(group) > 1]


def _of_one_model(runs: list[Result]) -> bool:
    """An alias may stand for another model by the next run."""
    first = [run.answered_by[0] for run in runs if run.answered_by]
    return all(same_model(first[0], each) for each in first)


def scored_alike(runs: Iterable[Result]) -> bool:
    """Those that have any score have it for the same episodes."""
    return len({frozenset(run.scores) for run in runs if run.scores}) < 2


def files_that_vary(results: Iterable[Result]) -> list[str]:
    """Those that some of them read with other bytes than others."""
    marks = defaultdict(set)
    for path, mark in (pair for each in results for pair in each.identity.files.items()):
        marks[path].add(mark)
    return [path for path, own in marks.items() if len(own) > 1]


@dataclass
class _Group:
    members: list[Result] = field(default_factory=list)
    folders: set[Path] = field(default_factory=set)
    files: dict[str, str] = field(default_factory=dict)
    ids: dict[int, str | int] = field(default_factory=dict)

    def admit(self, run: Result) -> bool:
        """Unless it shares a walk with a member, or was measured otherwise."""
        folders = {each.played[0].folder for each in run.shards or [run] if each.played}
        same_ids = all(record.is_of(self.ids.get(index)) for index, record in run.scores.items())
        other_ruler = self.members and self.members[0].identity.other_ruler(run.identity, "", "")
        other_files = any(self.files.get(path, mark) != mark for path, mark in run.identity.files.items())
        other_model = not _of_one_model([*self.members[:1], run])
        if other_ruler or other_files or other_model or not same_ids or self.folders & folders:
            return False
        self.members.append(run)
        self.folders |= folders
        self.files |= run.identity.files
        self.ids |= {index: record.episode_id for index, record in run.scores.items() if record.episode_id is not None}
        return True


def pooled(name: str, runs: list[Result], absent: tuple[str, ...] = ()) -> Result:
    """A cell: repeats, as one result."""
    return Result(
        name=name,
        origin=_with_files_of(runs[0].origin, runs),
        played=sorted((each for run in runs for each in run.played), key=attrgetter("index")),
        spend=sum((run.spend for run in runs), Spend()),
        state=next((run.state for run in runs if run.state != "finished"), "incomplete" if absent else "finished"),
        damage=next((run.damage for run in runs if run.damage), None),
        repeats=tuple(runs),
        retests=Retests.of_parts(runs),
        absent=absent,
        labs_measures=_labs_measures_of(runs),
    )


def _labs_measures_of(parts: list[Result]) -> tuple[Measure, ...]:
    return tuple(dict.fromkeys(measure for part in parts for measure in part.labs_measures))


def _with_files_of(origin: Origin, parts: list[Result]) -> Origin:
    read = {path: versions for part in reversed(parts) for path, versions in part.origin.files.read.items()}
    return replace(origin, files=UsedFiles(read))


def joined(shards: list[Result]) -> Result:
    whole, *rest = shards
    for shard in rest:
        _require_shards(whole, shard)
        played = [*whole.played, *shard.played]
        furthest = {each.index: each for each in sorted(played, key=lambda each: each.begun)}
        scored = whole.scores | shard.scores
        kept = [each for each in played if each.score or (each.index not in scored and each is furthest[each.index])]
        hashes = shard.origin.hashes | whole.origin.hashes
        origin = replace(whole.origin, world=whole.origin.world or shard.origin.world, hashes=hashes)
        whole = Result(
            name=f"{whole.name}+{shard.name}",
            origin=_with_files_of(origin, [whole, shard]),
            played=sorted(kept, key=lambda each: each.index),
            spend=whole.spend + shard.spend,
            state=shard.state if whole.state == "finished" else whole.state,
            damage=whole.damage or shard.damage,
            summarised=whole.summarised and shard.summarised,
            shards=(*(whole.shards or [whole]), shard),
            retests=Retests.of_parts([whole, shard]),
            labs_measures=_labs_measures_of([whole, shard]),
        )
    return whole


def unrecorded_terms(a: Result, b: Result) -> list[str]:
    """The settings that one of the two has, and that another program did not record for the other."""
    differences = a.identity.differences(b.identity).items()
    return [
        name
        for name, pair in differences
        if name in SETTINGS and SETTINGS[name].role != "who"
        if any(value is None and not each.origin.ours for value, each in zip(pair, (a, b), strict=True))
    ]


def _require_shards(whole: Result, shard: Result) -> None:
    require_alike(whole, shard)
    refusal = f"{whole.name} and {shard.name} are no shards"
    if apart := next((each for each in (whole, shard) if each.origin.stands_apart), None):
        raise Problem(f"{refusal}: {apart.name} is {apart.origin.stands_apart}.")
    if twice := whole.scores.keys() & shard.scores.keys():
        raise Problem(f"{refusal}: both scored episodes {format_episodes(twice)}.")
    ours, theirs = ({each.agent.memory[0] for each in run.scored if each.agent.memory} for run in (whole, shard))
    if ours & theirs:
        raise Problem(f"{refusal}: each kept its own memory, where one run would have had one.")
    for earlier in whole.shards or [whole]:
        unknown = unrecorded_terms(earlier, shard)
        unlike = [name for name in earlier.identity.differences(shard.identity) if name not in unknown]
        if unlike or earlier.origin.kind != shard.origin.kind:
            raise Problem(f"{refusal}: they differ in {', '.join(unlike) or 'kind'}.")
    if not _of_one_model([whole, shard]):
        raise Problem(f"{refusal}: different models answered.")
