"""Load our `bridges` package even where a user's own `bridges.py` comes first on the path, and leave them theirs.

Python finds `bridges.host.client` through `bridges.host`, so once the top level's modules are loaded, the name
`bridges` itself is no longer needed.
"""

import importlib.util
import pkgutil
import sys
from pathlib import Path

OURS = Path(__file__).parents[1] / "bridges" / "__init__.py"


def load_if_shadowed() -> None:
    theirs = sys.modules.get("bridges")
    found = getattr(theirs, "__spec__", None) if theirs else importlib.util.find_spec("bridges")
    if found and found.origin and Path(found.origin).resolve() == OURS.resolve():
        return
    ours = {module.name for module in pkgutil.iter_modules([str(OURS.parent)])}
    folders = found.submodule_search_locations if found else None
    if clash := sorted(ours & {module.name for module in pkgutil.iter_modules(folders or [])}):
        raise ImportError(f"Your package bridges and vlnmon's both have a module {clash[0]}: rename your package.")
    spec = importlib.util.spec_from_file_location("bridges", OURS)
    assert spec
    sys.modules["bridges"] = importlib.util.module_from_spec(spec)
    for name in sorted(ours):
        importlib.import_module(f"bridges.{name}")
    del sys.modules["bridges"]
    if theirs:
        sys.modules["bridges"] = theirs


load_if_shadowed()
