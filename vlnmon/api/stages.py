"""Where a study's visitor or participant stands, with all that their page shows."""

from urllib.parse import quote

from markdown_it import MarkdownIt

from bridges.splits import SPLIT
from vlnmon.formats import Json
from vlnmon.human import controls
from vlnmon.human.desk import Desk
from vlnmon.human.logbook import Logbook
from vlnmon.human.outside_ids import Visit
from vlnmon.human.recruiting import BARRIERS, LEFT, barrier
from vlnmon.human.seats import SEATS
from vlnmon.human.study import PRACTICE_EPISODE, Study, study_named
from vlnmon.installed import find_split
from vlnmon.model import Totals
from vlnmon.results.captions import tiles_of

_MARKDOWN = MarkdownIt("js-default").disable("image")
"""It escapes HTML. A picture would be fetched from another server, which would learn who reads the form."""
_RECORDED = (
    "This page records your moves and their times, the picture's size on your screen, whether you use keys, a mouse "
    "or touch, and how quickly each picture arrives. It stores no IP address. You can withdraw at any time, with the "
    "button at the top, and your walks are then deleted."
)


def of_visit(visit: Visit) -> Json:
    """Of one who has no place."""
    study = study_named(visit.study)
    return {"stage": "ended", "message": BARRIERS[why]} if (why := barrier(study, visit)) else _consent(study)


def of_participant(desk: Desk) -> Json:
    study, person = desk.study, desk.participant
    assert study and person
    if desk.must_agree:
        return _consent(study)
    if (left := study.member(person).left) == "withdrew":
        return {"stage": "ended", "message": LEFT[left]}
    due, total = desk.due, len(study.assigned[person])
    practising = due is not None and due[0] == study.practice
    progress = {
        "participant": person,
        "total": total,
        "done": total - len(study.left(person)),
        "practising": practising,
    }
    if left:
        return progress | {"stage": "ended", "message": LEFT[left]}
    if due is None:
        return progress | _done(desk, study)
    walk = controls.layout(desk.seat)
    if walk and not walk["scored"]:
        return progress | {"stage": "walking", "walk": walk}
    if position := SEATS.position(person):
        return progress | {"stage": "queue", "position": position}
    retry = practising and bool(Logbook(study.practice, person).tries(PRACTICE_EPISODE))
    _, trouble = desk.state
    return progress | _rules(study) | {"stage": "ready", "between": bool(walk), "retry": retry, "trouble": trouble}


def _consent(study: Study) -> Json:
    kept = " The id that came with your link is kept apart from your walks, to pay you." if study.is_public else ""
    return {"stage": "consent", "form": _MARKDOWN.render(study.consent or ""), "recorded": _RECORDED + kept}


def _rules(study: Study) -> Json:
    task = find_split(study.split, study.hashes.get(SPLIT)).task
    away = f"After {study.idle_minutes:g} minutes without a move, your place may go to somebody else."
    return {
        "title": "Follow the directions" if task.has_routes else "Search the building",
        "rules": [
            "You steer a robot through a building, by a written task and its camera alone.",
            f"{controls.keys_of(task, study.body)} The buttons under the picture do the same.",
            f"{task.aim} That is final, and each episode is walked once.",
            f"You have {study.step_budget} steps for an episode. If you leave, you go on where you were.",
        ],
        "footer": away if study.is_public else "Take all the time you need. You see your results at the end.",
    }


def _done(desk: Desk, study: Study) -> Json:
    found: Json = {"stage": "done"}
    if completion := study.completion:
        url = completion.url and completion.url.replace("{code}", quote(completion.code, safe=""))
        found |= {"code": completion.code, "url": url}
    if not desk.blind:
        logbook = desk.logbook()
        found |= {"scores": tiles_of(Totals.of(logbook.first().values()).exact_means, logbook.summary.task.ranked)}
    return found
