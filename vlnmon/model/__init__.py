"""What a run, a walk and a result are. Nothing here reads or writes."""

from vlnmon.model.cost import COST, Cost, Price, Spend, Tokens
from vlnmon.model.endings import AGENTS_ENDINGS, OUTAGES, Ending
from vlnmon.model.episode_list import format_episodes, parse_episodes
from vlnmon.model.experiment import Cell, Experiment, RowName
from vlnmon.model.identity import GEOMETRY, hash_of_text
from vlnmon.model.matching import joined, pooled, scored_alike, split_labels
from vlnmon.model.method import CodeEntry, ConditionEntry, HarnessEntry, MeasureEntry, Method
from vlnmon.model.metrics import Metrics, ends_to_four_places, exact_mean, four_places, number
from vlnmon.model.names import as_name
from vlnmon.model.origin import FORMAT, IMPORTED, Hashes, Origin, Resumed
from vlnmon.model.progress import Progress
from vlnmon.model.record import AgentsPart, Device, Discarded, Fault, Note, PersonsPart, Record, Totals
from vlnmon.model.result import Played, Recruitment, Result
from vlnmon.model.run_settings import SETTINGS, RunSettings, check_limit
from vlnmon.model.text import counted, duration, first_fault, plain, texts_in, words
from vlnmon.model.used_files import UsedFiles
