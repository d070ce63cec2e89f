"""Reads and writes label files. Annotations are a mapping from a recording's name to its events.

This module is also a plugin: it adds the built-in formats through the hook that any other package would use.
"""

from seidkit.formats import jsonlists, rttm, tables
from seidkit.formats.durations import read_durations
from seidkit.formats.fields import MAX_SECONDS
from seidkit.formats.files import find_format, format_of, label_files, read, write, write_folder
from seidkit.formats.format import UNNAMED, Annotations, Format, Recordings
from seidkit.formats.names import file_names
from seidkit.hooks import Register, hookimpl

__all__ = [
    "MAX_SECONDS",
    "UNNAMED",
    "Annotations",
    "Format",
    "Recordings",
    "file_names",
    "find_format",
    "format_of",
    "label_files",
    "read",
    "read_durations",
    "write",
    "write_folder",
]


@hookimpl
def register_formats(register: Register[Format]) -> None:
    register("json", Format(".json", jsonlists.read, jsonlists.write_json))
    register("jsonl", Format(".jsonl", jsonlists.read, jsonlists.write_lines, other_suffixes=(".ndjson",)))
    register("csv", Format(".csv", tables.read, tables.write_csv))
    register("dcase", Format(".tsv", tables.read, tables.write_dcase, other_suffixes=(".ann",)))
    register(
        "audacity", Format(".txt", tables.read, tables.write_audacity, one_recording=True, other_suffixes=(".lab",))
    )
    register("raven", Format(".selections.txt", tables.read, tables.write_raven, one_recording=True))
    register("rttm", Format(".rttm", rttm.read, rttm.write))
