import shutil
import subprocess
import sys

import pytest

from seidkit import formats

pytestmark = pytest.mark.slow


def test_an_archive_runs_on_a_local_cluster_past_a_bad_file(tmp_path, sample_path):
    distributed = pytest.importorskip("distributed")
    (archive := tmp_path / "archive").mkdir()
    for name in ("a.flac", "b.flac"):
        shutil.copy(sample_path, archive / name)
    (archive / "bad.wav").write_text("not audio")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        arguments = [
            sample_path.with_name("archive_on_dask.py"),
            archive,
            tmp_path / "e.csv",
            cluster.scheduler_address,
        ]
        run = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    found = formats.read(tmp_path / "e.csv")
    assert (run.returncode, "bad.wav" in run.stderr) == (1, True)
    assert sorted(found) == [str(archive / "a.flac"), str(archive / "b.flac")]
    assert all({"speech", "music"} <= {event.label for event in events} for events in found.values())
