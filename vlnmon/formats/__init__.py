"""The model as files hold it. Only here is a stored key spelled, and any may be missing or of the wrong type."""

from vlnmon.formats.bundle import OUTPUTS
from vlnmon.formats.experiment_file import read_experiment
from vlnmon.formats.journal import Journal, read_used
from vlnmon.formats.json_files import (
    Stamp,
    append_line,
    by_file,
    dumps,
    loads,
    read_json,
    stamp,
    tail,
    write_json,
    writing_to,
)
from vlnmon.formats.lines import read_lines
from vlnmon.formats.logs import closing_record, logged_bill, read_event, read_events, result_status, write_event
from vlnmon.formats.loose import Json, NewerFormat
from vlnmon.formats.manifest import read_manifest, read_our_origin
from vlnmon.formats.reported import Reported
from vlnmon.formats.rulers import read_task
from vlnmon.formats.secrets import SECRET, learn_secrets, without_secrets
from vlnmon.formats.side_files import Route
from vlnmon.formats.summaries import NO_SUMMARY, Summary, read_summary
from vlnmon.formats.tables import FORMATS, Table, TextRow, figure, to_csv, to_html, written
from vlnmon.formats.users_files import read_text
