"""Whom a study's rules leave out. The rules are fixed when the study is created, and none looks at its scores."""

from collections.abc import Callable
from statistics import median

from vlnmon.human.study import Study
from vlnmon.model import Played, Record

Rule = Callable[[str, list[Record]], object]


def rules_of(study: Study) -> dict[str, Rule]:
    """By what is said of those to whom each applies, in the order in which they are applied."""
    rules: dict[str, Rule] = {}
    if study.exclude.failed_practice:
        rules["failed the practice"] = lambda person, _: study.practised(person) is False
    if fewest := study.exclude.fewer_walks_than:
        rules[f"finished fewer than {fewest} walks"] = lambda _, walks: len(walks) < fewest
    if fastest := study.exclude.faster_than_sec:
        rules[f"took under {fastest:g} s for their median walk"] = lambda _, walks: (
            walks and median(each.seconds or 0 for each in walks) < fastest
        )
    return rules


def exclusion(study: Study, participant: str, played: list[Played]) -> str | None:
    """The first that applies."""
    walks = [each.score for each in played if each.score]
    return next((why for why, applies in rules_of(study).items() if applies(participant, walks)), None)
