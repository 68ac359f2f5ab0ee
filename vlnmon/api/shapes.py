"""A run's records, in the shapes that scripts expect."""

from vlnmon.artifacts.files import Json
from vlnmon.artifacts.run import Run
from vlnmon.artifacts.scoring import HEADLINE


def rows(run: Run) -> list[Json]:
    return [
        {
            "index": index,
            **{key: record["metrics"].get(key) for key in ("success", "spl", "distance_to_goal")},
            **{key: record["agent"].get(key) for key in ("env_steps", "called_stop")},
            "error": record.get("error"),
        }
        for index, record in run.records.items()
    ]


def aggregate(run: Run) -> Json:
    keys = ("episode_count", *HEADLINE, "stop_rate") if run.aggregate["episode_count"] else ("episode_count",)
    return {key: run.aggregate.get(key) for key in keys}
