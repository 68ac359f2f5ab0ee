"""A run with all that its folder holds, for tests that look further than `vlnmon.Run` shows."""

import json

from vlnmon.formats.records import write_discarded, write_record
from vlnmon.library import Run
from vlnmon.model.metrics import mean
from vlnmon.results.lookup import find_sources
from vlnmon.store import StoredRun


class Stored(Run):
    def __init__(self, name):
        [folder] = find_sources(name)
        run = StoredRun(folder)
        super().__init__(run.result)
        self.folder, self.side, self.progress, self.manifest = folder, folder.side, run.progress, run.manifest
        self.live, self.active, self.started, self.spend = run.live, run.active, run.started, run.spend
        self.broken, self.left_out = run.result.damage, run.result.totals.left_out
        self.scored = list(map(write_record, run.result.scored))
        self.seconds_each = mean(record.seconds for record in run.result.scored)
        self.discarded = list(map(write_discarded, run.discarded))
        self.summary = run.summary and json.loads(run.folder.summary.read_bytes())
        self.config = run.summary.config if run.summary else {}

    def badges(self):
        return self._result.badges
