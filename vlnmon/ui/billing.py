"""Whom a run would bill. Finding out can spawn a process, so it is done aside, and a rerun takes the last answer."""

import time
from concurrent.futures import Future, ThreadPoolExecutor, wait

from vlnmon.runs.sign_in import SignIn, sign_in

FRESH_SEC = 30
_QUICK_SEC = 0.02

_pool = ThreadPoolExecutor(2, "sign-in")
_asked: dict[str, tuple[float, Future[SignIn]]] = {}
_answers: dict[str, SignIn] = {}


def last_sign_in(harness: str) -> SignIn | None:
    """None until the first answer has come."""
    if harness not in _asked or time.monotonic() - _asked[harness][0] > FRESH_SEC:
        _asked[harness] = time.monotonic(), _pool.submit(sign_in, harness)
        wait([_asked[harness][1]], _QUICK_SEC)
    if (answer := _asked[harness][1]).done():
        _answers[harness] = answer.result()
    return _answers.get(harness)
