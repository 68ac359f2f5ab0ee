"""Ten times the usual work: `python -m benchmarks.growth [board] [long_run] [share] [video] [bundle]`.

All of it takes long, so the variable ROUNDS can ask for fewer than five.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

from streamlit.testing.v1 import AppTest

from benchmarks.copies import copy_run, lengthened, real_run
from benchmarks.costs import clean_seconds, cost, growth
from benchmarks.report import compare, report
from tests.support.lab import REPO, Lab
from tests.support.own import SMALL, write
from tests.support.person import listed_study
from vlnmon.results.board.standings import standings
from vlnmon.results.bundle.archive import write_bundle
from vlnmon.results.exports import export
from vlnmon.results.lookup import find_all, find_result
from vlnmon.settings import settings

ROUNDS = int(os.environ.get("ROUNDS", 5))


def tenfold(what: str, small: Callable[[], object], large: Callable[[], object]) -> list[bool]:
    for warm_up in (small, large):
        warm_up()
    return growth(what, [(cost(lambda _: small()), cost(lambda _: large())) for _ in range(ROUNDS)], 10)


def peak_mb(lab: Lab, *arguments: object) -> float:
    """Of the command's whole process."""
    command = [sys.executable, "-c", _PEAK, *map(str, arguments)]
    done = subprocess.run(command, cwd=lab.folder, env=lab.env, capture_output=True, text=True, check=True)
    return int(done.stdout.split()[-2]) / 1000


_PEAK = """
import atexit
from vlnmon.cli import main
atexit.register(lambda: print(next(line for line in open("/proc/self/status") if "VmHWM" in line)))
main()
"""


def board(lab: Lab) -> list[bool]:
    real = real_run(lab, 100, *SMALL)
    folders = [copy_run(real, f"copy{number}", seed=number) for number in range(499)] + [real]
    summaries = [folder / "summary.json" for folder in folders]
    with Lab(lab.folder / "empty") as empty:
        pairs = [
            (
                clean_seconds(lambda: lab.vlnmon("board")) - clean_seconds(lambda: empty.vlnmon("board")),
                clean_seconds(lambda: [json.loads(path.read_bytes()) for path in summaries]),
            )
            for _ in range(ROUNDS)
        ]
    met = compare("`vlnmon board` on 500 runs, against parsing", pairs, 2)
    results = find_all(folders)
    assert len(standings(results)[0].repeats) == 500
    return [
        met,
        *tenfold("Repeats among 500 runs against 50", lambda: standings(results[:50]), lambda: standings(results)),
    ]


def long_run(lab: Lab) -> list[bool]:
    real = real_run(lab, 10, *SMALL)
    runs = [lengthened(real, episodes) for episodes in (1839, 18_390)]

    def searching(run: Path) -> Callable[[], object]:
        page = AppTest.from_file(str(REPO / "pages/monitor.py"), default_timeout=600)
        page.query_params.update(source="baseline", run=run.name, episode="0", search="no such words")
        return partial(_rerun, page)

    def predicting(run: Path) -> Callable[[], object]:
        return lambda: deque(export(find_result(run), None, "json"), 0)

    met = tenfold("A rerun with a search, 18,390 against 1,839", *map(searching, runs))
    took = [clean_seconds(predicting(run)) for run in runs]
    sizes = [peak_mb(lab, "export", run, "--to", "paths.json") for run in runs]
    detail = f"{took[1]:.1f} s; the command peaks at {sizes[1]:.0f} MB against {sizes[0]:.0f} MB"
    return [*met, report("Predictions, 18,390 against 1,839: time for each", took[1] / took[0] / 10, 1.25, detail)]


def _rerun(page: AppTest) -> None:
    assert not page.run().exception


def share(lab: Lab) -> list[bool]:
    """Each time anew: a study's people get their links, and the page is drawn with them."""
    turns = count()

    def giving_links(people: int) -> None:
        _use(lab.folder / f"outputs{next(turns)}")
        names = [f"p{number}" for number in range(people)]
        listed_study("pilot", "demo100", names, 5, 0)
        page = AppTest.from_file(str(REPO / "pages/share.py"), default_timeout=600).run()
        page.radio[0].set_value("participant").run()
        page.text_area[0].set_value("\n".join(names))
        page.button[0].click()
        _rerun(page)
        assert len(json.loads((settings().outputs / "links.json").read_text())) == people

    return tenfold(
        "A study, its links and the Share page, 1,000 against 100", *(partial(giving_links, n) for n in (100, 1000))
    )


def video(lab: Lab) -> list[bool]:
    pacer = """
        def play(episode):
            for _ in range(episode.extra["frames"]):
                episode.observe()
                episode.step([1] if _ % 2 else [2])
        """
    write(lab, pacer_py=pacer)
    for frames in (40, 400):
        lab.vlnmon(
            "run", "--harness", "pacer.py:play", "--episodes", 0, "--name", f"of{frames}", "--extra", f"frames={frames}"
        )

    def filming(name: str) -> None:
        deque(export(find_result(name), 0, "mp4"), 0)

    return tenfold("An MP4 of 400 frames against 40", partial(filming, "of40"), partial(filming, "of400"))


def bundle(lab: Lab) -> list[bool]:
    real = real_run(lab, 10)
    runs = [lengthened(real, episodes, frames=True) for episodes in (100, 1000)]

    def packing(run: Path) -> float:
        return clean_seconds(lambda: write_bundle([find_result(run)], lab.folder / "paper.zip"))

    packing(real)
    small, large = map(median, zip(*([packing(run) for run in runs] for _ in range(ROUNDS)), strict=True))
    sizes = [peak_mb(lab, "export", run, "--to", "paper.zip") for run in runs]
    return [
        report("A bundle of 1,000 episodes against 100: time", large / small, 11, f"{large:.1f} s, {small:.1f} s"),
        report("The same: the command's memory", sizes[1] / sizes[0], 1.25, f"{sizes[1]:.0f} MB, {sizes[0]:.0f} MB"),
    ]


def _use(outputs: Path) -> None:
    os.environ["VLNMON_OUTPUTS"] = str(outputs)
    settings.cache_clear()


def main(names: list[str]) -> bool:
    met = []
    for part in (board, long_run, share, video, bundle):
        if part.__name__ in names or not names:
            with tempfile.TemporaryDirectory() as scratch, Lab(Path(scratch)) as lab:
                _use(lab.outputs)
                met += part(lab)
    return all(met)


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))
