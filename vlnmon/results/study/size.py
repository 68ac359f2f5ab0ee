"""How many people a study needs, for a given precision of its success rate."""

import math

from vlnmon.human.design import MAX_PARTICIPANTS
from vlnmon.model import counted
from vlnmon.results.clustered import ClusteredMean

RATE = 0.8
OF_PEOPLE, OF_EPISODES = 0.1, 0.2
"""The shares of the variance that are assumed to lie between people, and between episodes."""
PRECISIONS = (15.0, 10.0, 5.0)


def half_width(people: int, each: int, episodes: int) -> float:
    """Of the 95% interval, in points."""
    walks = people * each
    covered = min(episodes, walks)
    shares = OF_PEOPLE / people + OF_EPISODES / covered + (1 - OF_PEOPLE - OF_EPISODES) / walks
    low, high = ClusteredMean(0, RATE * (1 - RATE) * shares, min(people, covered) - 1).interval
    return 50 * (high - low) if math.isfinite(high) else math.inf


def plan_lines(people: int, each: int, episodes: int, precision: float | None = None) -> list[str]:
    """`episodes` are all that may be given out."""
    width = half_width(people, each, episodes)
    gives = f"about ±{width:.1f} points" if math.isfinite(width) else "no interval over people and episodes"
    lines = [f"{counted(people, 'participant')} with {counted(each, 'episode')} each, of {episodes}, give {gives}."]
    for wanted in [precision] if precision else PRECISIONS:
        enough = (count for count in range(2, MAX_PARTICIPANTS + 1) if half_width(count, each, episodes) <= wanted)
        if half_width(MAX_PARTICIPANTS, each, episodes) <= wanted:
            lines.append(f"±{wanted:g} points needs {next(enough)} people.")
        else:
            lines.append(
                f"±{wanted:g} points needs more episodes: {MAX_PARTICIPANTS} people would not reach it on these."
            )
    assumed = f"{OF_PEOPLE:.0%} of its variance between people and {OF_EPISODES:.0%} between episodes"
    return [*lines, f"This is the 95% interval of a success rate near {RATE:.0%}, with {assumed}."]
