"""Names of results. A run's full name begins with its source, and any other's with one of these words."""

import re

PERSON = "human"
STUDY = "study"
EXPERIMENT = "experiment"
REPORTED = "reported"
TAKEN = (PERSON, STUDY, EXPERIMENT, REPORTED)


def as_name(text: str) -> str:
    """With a dash for what a name may not hold."""
    return re.sub(r"[^A-Za-z0-9_.-]+|\.{2,}", "-", text)
