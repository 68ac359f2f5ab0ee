"""Play episode n with the nth of the given settings, through the real harness, bridge and env host."""

import json
import sys

from bridges.host.process import HostProcess
from bridges.worlds.demo import DEMO100
from driver.episode import play_episode
from driver.harnesses import prepare
from vlnmon.formats.lab_file import read_lab
from vlnmon.model.run_settings import RunSettings
from vlnmon.runs.validation import checked
from vlnmon.store.layout import RunFolder, root

if __name__ == "__main__":
    folder = RunFolder(root("baseline") / "played")
    folder.path.mkdir(parents=True)
    with HostProcess(DEMO100, resolution=64) as host:
        for index, given in enumerate(json.loads(sys.argv[1])):
            spec = checked(RunSettings(**{"condition": "bare", "rgb_resolution": 64} | given))
            prepare(spec)
            play_episode(host.client, folder, spec, read_lab().prices, index, 1)
