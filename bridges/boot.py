"""Run a module of `bridges` in any interpreter: `python -I boot.py MODULE`.

Only `bridges` becomes importable. Putting its parent on the path would show habitat the dashboard's site-packages.
"""

import importlib.util
import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    spec = importlib.util.spec_from_file_location("bridges", Path(__file__).with_name("__init__.py"))
    assert spec and spec.loader
    sys.modules["bridges"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["bridges"])
    runpy.run_module(sys.argv[1], run_name="__main__")
