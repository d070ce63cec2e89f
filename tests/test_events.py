import sys

import pytest

import seidkit
from seidkit.errors import OutputError
from seidkit.events import Event, EventList, printable

EVENTS = [Event("speech", 0.5, 2.25, 0.981), Event("dog", 3, 4, 0.5, ("animal", "pet", "dog"))]


def test_an_event_prints_as_one_short_line():
    assert str(EVENTS[0]) == "speech 0.50-2.25 s (0.98)"


def test_a_list_of_events_prints_as_a_table_and_is_still_a_list():
    assert repr(EventList(EVENTS)).splitlines() == [
        "    start       end  score  label",
        "     0.50      2.25   0.98  speech",
        "     3.00      4.00   0.50  dog     (animal > pet)",
    ]
    assert EventList(EVENTS) == EVENTS
    assert repr(EventList()) == "[]"


def test_detect_returns_a_list_that_prints_as_a_table(sample):
    assert repr(seidkit.detect(sample[:48_000], 16_000)).split()[:4] == ["start", "end", "score", "label"]


def test_control_characters_are_spelt_out_and_other_scripts_are_kept():
    assert printable("\x1b[2Jé 犬\n\u202e\udcff") == "\\x1b[2Jé 犬\\n\\u202e\\udcff"


def test_events_become_rows_of_a_dataframe():
    assert seidkit.to_dataframe(EVENTS).iloc[1].to_dict() == {
        **{"label": "dog", "start": 3.0, "end": 4.0, "duration": 1.0, "score": 0.5},
        "path": ("animal", "pet", "dog"),
    }
    assert seidkit.to_dataframe({"a": EVENTS, "b": EVENTS[:1]}).file.tolist() == ["a", "a", "b"]


def test_a_dataframe_without_events_keeps_its_columns():
    assert seidkit.to_dataframe([]).duration.sum() == 0.0


def test_a_missing_package_is_named_with_its_remedy(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(OutputError, match="needs the package pandas: pip install 'pandas'"):
        seidkit.to_dataframe(EVENTS)
