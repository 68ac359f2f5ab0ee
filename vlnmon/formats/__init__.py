"""The model as files hold it. Only here is a stored key spelled, and any may be missing or of the wrong type."""

from vlnmon.formats.json_files import (
    Stamp,
    append_line,
    by_file,
    dumps,
    loads,
    read_json,
    stamp,
    write_json,
    writing_to,
)
from vlnmon.formats.lines import read_lines
from vlnmon.formats.logs import closing_record, read_event, read_events, write_event
from vlnmon.formats.loose import Json, NewerFormat
