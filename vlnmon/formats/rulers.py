"""The body and the task that a result records."""

from collections.abc import Iterable
from dataclasses import replace

from pydantic import TypeAdapter

from bridges.body import R2R, Body
from bridges.tasks import TASKS
from bridges.tasks.r2r_ce import R2R_CE
from bridges.tasks.rxr_ce import RXR_CE, SDTW
from bridges.tasks.task import Task
from vlnmon.formats.loose import Json, strictly
from vlnmon.model import Record

_BODY = TypeAdapter(Body)
_TASK = TypeAdapter(Task)
_RECORDED = ("name", "title", "actions", "measures", "leads", "goal_radius")


def read_body(stored: Json) -> Body:
    return strictly(_BODY, stored["body"], "The recorded body") if isinstance(stored.get("body"), dict) else R2R


def read_task(stored: Json, records: Iterable[Record] = ()) -> Task:
    """It gets the functions of the installed task of its name. Where none was recorded, the records tell."""
    if not isinstance(stored.get("task"), dict):
        return RXR_CE if any(each.language or SDTW.name in each.metrics for each in records) else R2R_CE
    recorded = strictly(_TASK, stored["task"], "The recorded task")
    return replace(TASKS.get(recorded.name, recorded), **{key: getattr(recorded, key) for key in _RECORDED})


def write_ruler(body: Body, task: Task) -> Json:
    measures = [{key: value for key, value in vars(each).items() if not callable(value)} for each in task.measures]
    recorded = {key: getattr(task, key) for key in _RECORDED}
    return {"body": vars(body), "task": recorded | {"actions": list(map(vars, task.actions)), "measures": measures}}
