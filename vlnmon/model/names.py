"""The words that begin the full names of results that are not runs. A run's begins with its source."""

PERSON = "human"
STUDY = "study"
EXPERIMENT = "experiment"
REPORTED = "reported"
TAKEN = (PERSON, STUDY, EXPERIMENT, REPORTED)
