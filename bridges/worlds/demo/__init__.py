"""The demo world: generated houses that need no GPU, download or licence. Light to import."""

from pathlib import Path

from bridges.body import R2R, RXR
from bridges.splits import Split

_DATA = Path(__file__).parent / "episodes"
SCENE_FOLDER = "demo"
"""What the scene id of every demo house starts with."""
RECORDED_SIZES = (R2R.size, RXR.size)
"""The floors for these are habitat's own. Any other is approximate."""

DEMO100 = Split("demo100", "demo", _DATA / "demo100.json.gz")
PRACTICE = Split("practice", "demo", _DATA / "practice.json.gz")
GUIDE = Split("demo_guide", "demo", _DATA / "demo_guide.json.gz")
"""A few of demo100's walks, as RxR-CE has its episodes."""
OBJECTS = Split("demo_objects", "demo", _DATA / "demo_objects.json.gz")
QUESTIONS = Split("demo_questions", "demo", _DATA / "demo_questions.csv")
PRACTICES = {
    "objectnav": Split("practice_objects", "demo", _DATA / "practice_objects.json.gz"),
    "eqa": Split("practice_questions", "demo", _DATA / "practice_questions.csv"),
    "r2r-ce": PRACTICE,
}
"""By task, in a house that no other split has."""
PRACTICE_NAMES = {split.name for split in PRACTICES.values()}
