"""Where things lie under `outputs/`: listing, locks, attempts, and a run as its files show it."""

from vlnmon.store.layout import RunFolder, check_name, find_run, inside, logged_indices, root, run_folder
from vlnmon.store.listing import Listed, list_all, list_source
from vlnmon.store.liveness import is_live, read_progress, take_lock, write_progress
from vlnmon.store.run import StoredRun, stored_run
from vlnmon.store.summary import SummaryWriter
from vlnmon.store.trace import Trace
