"""A run's records, in the shapes that scripts expect."""

from vlnmon.formats import Json
from vlnmon.model import Result
from vlnmon.model.metrics import four_places
from vlnmon.store import Listed, StoredRun


def rows(run: StoredRun) -> list[Json]:
    return [
        {
            "index": index,
            **{name: record.metrics[name] for name in ("success", "spl", "distance_to_goal")},
            "env_steps": record.steps,
            "called_stop": record.called_stop,
            "error": record.fault.error if record.fault else None,
        }
        for index, record in run.records.items()
    ]


def aggregate(result: Result) -> Json:
    totals = result.totals
    if not totals.count:
        return {"episode_count": 0}
    means = {name: totals.means[name] for name in result.origin.task.leads}
    return {"episode_count": totals.count, **means, "stop_rate": four_places(totals.exact_stop_rate)}


def listed(run: Listed) -> Json:
    row: Json = {"name": run.folder.name, "mtime": run.mtime, "episodes": run.started}
    gist = run.gist
    if gist.totals and gist.config is not None:
        row |= {"success": gist.totals.means.success, "episode_count": gist.totals.count}
        row |= {"model": gist.model, "skill": gist.config.get("skill")}
    return row | {"broken": gist.damage} if gist.damage else row
