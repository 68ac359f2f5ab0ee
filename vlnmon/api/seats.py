"""A person's seat. `?participant=` picks it on every route."""

from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel, StrictInt

from bridges.errors import Conflict, Problem
from vlnmon.api import stages
from vlnmon.api.replies import JsonRoute, StrictJson, told
from vlnmon.formats import Json
from vlnmon.human import recruiting
from vlnmon.human.desk import Desk
from vlnmon.human.logbook import home
from vlnmon.human.outside_ids import VISIT
from vlnmon.human.recording import SeatedWalk
from vlnmon.human.seats import SEATS
from vlnmon.model import Device
from vlnmon.settings import FONTS

router = APIRouter(route_class=JsonRoute)


TheDesk = Annotated[Desk, Depends(Desk)]


class Start(BaseModel):
    split: str | None = None
    body: str | None = None


class Load(BaseModel):
    rgb_resolution: int | None = None
    resume: bool = True


class Seen(BaseModel):
    seen: str | None = None
    device: Device | None = None


class Stop(Seen):
    answer: str | None = None


class Step(Seen):
    action: StrictInt


@router.post("/start-server")
def start_server(desk: TheDesk, body: Start) -> Json:
    """Blocks until the env host is ready, and goes on with a walk that was under way. A failure is in `state`."""
    if body.split is not None:
        desk.logbook(body.split)  # a malformed name is a 400
    try:
        desk.start(body.split, body.body)
    except Problem as problem:  # a session on another split goes on
        return server_status(desk) | {"state": "error", "error": told(problem, desk.is_public)}
    return server_status(desk)


@router.post("/stop-server")
def stop_server(desk: TheDesk) -> Json:
    """A walk under way is kept, and goes on at the next start."""
    desk.seat.end()
    return server_status(desk) | {"state": "stopped"}


@router.get("/server-status")
def server_status(desk: TheDesk) -> Json:
    seat = desk.seat
    (state, why), walk = desk.state, seat.walk
    position = SEATS.position(desk.participant)
    return {
        "state": state,
        "error": why if state == "error" else None,
        **({"queue_position": position} if position else {}),
        "split": seat.split.name if seat.split else desk.logbook().split,
        "url": None if desk.is_public else seat.url,
        **({"body": seat.body.name} if seat.split else {}),
        "session": walk and _about(walk) | _outcome(desk, walk) | {"rgb_resolution": walk.resolution},
    }


@router.post("/episode/{index}/load")
def load(request: Request, desk: TheDesk, index: int, body: Load) -> Response:
    """Begin an episode. An unfinished walk of it goes on, unless `resume` is false and the seat is a free one."""
    walk = desk.load(index, body.rgb_resolution, body.resume)
    return _with_frame(request, walk, _about(walk))


@router.get("/view")
def view(request: Request, desk: TheDesk) -> Response:
    """The present frame, without moving."""
    if (walk := desk.seat.walk) is None:
        raise Conflict("No episode is loaded.")
    return _with_frame(request, walk, _about(walk) | {"scored": walk.metrics is not None})


@router.post("/step")
def step(request: Request, body: Step, participant: str | None = None) -> Response:
    """Action 1 to 3, or to 5 with a tilt.

    With `seen`, the `moment` of the last reply, it is refused if the seat has moved.
    """
    return _with_frame(request, SEATS[participant].step(body.action, body.seen, body.device), {})


@router.post("/stop")
def stop(desk: TheDesk, body: Stop | None = None) -> Json:
    """Issue STOP or a question's `answer`, have the env score the walk, and save it. A second call returns the same."""
    seat, body = desk.seat, body or Stop()
    walk = desk.stop(body.seen, body.answer, body.device)
    kept = {"complete": seat.logbook.complete, "archived_to": _place(seat.archived_to)}
    return {"index": walk.episode.index, "moment": walk.moment, **_outcome(desk, walk), **kept}


@router.post("/consent")
def consent(request: Request, participant: str | None = None) -> Json:
    """Agree to a study's consent form. A visitor of its public link then gets a place."""
    if visit := request.scope.get(VISIT):
        participant = recruiting.join(visit)
    else:
        recruiting.agree(*_member(Desk(participant)))
    return _status(Desk(participant))


@router.post("/go-on")
def go_on(desk: TheDesk) -> Json:
    """Start the simulator, or wait in the queue for one, and load the episode that is due."""
    desk.go_on()
    return _status(desk)


@router.post("/withdraw")
def withdraw(desk: TheDesk) -> Json:
    """Leave the study. All this participant's walks are deleted."""
    recruiting.withdraw(*_member(desk))
    return _status(Desk(desk.participant))


@router.get("/fonts/{script}", response_class=Response)
def font(script: Literal["Devanagari", "Telugu"]) -> Response:
    return FileResponse(FONTS / f"NotoSans{script}-Regular.ttf", media_type="font/ttf")


@router.get("/status")
def status(request: Request, participant: str | None = None, split: str | None = None) -> Json:
    """The latest attempt at each tested episode. In a study also its stage, and at the end the completion code."""
    if (visit := request.scope.get(VISIT)) and not participant:
        return {"study": stages.of_visit(visit)}
    return _status(Desk(participant), split)


def _member(desk: Desk) -> tuple[str, str]:
    if not (desk.study and desk.participant):
        raise Conflict("This seat belongs to no study.")
    return desk.study.name, desk.participant


def _status(desk: Desk, split: str | None = None) -> Json:
    stage = stages.of_participant(desk) if desk.study else {}
    logbook = desk.logbook(split)
    blind = desk.blind
    rows = [
        {
            "index": index,
            **{key: None if blind else record.metrics[key] for key in logbook.summary.task.leads},
            "num_steps": record.steps,
            "called_stop": record.called_stop,
            "tested": record.person and record.person.tested,
        }
        for index, record in logbook.latest.items()
    ]
    return {
        "split": logbook.split,
        "episodes": rows,
        "aggregate": None if blind else logbook.summary.stored.get("aggregate"),
        "complete": logbook.complete,
        "archived_to": _place(max(logbook.copies(), default=None) if logbook.complete else None),
        **({"study": stage} if stage else {}),
        **({"completion_code": stage["code"], "completion_url": stage["url"]} if "code" in stage else {}),
    }


@router.post("/clear")
def clear(desk: TheDesk, split: str | None = None) -> Json:
    """Move the seat's records on a split into its archive."""
    archived_to = desk.clear(split)
    return _status(desk, split) | {"cleared": True, "archived_to": _place(archived_to)}


def _about(walk: SeatedWalk) -> Json:
    return {key: getattr(walk.episode, key) for key in ("index", "episode_id", "scene_id", "instruction")}


def _outcome(desk: Desk, walk: SeatedWalk) -> Json:
    ended = {"done": walk.end_reason is not None, "called_stop": walk.called_stop}
    metrics = None if desk.blind else walk.metrics
    return {"step_count": walk.steps, **ended, "end_reason": walk.end_reason, "metrics": metrics}


def _with_frame(request: Request, walk: SeatedWalk, more: Json) -> Response:
    position = None if VISIT in request.scope else walk.pose.position
    seen = {"frame": walk.frame, "position": position, "step_count": walk.steps, "moment": walk.moment}
    ended = {"done": walk.end_reason is not None, "end_reason": walk.end_reason}
    # Or Streamlit would gzip the PNG, which takes longer than the step.
    return StrictJson(more | seen | ended, headers={"Content-Encoding": "identity", "Cache-Control": "no-store"})


def _place(path: Path | None) -> str | None:
    return str(path.relative_to(home().parent)) if path else None
