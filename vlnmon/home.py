"""Where `app.py` and `pages/` are: inside the installed package, or at the top of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
APP_HOME = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
