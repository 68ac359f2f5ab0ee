import os

from tests.support.records import record, write_run
from vlnmon.store import listing


def test_runs_of_one_time_are_listed_as_after_a_restart(outputs):
    folders = [write_run(outputs, name, [record(0)]) for name in "abc"]
    for folder in folders:
        os.utime(folder, (1, 1))
    for folder in folders:
        listing.list_source("claude-sdk")
        os.utime(folder / "summary.json", (2, 2))
        again = listing.list_source("claude-sdk")
        listing._seen.clear()
        assert len(again) == 3
        assert again == listing.list_source("claude-sdk")
