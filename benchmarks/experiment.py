"""What an experiment's many runs cost: to play, and to read as a table and as a page."""

import json
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from streamlit.testing.v1 import AppTest

from benchmarks.copies import copy_run, real_run
from benchmarks.costs import clean_seconds
from benchmarks.report import compare
from tests.support.lab import REPO, Lab
from tests.support.own import SMALL, write
from vlnmon.results.lookup import find_all
from vlnmon.results.paper.table import table_text
from vlnmon.settings import settings

ROUNDS = 7
RUNS = 100
BASELINE = {"harness": "baseline", "split": "demo100"}


def playing(lab: Lab) -> bool:
    """With the shortest-path baseline, which leaves the overhead nowhere to hide."""
    grid = {"max_turns": list(range(80, 92))}
    write(lab, cells_yaml=json.dumps({"settings": BASELINE | {"episodes": "0-4"}, "grid": grid}))
    lab.vlnmon("run", "--harness", "baseline", "--episodes", "0")  # the renderer is compiled once
    cells = clean_seconds(lambda: lab.vlnmon("experiment", "cells.yaml"))
    one = clean_seconds(lambda: lab.vlnmon("run", "--harness", "baseline", "--episodes", "0-59"))
    return compare("12 cells of 5 episodes against one run of 60", [(cells, one)], 1.2)


def write_many(lab: Lab) -> list[Path]:
    """Copies of a real run of 100 episodes, as 25 cells of 4 repeats. Returns their summaries."""
    real = real_run(lab, 100, *SMALL)
    for number in range(RUNS):
        copy_run(real, f"copy{number}", max_turns=80 + number // 4, seed=number % 4)
    runs = [f"baseline/copy{number}" for number in range(RUNS)]
    cells = [{"chosen": {"max_turns": str(80 + at // 4)}, "runs": runs[at : at + 4]} for at in range(0, RUNS, 4)]
    (folder := lab.outputs / "experiments/many").mkdir(parents=True)
    record = {"file": "many.yaml", "budget_usd": None, "repeats": 4, "cells": cells}
    (folder / "experiment.json").write_text(json.dumps(record))
    return sorted(lab.outputs.glob("baselines/copy*/summary.json"))


def reading(lab: Lab) -> bool:
    summaries = write_many(lab)
    os.environ["VLNMON_OUTPUTS"] = str(lab.outputs)
    settings.cache_clear()

    def timed(work: Callable[[], object], changed: list[Path]) -> list[tuple[float, float]]:
        pairs = []
        for _ in range(ROUNDS):
            for path in changed:
                os.utime(path)
            pairs.append(
                (clean_seconds(work), clean_seconds(lambda: [json.loads(path.read_bytes()) for path in summaries]))
            )
        return pairs

    def table() -> str:
        return table_text(find_all(["experiment/many"]), "latex")

    page = AppTest.from_file(str(REPO / "pages/experiments.py"), default_timeout=120)

    def rerun() -> None:
        assert not page.run().exception

    return all(
        [
            compare("The table of 100 runs, all read anew, against parsing", timed(table, summaries), 2),
            compare("The table again, against parsing", timed(table, []), 2),
            compare("The page's script, all read anew, against parsing", timed(rerun, summaries), 2),
            compare("The page's script again, against parsing", timed(rerun, []), 2),
        ]
    )


def main(parts: list[str]) -> bool:
    with tempfile.TemporaryDirectory() as scratch, Lab(Path(scratch)) as lab:
        met = [part(lab) for part in (playing, reading) if part.__name__ in parts]
        return all(met)


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:] or ["playing", "reading"]))
