"""Run a module of `bridges` in any interpreter: `python boot.py MODULE`.

Only `bridges` becomes importable. Putting its parent on the path would show habitat the dashboard's site-packages.
PYTHONPATH holds, since a habitat that was built in place is found through it.
"""

import sys

if sys.version_info < (3, 8):  # noqa: UP036
    sys.exit("vlnmon needs Python 3.8 or newer there, and that is " + sys.version.split()[0] + ".")

import importlib.util
import runpy
from pathlib import Path

if __name__ == "__main__":
    sys.path[:] = [folder for folder in sys.path if Path(folder).resolve() != Path(__file__).resolve().parent]
    spec = importlib.util.spec_from_file_location("bridges", Path(__file__).with_name("__init__.py"))
    assert spec and spec.loader
    sys.modules["bridges"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["bridges"])
    runpy.run_module(sys.argv[1], run_name="__main__")
