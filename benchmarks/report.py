"""How every benchmark states a figure."""

from statistics import median


def report(what: str, value: float, target: float, detail: str, at_least: bool = False) -> bool:
    met = value >= target if at_least else value <= target
    print(f"{what:<56}{value:7.2f}  target {target:g}  {'met' if met else 'MISSED'}  ({detail})", flush=True)
    return met


def compare(what: str, pairs: list[tuple[float, float]], target: float) -> bool:
    """The ratio of the medians of our times and the floor's, taken in turn."""
    ours, floor = (median(times) for times in zip(*pairs, strict=True))
    return report(what, ours / floor, target, f"{ours * 1000:,.1f} ms against {floor * 1000:,.1f} ms")
