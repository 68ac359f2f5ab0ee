"""Play episode n with the nth of the given settings, through the real harness, bridge and env host."""

import json
import sys

from bridges.body import R2R
from bridges.host.process import HostProcess
from bridges.tools.conditions import Terms
from bridges.worlds.demo import DEMO100
from driver.episode import play_episode
from driver.harnesses import prepare
from driver.own.guests import Guests
from vlnmon.harnesses.registry import HARNESSES
from vlnmon.model.run_settings import RunSettings
from vlnmon.parts.lab_file import read_lab
from vlnmon.runs.job import Job
from vlnmon.runs.request import NAMES_ONLY
from vlnmon.runs.validation import checked
from vlnmon.store.layout import RunFolder, root

if __name__ == "__main__":
    folder = RunFolder(root("baseline") / "played")
    folder.path.mkdir(parents=True)
    with HostProcess(DEMO100, terms=Terms(resolution=64)) as host:
        for index, given in enumerate(json.loads(sys.argv[1])):
            spec = RunSettings(**{"condition": "bare", "rgb_resolution": 64} | given)
            spec = checked(spec, HARNESSES[spec.harness])
            job = Job(spec, DEMO100, R2R, [index], read_lab().prices, None, NAMES_ONLY, folder)
            prepare([job])
            play_episode(host.client, Guests(job), index, 1)
