"""Import what the habitat world needs, and print the versions as the last line."""

import json
import platform

if __name__ == "__main__":
    import fastdtw  # noqa: F401
    import habitat
    import habitat_sim

    import bridges.host.service
    import bridges.worlds.habitat.simulator  # noqa: F401

    versions = {"habitat-sim": habitat_sim.__version__, "habitat-lab": habitat.__version__}
    print(json.dumps({**versions, "habitat-python": platform.python_version()}))
