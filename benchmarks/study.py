"""A crowd on a study's public link: `python -m benchmarks.study`. Its visitors are scripts."""

import random
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from json import loads
from pathlib import Path
from statistics import median, quantiles

from benchmarks.report import report
from tests.support.lab import Lab, read_lines
from tests.support.visitor import Visitor, open_study

VISITORS, SEATS, KEYS_A_SEC, KEYS, POLL_SEC = 100, 12, 2, 20, 2
MORE_SEATS = (24, 36, 42, 48, 64, 80)


def press(visitor: Visitor, count: int) -> list[float]:
    """The seconds from each key to its frame. As the page does, it also asks for its status now and then."""
    began, times = time.monotonic() + random.random() / KEYS_A_SEC, []
    before = visitor.get("view")["step_count"]
    for key in range(count):
        time.sleep(max(0, began + key / KEYS_A_SEC - time.monotonic()))
        pressed = time.perf_counter()
        assert visitor.post("step", action=2)["step_count"] == before + key + 1
        times.append(time.perf_counter() - pressed)
        if key % 10 == 9:
            visitor.get()
    return times


def take_part(visitor: Visitor) -> list[float]:
    """From the consent, through the queue and the practice, to the code."""
    visitor.post("consent")
    times = []
    for _ in range(2):
        while visitor.post("go-on")["study"]["stage"] != "walking":
            time.sleep(POLL_SEC)
        times += press(visitor, KEYS)
        visitor.post("stop")
    assert visitor.get()["completion_code"]
    return times


def study_on(lab: Lab, seats: int) -> str:
    lab.env["VLNMON_SEATS"] = str(seats)
    return str(open_study(lab, lab.dashboard().url, places=VISITORS + 1, more="practice_tries: 1"))


def crowd(lab: Lab) -> bool:
    link = study_on(lab, SEATS)
    alone = take_part(Visitor(link, "alone"))
    with ThreadPoolExecutor(VISITORS) as pool:
        times = [
            each for own in pool.map(take_part, [Visitor(link, f"id{n}") for n in range(VISITORS)]) for each in own
        ]
    places = [
        each["place"] for each in loads((lab.outputs / "human/studies/pilot.json").read_text())["members"].values()
    ]
    logs = lab.outputs.glob("human/participants/*/*/episode_*.jsonl")
    lost = len(times + alone) - sum(line["kind"] == "step" for log in logs for line in read_lines(log))
    detail = f"{1000 * median(times):.0f} ms against {1000 * median(alone):.0f} ms"
    slowest = f"{detail}; the 95th percentile is {1000 * quantiles(times, n=20)[-1]:.0f} ms"
    return all(
        [
            report("Places that were given twice", len(places) - len(set(places)), 0, f"of {len(places)}"),
            report("Steps that were lost", abs(lost), 0, f"of {len(times + alone)}"),
            report(
                f"A key to its frame, {VISITORS} on {SEATS} seats, against one",
                median(times) / median(alone),
                2,
                slowest,
            ),
        ]
    )


def limit(lab: Lab) -> None:
    """Each seat has a walker, and no simulator starts while they walk."""
    link, seated, alone = study_on(lab, max(MORE_SEATS)), list[Visitor](), 0.0
    for seats in (1, *MORE_SEATS):
        while len(seated) < seats:
            seated.append(visitor := Visitor(link))
            visitor.post("consent")
            visitor.post("go-on")
        with ThreadPoolExecutor(seats) as pool:
            taken = median(each for own in pool.map(press, seated, [KEYS] * seats) for each in own)
        alone = alone or taken
        if not report(f"With {seats} walking at once, against one", taken / alone, 2, f"{1000 * taken:.0f} ms"):
            return


def main() -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        with Lab(Path(scratch, "crowd")) as lab:
            met = crowd(lab)
        with Lab(Path(scratch, "limit")) as lab:
            limit(lab)
    return met


if __name__ == "__main__":
    sys.exit(not main())
