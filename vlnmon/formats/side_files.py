"""What is kept beside a log: poses, the route, the scene's floor, the calls, the cost so far, and a reader's notes."""

from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter

from bridges.body import Pose
from bridges.episodes import Episode
from bridges.host import RanCall
from vlnmon.formats import loose
from vlnmon.formats.json_files import dumps, read_json, write_json
from vlnmon.formats.lines import read_lines
from vlnmon.formats.loose import Json, Spelling, strictly
from vlnmon.formats.records import read_cost
from vlnmon.formats.secrets import learn_secrets, without_secrets
from vlnmon.model import Cost, Note, number

Points = list[list[float]]


@dataclass(frozen=True)
class Route:
    scene_id: str
    goals: Points
    reference_path: Points
    view_points: Points = field(default_factory=list)
    """One in each 0.2 m."""
    answer: str | None = None

    @classmethod
    def of(cls, episode: Episode) -> "Route":
        points = episode.targets if episode.view_points else []
        thinned = {tuple(round(5 * each) for each in point): [round(each, 2) for each in point] for point in points}
        return cls(episode.scene_id, episode.goals, episode.reference_path, list(thinned.values()), episode.answer)


_ROUTE = TypeAdapter(Route)
_NOTE = Spelling(Note, "label", "labelled_by?", text="note")


def read_route(path: Path) -> Route | None:
    stored = read_json(path)
    return strictly(_ROUTE, stored, path.name) if stored else None


def write_floor(path: Path, triangles: list[Points]) -> None:
    rounded = [[[round(value, 2) for value in point] for point in each] for each in triangles]
    write_json(path, {"triangles": rounded}, indent=None)


def read_floor(path: Path) -> list[Points]:
    return loose.items((read_json(path) or {}).get("triangles"), list)


def write_pose(pose: Pose) -> Json:
    unsaid = {"call": not pose.step, "faced": pose.faced is None}
    return {key: value for key, value in vars(pose).items() if not unsaid.get(key)}


def write_poses(path: Path, poses: list[Pose]) -> None:
    path.write_text("".join(f"{dumps(write_pose(pose))}\n" for pose in poses))


def pose_lines(path: Path) -> list[Json]:
    """Up to the first that is missing or damaged: a gap would be drawn as a straight line."""
    lines = read_lines(path).lines
    for step, line in enumerate(lines):
        if line.get("step") != step or not {"action", "position", "rotation"} <= line.keys():
            return lines[:step]
    return lines


def read_poses(path: Path) -> list[Pose]:
    return list(map(_read_pose, pose_lines(path)))


def _read_pose(line: Json) -> Pose:
    place = line["position"], line["rotation"], number(line.get("distance_to_goal"))
    return Pose(
        *place, bool(line.get("collided")), line["step"], line["action"], line.get("call"), number(line.get("faced"))
    )


def write_action(call: RanCall) -> Json:
    return {"tool": call.call.name, "input": call.call.arguments, **call.output.status}


def read_bill(path: Path) -> Cost:
    return next(map(read_cost, read_lines(path, -1).lines), Cost())


def read_notes(path: Path) -> dict[int, Note]:
    stored = read_json(path) or {}
    notes = {int(index): note for index, note in stored.items() if index.isdecimal() and isinstance(note, dict)}
    return {index: _NOTE.read(note) for index, note in notes.items()}


def write_note(path: Path, index: int, note: Note) -> None:
    learn_secrets()
    note = Note(*(text and without_secrets(text) for text in vars(note).values()))
    write_json(path, (read_json(path) or {}) | {str(index): _NOTE.write(note)})
