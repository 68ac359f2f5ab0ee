"""Hold today's answers against those that a release gave."""

import pytest


def assert_holds(now, then, place="answers", corrected=lambda place: False):
    """A later release may add to an answer. It may change only what its changelog corrects."""
    if corrected(place):
        return
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            assert key in now, f"{place} lacks {key}"
            assert_holds(now[key], value, f"{place} > {key}", corrected)
    elif place.endswith("> notes") and isinstance(then, list):
        assert set(then) <= set(now), (place, set(then) - set(now), now)
    elif isinstance(then, list) and isinstance(now, list):
        assert len(now) == len(then), (place, now, then)
        for number, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{place} > {number}", corrected)
    else:
        assert now == (pytest.approx(then, rel=1e-12) if isinstance(then, float) else then), place


def contents(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}
