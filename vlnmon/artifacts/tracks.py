"""What a map needs, kept with the run: each step's pose, the episode's route, and each scene's walkable floor."""

from bridges.host.client import Placement
from vlnmon.artifacts.events import read_log
from vlnmon.artifacts.files import Json, append_line, read_json, write_json
from vlnmon.artifacts.layout import RunFolder


def route_of(placement: Placement) -> Json:
    return {key: getattr(placement.episode, key) for key in ("scene_id", "goals", "reference_path")}


def save_floor(folder: RunFolder, placement: Placement) -> None:
    if not (path := folder.floor(placement.episode.scene_id)).exists():
        triangles = [[[round(value, 2) for value in point] for point in each] for each in placement.walkable()]
        path.parent.mkdir(exist_ok=True)
        write_json(path, {"triangles": triangles}, indent=None)


def save_replayed(folder: RunFolder, placement: Placement, poses: list[Json]) -> None:
    index = placement.episode.index
    folder.live(index).mkdir(parents=True, exist_ok=True)
    save_floor(folder, placement)
    with folder.poses(index).open("wb") as file:
        for pose in poses:
            append_line(file, pose)
    write_json(folder.route(index), route_of(placement))
    folder.path.touch()  # what is cached by the folder's time is read again


def read_route(folder: RunFolder, index: int) -> Json | None:
    return read_json(folder.route(index))


def read_poses(folder: RunFolder, index: int) -> list[Json]:
    """Up to the first that is missing or damaged: a gap would be drawn as a straight line."""
    poses = read_log(folder.poses(index)).events
    whole = (
        pose.get("step") == step and {"action", "position", "rotation"} <= pose.keys()
        for step, pose in enumerate(poses)
    )
    return poses[: next((step for step, fits in enumerate(whole) if not fits), len(poses))]
