"""What a run, a walk and a result are. Nothing here reads or writes."""

from vlnmon.model.cost import Cost, Price, Spend, Tokens
from vlnmon.model.endings import Ending
from vlnmon.model.episode_list import format_episodes, parse_episodes
from vlnmon.model.method import Method
from vlnmon.model.metrics import Metrics
from vlnmon.model.origin import Hashes, Origin
from vlnmon.model.progress import Progress
from vlnmon.model.record import Discarded, Note, Record, Totals
from vlnmon.model.result import Played, Result
from vlnmon.model.run_settings import RunSettings
from vlnmon.model.text import counted, duration, plain, words
