"""A study's methods paragraph, from its records."""

from collections import Counter
from collections.abc import Iterator
from statistics import median

from bridges.errors import Problem
from vlnmon.formats.tables import as_latex, as_markdown, in_table
from vlnmon.human.exclusions import rules_of
from vlnmon.human.first_attempts import of_study
from vlnmon.human.study import Study
from vlnmon.model import Device, Result, counted
from vlnmon.results.board.standings import standings

FORMS = {"markdown": as_markdown, "latex": as_latex}
_INPUTS = {"keys": "a keyboard", "touch": "a touch screen", "mouse": "a mouse"}


def methods(study: Study, form: str) -> str:
    if form not in FORMS:
        raise Problem(f"A methods paragraph is written as {' or '.join(FORMS)}, not {form!r}.")
    if not (result := of_study(study)).scored:
        raise Problem(f"No walk of {study.full_name} counts yet, so there is nothing to describe.")
    parts = _people(study, result), _episodes(study, result), _devices(result), _score(result)
    return FORMS[form](" ".join(sentence for part in parts for sentence in part)) + "\n"


def _people(study: Study, result: Result) -> Iterator[str]:
    if study.scripted:
        yield "These walks are scripted: no person took part, and each participant below is a script."
    how = " through a public link" if study.is_public else ""
    yield f"We recruited {counted(len(study.assigned), 'participant')}{how}."
    if study.consent:
        yield "Nobody walked before agreeing to a consent form."
    if rules_of(study):
        yield "The exclusion rules were fixed before the first walk."
    if result.recruitment:
        yield result.recruitment.stages


def _episodes(study: Study, result: Result) -> Iterator[str]:
    origin, body = result.origin, study.body
    each = max(map(len, study.shares))
    language = f", in the language {study.language}" if study.language else ""
    protocol = f", under the protocol {study.protocol}" if study.protocol else ""
    where = f"the {origin.task.title} split {study.split}{language}, in the {study.world} world{protocol}"
    yield f"After a practice episode, each was given {counted(each, 'episode')} of {where}."
    walkers = counted(len({each.source for each in result.played if each.score}), "participant")
    scenes = counted(len({record.scene_id for record in result.scored}), "scene")
    episodes = counted(len({record.index for record in result.scored}), "episode")
    yield f"Only first attempts count: {counted(len(result.scored), 'walk')} by {walkers}, of {episodes} in {scenes}."
    if result.broken:
        yield f"This leaves out {counted(result.broken, 'unfinished walk')}."
    width, height = body.frame_of(study.terms.resolution)
    yield (
        f"Participants saw RGB frames of {width} by {height} pixels with a {body.hfov}-degree field of view, from a "
        f"height of {body.camera_height:g} m, and no map, depth or score. They moved in steps of "
        f"{body.forward_step:g} m and turns of {body.turn_angle} degrees, with at most {study.step_budget} actions "
        "in an episode."
    )
    if times := [record.seconds for record in result.scored if record.seconds is not None]:
        yield f"The median walk took {median(times):.0f} s."


def _devices(result: Result) -> Iterator[str]:
    devices = [record.person.device for record in result.scored if record.person and record.person.device]
    if typical := Device.typical(devices):
        inputs = [
            f"{count} with {_INPUTS[kind]}" for kind, count in Counter(each.input for each in devices).most_common()
        ]
        yield f"Of the {counted(len(devices), 'walk')} whose device is known, there were {_listed(inputs)}."
        delay = "" if typical.delay_ms is None else f", and appeared {typical.delay_ms} ms after a press"
        yield f"At the median, a frame was {typical.frame_px} CSS pixels wide on the screen{delay}."


def _score(result: Result) -> Iterator[str]:
    success = result.origin.task.success
    interval = standings([result])[0].success_interval
    how = "clustered by participant and by episode" if result.is_of_several_people else "Wilson's"
    doubt = f" (95% CI {' to '.join(in_table(success, end) for end in interval)}, {how})" if interval else ""
    yield f"{success.heading} was {in_table(success, result.totals.exact_means[success.name])}%{doubt}."
    yield from filter(None, [result.recruitment and result.recruitment.effect_on(result)])


def _listed(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
