"""The words that stand beside a result's numbers wherever they are shown, and the name that tells it from others."""

import time
from collections import Counter
from collections.abc import Iterable

from bridges.body import R2R
from bridges.tasks.task import Measure
from bridges.worlds.demo import DEMO100
from bridges.worlds.registry import HABITAT
from vlnmon.formats import figure, read_events
from vlnmon.model import Discarded, Metrics, Origin, Played, Result, RunSettings, format_episodes
from vlnmon.model.caveats import caveats
from vlnmon.model.events import Notice
from vlnmon.model.text import counted, duration, plain, words
from vlnmon.store import RunFolder, StoredRun


def plan(spec: RunSettings, split: str, episodes: list[int]) -> str:
    """Of a run that has not started."""
    which = f"{counted(len(episodes), 'episode')} of {split} ({format_episodes(episodes)})"
    body = f"the body {spec.body}" if spec.body not in (None, R2R.name) else None
    terms = [spec.model, spec.condition, body, f"up to {counted(spec.max_turns, 'turn')} each"]
    protocol = " by the standard protocol" if spec.standard else ""
    return f"Run plays {which}{protocol}: {', '.join(filter(None, terms))}."


def in_real_scenes(origin: Origin) -> bool:
    """habitat can also walk the demo's houses."""
    return origin.world == HABITAT.name and origin.split_hash != DEMO100.hash


def tags(result: Result) -> list[str]:
    """Short words that stand beside its name: who played it, where and with what, if that is not the usual."""
    origin = result.origin
    applies = {
        "Baseline, no model": origin.kind == "baseline",
        "As reported" if origin.citation else "Imported paths": origin.kind == "predictions",
        f"{origin.walkers.capitalize()}, first attempts": origin.by_people,
        f"{plain(origin.world).capitalize()} world": origin.world not in (None, HABITAT.name),
        "Demo houses": origin.world == HABITAT.name and not in_real_scenes(origin),
    }
    return [*(tag for tag, holds in applies.items() if holds), *(each[0].upper() + each[1:] for each in asides(result))]


def asides(result: Result) -> list[str]:
    """What it was played with, where that is not the usual."""
    method, body, task = result.origin.method, result.origin.body, result.origin.task
    applies = {
        f"{task.title}: {task.success.label}": not task.has_routes,
        f"protocol {result.origin.settings.protocol}": result.origin.settings.protocol,
        f"senses {' and '.join(method.senses)}": method.senses,
        str(method.interface): method.interface,
        f"predictor {result.origin.predictor}": result.origin.predictor,
        f"{method.memory} memory": method.memory,
        "told its scores": method.has_feedback,
        "may have other tools": method.is_a_command,
        str(result.origin.stands_apart): result.origin.stands_apart,
        "scores replaced": result.replaced,
        f"also {', '.join(map(plain, result.other_models))}": result.other_models,
        f"body {body.mark}{'' if body.has_usual_floor else f', floor {body.floor_kind}'}": body != R2R,
    }
    return [aside for aside, holds in applies.items() if holds]


def means_told(means: Metrics, measures: Iterable[Measure]) -> list[str]:
    return [f"{each.label} {figure(means[each.name], each.places)}" for each in measures if each.name in means]


def of_languages(result: Result) -> list[str]:
    """A line for each, where it has several."""
    leading = result.origin.task.ranked[:4]
    several = result.by_language.items() if len(result.by_language) > 1 else ()
    return [f"{name}, {own.count} scored: {', '.join(means_told(own.exact_means, leading))}." for name, own in several]


def tiles_of(means: Metrics, measures: Iterable[Measure]) -> dict[str, str]:
    return {each.label: figure(means[each.name], each.places) for each in measures}


def told_of(result: Result) -> list[str]:
    """Its caveats, for a place that shows it alone."""
    return [each.text if each.about == result.name else str(each) for each in caveats(result)]


def settings_of(result: Result) -> list[str]:
    settings = result.origin.settings
    answered = (each.record.agent.model for each in result.played if each.record)
    model = settings.model or next(filter(None, answered), None)
    return [plain(each) for each in (model, settings.split, settings.recorded("condition")) if each]


def marks(played: Played) -> list[str]:
    """What a reader must know about one episode's score."""
    record = played.record
    if record is None:
        return []
    said = list(map(words, record.flags or []))
    if record.attempt not in (None, 1):
        said.append(f"attempt {record.attempt}")
    said += ["replaces a score"] if record.replaces else []
    said += [f"answered by {plain(model)}" for model in record.agent.other_models]
    return said if record.scored else [*said, "not counted"]


def about(result: Result, played: Played) -> list[str]:
    """For the head of an episode's export."""
    return [played.badge, *marks(played), *tags(result), *settings_of(result)]


def other_attempts(run: StoredRun, index: int) -> list[str]:
    """How each of those that do not count ended."""
    own = (each for each in run.discarded if each.index == index)
    return [f"Attempt {each.attempt}: {words(each.ending)}. {_how_it_went(each)}" for each in own]


def _how_it_went(attempt: Discarded) -> str:
    if attempt.metrics:
        return f"It {'passed' if attempt.metrics.passed else 'failed'}, and does not count."
    return plain(attempt.detail)[:300]


def waits(run: StoredRun) -> list[str]:
    """A line for each episode under way whose model is not answering."""
    last = [(index, event) for index in run.active for event in read_events(run.folder.log(index), -1)]
    return [
        f"Episode {index}: no answer for {duration(time.time() - event.silent_since)}. {event.text}"
        for index, event in last
        if isinstance(event, Notice) and event.silent_since
    ]


def distinct_names(results: list[Result]) -> list[str]:
    return shortest_names([(each.name, full_name(each)) for each in results])


def shortest_names(names: list[tuple[str, str]]) -> list[str]:
    """For a reader: of each name and its full name, the first, unless another shares it."""
    uses = Counter(name for name, _ in names)
    return [full if uses[name] > 1 else name for name, full in names]


def full_name(result: Result) -> str:
    """`source/name`, for a run that lies in a harness's folder."""
    source = result.origin.settings.harness
    return _after(result.name, result.origin, RunFolder(result.played[0].folder).source if result.played else source)


def full_source(played: Played) -> str:
    """The full name of the run or the person that it is from."""
    return _after(played.source, played.origin, RunFolder(played.folder).source)


def _after(name: str, origin: Origin, source: str | None) -> str:
    return f"{source}/{name}" if source and not origin.by_people else name


def briefing_of(result: Result) -> str | None:
    """The built-in one is not the published one, so a row says which it had."""
    origin = result.origin
    mark = str(result.identity.terms.get("briefing") or "")[:6]
    if not origin.by_a_harness:
        return None
    if origin.ours:
        return f"own {mark}" if origin.settings.briefing else "built-in"
    return f"{origin.program} {mark}".strip()
