"""Turn a request into a plan. Whatever can be refused is refused here, and nothing is written."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from bridges.body import Body
from bridges.errors import Conflict, Problem
from bridges.splits import Split
from bridges.tools.conditions import Terms
from vlnmon.harnesses.harness import Harness, missing_extra
from vlnmon.installed import find_split
from vlnmon.lab.probe import probed
from vlnmon.model import Method, Origin, Price, RunSettings, format_episodes, parse_episodes
from vlnmon.parts.by_name import body_for, entries_for, harness_of, terms_of
from vlnmon.runs import protocols, provenance, standard
from vlnmon.runs.briefing import read_briefing
from vlnmon.runs.checks import require_ready
from vlnmon.runs.memories import memory_from
from vlnmon.runs.options import options_of
from vlnmon.runs.request import NAMES_ONLY, Local
from vlnmon.runs.validation import (
    checked,
    prices_for,
    require_effort,
    require_instructions,
    require_no_secret,
    require_vouched,
)


@dataclass(frozen=True)
class Plan:
    spec: RunSettings
    split: Split
    body: Body
    episodes: list[int]
    prices: dict[str, Price]
    """The lab's own, as they stood at the start."""
    method: Method | None
    """Its files and tools are known once it has been through `with_code`."""
    local: Local

    @property
    def harness(self) -> Harness:
        return harness_of(self.spec, self.method)

    @property
    def terms(self) -> Terms:
        return terms_of(self.spec, self.method, self.body, self.split.task)

    def with_settings(self, **changes: object) -> Self:
        return replace(self, spec=self.spec.model_copy(update=changes))

    @property
    def origin(self) -> Origin:
        """A standard run is asked for all hundred, whichever it plays now."""
        asked = parse_episodes(standard.EPISODES, len(self.split.episodes)) if self.spec.standard else self.episodes
        return provenance.new_origin(self.spec, self.split, self.body, self.method, asked, self.local)


def planned(request: RunSettings, local: Local = NAMES_ONLY, budgeted: bool = False) -> Plan:
    spec = protocols.pinned(request)
    spec = standard.pinned(spec) if spec.standard else spec
    entries = entries_for(spec, local.agent)
    harness = harness_of(spec, entries)
    if spec.briefing is None and entries and entries.condition and entries.condition.briefing:
        local = replace(local, briefing_file=(file := Path(entries.condition.briefing).expanduser()))
        spec = spec.model_copy(update={"briefing": read_briefing(file)})
    spec = checked(spec, harness)
    require_no_secret(entries and entries.model_dump(), "Its entry in vlnmon.yaml")
    if local.terminal and (spec.detach or local.ray or not (entries and entries.has_python)):
        raise Problem("--debug is for a Python agent or tool of your own, and takes neither --detach nor --ray.")
    named = local.split_file or spec.split
    split = standard.split_named(named) if spec.standard else find_split(named)
    if local.episode_ids:
        spec = spec.model_copy(update={"episodes": format_episodes(_indices_of(local.episode_ids, split))})
    if spec.language is not None:
        spec = spec.model_copy(update={"episodes": format_episodes(_in_language(spec, split))})
    episodes = parse_episodes(spec.episodes, len(split.episodes))
    protocols.require_kept(spec, entries, split.task)
    body = (
        protocols.body_of(spec.protocol) if spec.protocol else body_for(split, spec.body).as_among(local.earlier_bodies)
    )
    width = spec.recorded("rgb_resolution") or body.frame[0]
    require_installed(harness, local.ray)
    require_effort(spec, harness)
    require_vouched(spec, entries, budgeted)
    require_instructions(spec, split, episodes)
    spec = spec.model_copy(
        update={"options": options_of(spec, entries), "memory_from": memory_from(spec, entries, split, episodes)}
    )
    whole = RunSettings.model_validate(
        spec.model_dump() | {"split": split.name, "body": body.name, "rgb_resolution": width}
    )
    return Plan(whole, split, body, episodes, prices_for(spec, harness, budgeted), entries, local)


def with_code(plans: list[Plan]) -> list[Plan]:
    """Each pair of a lab's harness and condition is imported once."""
    alike = {(plan.spec.harness, plan.spec.condition): plan for plan in plans}
    methods = {names: one.method and probed(one.method, *names, one.local.variables) for names, one in alike.items()}
    return [replace(plan, method=methods[plan.spec.harness, plan.spec.condition]) for plan in plans]


def require_playable(plans: list[Plan]) -> None:
    """On this machine, now."""
    needs: dict[tuple[Split, str], list[Plan]] = defaultdict(list)
    for plan in plans:
        needs[plan.split, plan.spec.harness].append(plan)
    for alike in needs.values():
        require_ready(alike[0].split, {index for plan in alike for index in plan.episodes}, alike[0].harness)


def require_installed(harness: Harness, ray: str | None) -> None:
    if lack := harness.lack or (ray and missing_extra("ray", "ray")):
        raise Conflict(lack)


def _indices_of(ids: tuple[str, ...], split: Split) -> list[int]:
    split.require_unique_ids("its episodes. Give their indices as --episodes")
    by_id = {episode.episode_id: episode.index for episode in split.episodes}
    if unknown := [each for each in ids if each not in by_id]:
        raise Problem(f"{len(unknown)} of the episode ids are not in the split {split.name}, such as {unknown[0]!r}.")
    return [by_id[each] for each in ids]


def _in_language(spec: RunSettings, split: Split) -> list[int]:
    """Of the episodes that were asked for; if none were, the first ten."""
    spoken = split.in_language(str(spec.language))
    if spec.recorded("episodes") is None:
        return spoken[:10]
    if not (both := sorted(set(spoken) & set(parse_episodes(spec.episodes, len(split.episodes))))):
        raise Problem(
            f"None of those episodes is in {spec.language}. The first that are: {format_episodes(spoken[:10])}."
        )
    return both
