"""An agent that keeps lessons from one episode to the next: vlnmon run --harness learner --episodes 0-9"""

import json
from typing import Any

PACES = (0.25, 0.5, 1.0)
"""Steps for each word of the instruction."""


def play(episode: Any) -> None:
    book = episode.memory / "lessons.jsonl"
    lessons = [json.loads(line) for line in book.read_text().splitlines()] if book.exists() else []
    untried = PACES[len(lessons) :]
    episode.state["pace"] = pace = untried[0] if untried else max(lessons, key=lambda each: each["ndtw"])["pace"]
    episode.step([1] * round(pace * len(episode.instruction.split())))
    episode.stop()


def learn(episode: Any, outcome: Any) -> None:
    with (episode.memory / "lessons.jsonl").open("a") as book:
        print(json.dumps({"pace": episode.state["pace"], "ndtw": outcome.metrics["ndtw"]}), file=book)
