import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seidkit import formats
from seidkit.errors import AnnotationError, PluginError
from seidkit.events import Event
from seidkit.hooks import hookimpl
from seidkit.registry import Registry

BOTH = [Event("speech", 2.02, 2.59), Event("café door", 62.5, 70)]
RAVEN = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)"


@pytest.fixture
def read(tmp_path):
    def read(name, text, saved_as="utf-8", **options):
        (tmp_path / name).write_bytes(text.encode(saved_as))
        return formats.read(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "\ufeffStart (s),End (s),Label,,\r\n2.02,2.59,speech,,\r\n,,,,\r\n62.5,70,café door,,\r\n"),
        ("a.csv", "sep=;\nclass;onset;offset;notes\nspeech;2,02;2,59;loud\n café door ;62,5;70\n"),
        ("a.CSV", 'My labels\n\nstart,duration,what\r"2,02",0.57,speech\r# checked\r62.5,7.5,"café door"'),
        ("a.csv", "start,end,label\n0:02.02,0:02.59,speech\nstart,end,label\n1:02.5,00:01:10,café door\n"),
        ("a.csv", "2.02, 2.59, speech\n62.5, 70, café door\n"),
        ("a.lab", "2.02  2.59 speech\n62.5  70   café door\n"),
        ("a.txt", "2,020000\t2,590000\tspeech\n\\\t100,0\t900,0\n62,500000\t70,000000\tcafé door\n"),
        ("a.ann", 'a\tstreet\t2.02\t2.59\tspeech\tmixture\tid\na\tstreet\t62.5\t70\t"café door"\n'),
        (
            "a.Table.1.selections.txt",
            f"{RAVEN}\tCall\n1\tWaveform 1\t1\t2.02\t2.59\t0\t9\tspeech\n"
            "1\tSpectrogram 1\t1\t2.02\t2.59\t0\t9\tspeech\n2\tWaveform 1\t1\t62.5\t70\t0\t9\tcafé door\n",
        ),
        ("a.json", "[{'class': 'speech', start: 2.02, end: 2.59},\n {'class': 'café door', start: 62.5, end: 70.00}]"),
        (
            "a.json",
            '[{"label": "speech", "onset": "2.02", "offset": 2.59}]\n'
            '[{"class": "café door", "start": 62.5, "end": 70},]',
        ),
        (
            "a.rttm",
            ";; note\nSPKR-INFO a 1 <NA> <NA> <NA> unknown x <NA>\nSPEAKER a 1 2.02 0.57 <NA> <NA> speech <NA>\r\n"
            "SPEAKER\ta 1 62.5 7.5 <NA> <NA> café%20door <NA> <NA>",
        ),
    ],
)
def test_the_forms_that_tools_and_people_save_read_alike(read, name, text):
    assert read(name, text) == {"a": BOTH}


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_read_when_named_and_never_guessed(read, encoding):
    text = "2.02\t2.59\tspeech\r\n62.5\t70\tcafé door\r\n"
    assert read("a.txt", text, encoding, encoding=encoding) == {"a": BOTH}
    with pytest.raises(AnnotationError, match=r"a\.txt: line \d: this is not utf-8 text; .* give its encoding"):
        read("a.txt", text, encoding)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.txt", "", {"a": []}),
        ("a.json", "[]", {"a": []}),
        ("a.csv", "start;end;label\n62,5 s;1.234,5;#1\n", {"a": [Event("#1", 62.5, 1234.5)]}),
        ("a.tsv", "filename\tonset\toffset\tevent_label\n", {}),
        ("a.tsv", "x.wav\ny.wav\n", {"x.wav": [], "y.wav": []}),
        ("a.tsv", "x.wav\n7\t1\t2\tdog\n", {"x.wav": [], "7": [Event("dog", 1, 2)]}),
        ("a.csv", "file,start,end,class\nx.wav,NA,NA,NA\n", {"x.wav": []}),
        ("a.txt", "1.000000\t1.000000\t\n", {"a": [Event("unknown", 1, 1)]}),
        ("a.csv", "path,start,end,label,score\nin/x.wav,1,2,dog,93%\n", {"in/x.wav": [Event("dog", 1, 2, 0.93)]}),
        ("a.csv", "file,class,start,end,path\nx,cat,1,2,animal/dog\n", {"x": [Event("cat", 1, 2)]}),
        (
            "a.txt",
            f"{RAVEN}\tBegin File\tFile Offset (s)\tSpecies\n1\tS\t1\t61\t63\t0\t9\ty.wav\t1\towl\n",
            {"y.wav": [Event("owl", 1, 3)]},
        ),
    ],
)
def test_silence_points_corrected_labels_and_file_sequences_keep_their_meaning(read, name, text, expected):
    assert read(name, text) == expected


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "start,end,label\n\n1,soon,dog\n", "line 3: the end is 'soon'"),
        ("a.csv", "start,end,label\n1,,dog\n", "line 2: the event has no end"),
        ("a.csv", "start,end,label\n1,5,2,5,dog\n", "line 2: 5 cells where 3 were expected"),
        ("a.csv", 'start,end,label\n1,2,"dog\n3,4,cat\n', "line 2: .*quotation mark"),
        ("a.csv", 'start,end,label\n"1,234",2000,dog\n1.5,2,cat\n', "line 2: '1,234' may be thousands"),
        ("a.csv", "start_ms,end_ms,label\n100,200,dog\n", "line 1: the columns are start_ms"),
        ("a.csv", "start,end,who,what\n1,2,a,b\n", "line 1: any of the columns who, what"),
        ("a.csv", "start,end,label,score\n1,2,dog,93\n", "line 2: the score is '93'"),
        ("a.txt", "1\t2\tdog\n3\t2\tdog\n", "line 2: the event ends at 2.0 s, before"),
        ("a.txt", "1\t2\tdog\n-1\t2\tdog\n", "line 2: the start is '-1'"),
        ("a.txt", "1\t1e99\tdog\n", "line 1: the end is '1e99'"),
        ("a.txt", "x\t2\tdog\n1\t2\tdog\n", "line 1: the start is 'x'"),
        ("a.txt", "1\t2\tdog\n#DIV/0!\t2\tdog\n", "line 2: the start is '#DIV/0!'"),
        ("a.txt", "1\t2\tbig\tdog\n", "line 1: 4 cells where 3 were expected"),
        ("a.csv", "file,start,end,label\na.wav;1;2;dog\n", "line 2: the other rows separate their cells with ','"),
        ("a.json", "", "the file is empty"),
        ("a.txt", "Dear diary\n", "line 1: expected columns"),
        ("a.json", '[{"start": 1, "end": 2},\n {"start": NaN, "end": 2}]', "line 2: the start is nan"),
        ("a.json", '[{"start": 1, "end": 2},\n', "line 2: .*cut short"),
        ("a.json", '[{"start": 1,\n "end" 2}]', "line 2: this is not JSON"),
        ("a.json", '{"file": "a.wav", "sounds": [1]}', "line 1: an event looks like"),
        ("a.json", "[{start: 1, end: 2},\n {start: 1}]", "line 2: the event has no end"),
        ("a.rttm", "SPEAKER a 1 1 1 <NA> <NA> x <NA>\nSPEAKER a 1\n", "line 2: RTTM looks like"),
    ],
)
def test_an_error_names_the_file_the_line_and_the_cause(read, name, text, message):
    with pytest.raises(AnnotationError, match=f"{name}: {message}"):
        read(name, text)


pieces = st.sampled_from(
    [
        *"\t\n\r,;\"'[]{}:\\# \0",
        "1",
        "2.5",
        "1e999",
        "start",
        "end",
        '"start":',
        '"end":',
        '"class":',
        "a.wav",
        "SPEAKER",
    ]
)


@pytest.mark.parametrize("format", ["json", "csv", "rttm"])
@given(st.lists(pieces, max_size=30).map("".join))
def test_nonsense_is_read_or_refused_but_never_crashes(format, text):
    with contextlib.suppress(AnnotationError):
        assert all(0 <= e.start <= e.end for events in formats.find_format(format).read(text).values() for e in events)


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(200_000_001)
    with pytest.raises(AnnotationError, match="200 MB at most"):
        formats.read(tmp_path / "a.csv")


def test_a_folder_is_read_without_its_audio_hidden_files_and_loops(tmp_path):
    (tmp_path / "day").mkdir()
    (tmp_path / "day/loop").symlink_to(tmp_path)
    for name, text in {"a.txt": "1\t2\tdog", "day/b.json": "[]", "._a.txt": "?", "a.wav": "?"}.items():
        (tmp_path / name).write_text(text)
    assert formats.read(tmp_path) == {"a": [Event("dog", 1, 2)], "day/b": []}
    assert formats.read(tmp_path, format="json") == {"day/b": []}


def test_a_folder_without_labels_or_with_two_for_one_recording_is_refused(tmp_path):
    with pytest.raises(AnnotationError, match="holds no label files"):
        formats.read(tmp_path)
    (tmp_path / "a.txt").touch()
    (tmp_path / "a.csv").touch()
    with pytest.raises(AnnotationError, match="both describe 'a'"):
        formats.read(tmp_path)


def test_durations_are_read_by_heading(tmp_path):
    (tmp_path / "d.csv").write_text("Duration (s);File\n10,5;a.wav\n1:00;b.wav\n")
    assert formats.read_durations(tmp_path / "d.csv") == {"a.wav": 10.5, "b.wav": 60}
    (tmp_path / "d.csv").write_text("filename,duration\na.wav,0\n")
    with pytest.raises(AnnotationError, match=r"d\.csv: line 2"):
        formats.read_durations(tmp_path / "d.csv")


def test_a_plugin_adds_a_format(read):
    class Plugin:
        @hookimpl
        def register_formats(self, register):
            register("word", formats.Format(".word", lambda text: {formats.UNNAMED: [Event(text, 0, 1)]}, print))

    assert read("a.word", "dog", format=Registry([Plugin()]).find("format", "word")) == {"a": [Event("dog", 0, 1)]}
    with pytest.raises(PluginError, match="did you mean 'raven'"):
        formats.find_format("ravn")


@pytest.mark.parametrize(
    ("file", "recordings", "events", "name", "first"),
    [
        (
            "audacity/405_marron1_June_14_2016_69640887.audacity.txt",
            1,
            61,
            "405_marron1_June_14_2016_69640887",
            ("SIL", 0, 0.7698181682),
        ),
        ("audacity/cold_forest_daylight_label.txt", 1, 160, "cold_forest_daylight_label", ("1", 0.594519, 1.053147)),
        ("dcase/a001_system_output.ann", 1, 41, "audio/residential_area/a001.wav", ("people walking", 14.14, 15.2)),
        ("dcase/validation.tsv", 1168, 4236, "Y00pbt6aJV8Y_350.000_360.000.wav", ("Vacuum_cleaner", 0, 9.971)),
        (
            "raven/Recording_1_Segment_02.Table.1.selections.txt",
            1,
            6,
            "Recording_1_Segment_02",
            ("EATO", 154.387792767, 154.911598217),
        ),
        ("rttm/debug.train.rttm", 10, 77, "trn00", ("MÉO069", 3.168, 3.968)),
        (
            "sed_eval/sound_event/street_fold1_reference.txt",
            6,
            142,
            "audio/street/b099.wav",
            ("car", 0.186989, 2.558792),
        ),
    ],
)
def test_real_files_give_their_events(shared, file, recordings, events, name, first):
    annotations = formats.read(shared / "data/annotations" / file)
    assert (len(annotations), sum(map(len, annotations.values())), annotations[name][0]) == (
        recordings,
        events,
        Event(*first),
    )


def test_every_real_file_gives_an_event_for_each_line_that_holds_times(shared):
    others = ("LICENSE", "EXPECTED", "description", "metadata", "file_list", ".uem")
    files = [f for f in (shared / "data/annotations").rglob("*.*") if not any(word in f.name for word in others)]
    assert len(files) > 50
    for file in files:
        rows = [line.split() for line in file.read_text("utf-8").splitlines() if not line.startswith("\\")]
        timed = [row for row in rows if sum(word.replace(".", "").isdigit() for word in row) >= 2]
        assert sum(map(len, formats.read(file).values())) == len(timed), file
