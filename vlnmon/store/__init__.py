"""Where things lie under `outputs/`: listing, locks, attempts, and a run as its files show it."""

from vlnmon.store.archive import archive_run
from vlnmon.store.experiments import StoredExperiment, existing_runs, experiment_names, folder_of, record_path
from vlnmon.store.layout import (
    ARCHIVE,
    HUMAN,
    STUDIES,
    RunFolder,
    check_name,
    find_run,
    inside,
    is_name,
    logged_indices,
    root,
    run_folder,
)
from vlnmon.store.listing import Listed, list_all, list_source
from vlnmon.store.liveness import RENEW_SEC, is_live, read_progress, take_lock, write_progress
from vlnmon.store.portable import portable_files
from vlnmon.store.run import StoredRun, stored_run
from vlnmon.store.summary import SummaryWriter
from vlnmon.store.trace import Trace
