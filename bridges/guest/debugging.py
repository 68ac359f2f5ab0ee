"""Give the terminal to the lab's code, or tell it that it has none."""

from __future__ import annotations

import os
import sys
import traceback
from typing import Sequence

from bridges.guest.loading import Unfit


class Debugger:
    def __init__(self, terminal: Sequence[int]) -> None:
        self._is_on = bool(terminal)
        for own, given in enumerate(terminal):
            os.dup2(given, own)
        if not terminal and "PYTHONBREAKPOINT" not in os.environ:
            sys.breakpointhook = _refuse

    def post_mortem(self, error: BaseException) -> None:
        if self._is_on and type(error).__name__ != "BdbQuit" and not isinstance(error, Unfit):
            import pdb

            traceback.print_exception(type(error), error, error.__traceback__)
            pdb.post_mortem(error.__traceback__)

    def leave(self) -> None:
        """Or `next` past the end of the lab's code would go on through ours."""
        if self._is_on:
            sys.settrace(None)


def _refuse(*arguments: object, **named: object) -> None:
    raise Unfit("Your code reached breakpoint(). To get a terminal there, use vlnmon run --debug.")
