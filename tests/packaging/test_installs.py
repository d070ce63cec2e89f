import json
import shutil
import sys
import tarfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
# A network namespace of its own has no way out, and without capabilities even root obeys permissions.
CONFINED = ("unshare", "--map-root-user", "--net", "setpriv", "--bounding-set=-all")
CONDITIONS = """
import importlib.util, os, socket, sysconfig
assert not importlib.util.find_spec("torch")
assert not any(os.access(path, os.W_OK) for path in (".", os.environ["HOME"], sysconfig.get_path("purelib")))
assert not open("/proc/net/route").readlines()[1:]
"""


@contextmanager
def read_only(root):
    """Folders alone are enough to stop new files, and the files are hard links into uv's cache."""
    folders = [root, *(path for path in root.rglob("*") if path.is_dir() and not path.is_symlink())]
    try:
        for folder in folders:
            folder.chmod(0o555)
        yield
    finally:
        for folder in folders:
            folder.chmod(0o755)


@pytest.mark.skipif(sys.platform != "linux", reason="confines a process with Linux's namespaces")
@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
def test_an_install_detects_offline_without_torch_and_with_nowhere_to_write(install, built, sample_path, source):
    environment = install(built.get(source, f"git+{ROOT.as_uri()}"))
    home = environment.folder.parent
    shutil.copy(sample_path, home)
    variables = {"HOME": str(home), "XDG_CACHE_HOME": "", "XDG_DATA_HOME": "", "SEIDKIT_STORE": ""}
    with read_only(home):
        environment.run(*CONFINED, "python", "-c", CONDITIONS, **variables)
        events = environment.run(*CONFINED, "seidkit", "detect", "sample.flac", "--format", "json", **variables)
    assert "speech" in [event["class"] for event in json.loads(events)]


def test_the_wheel_has_type_markers_models_and_the_template(built):
    with zipfile.ZipFile(built["wheel"]) as wheel:
        names = set(wheel.namelist())
    plugins = [path.name for path in (ROOT / "plugins").glob("seidkit_*")]
    assert {f"{package}/py.typed" for package in ("seidkit", *plugins)} <= names
    assert {"seidkit_hissnet/model/encoder.onnx", "seidkit_cnn14/model/encoder.onnx"} <= names
    assert "seidkit/scaffold/template/PACKAGE/backend.py.in" in names


def test_the_sdist_is_little_more_than_the_wheel(built):
    with tarfile.open(built["sdist"]) as sdist:
        folders = {Path(name).parts[1] for name in sdist.getnames() if len(Path(name).parts) > 2}
    assert folders == {"seidkit", "plugins", "docs", "examples", "recipes"}
    assert built["sdist"].stat().st_size < built["wheel"].stat().st_size + 2_000_000


def test_pyinstaller_freezes_the_example_app_with_no_flags_and_leaves_torch_out(install, built, sample_path):
    environment = install(built["wheel"], "pyinstaller")
    folder, [packages] = environment.folder.parent, environment.folder.glob("lib/*/site-packages")
    (packages / "torch.py").touch()
    environment.run("pyinstaller", shutil.copy(ROOT / "examples" / "app.py", folder))
    shutil.rmtree(environment.folder)
    assert f"{sample_path} speech 0." in environment.run(folder / "dist/app/app", sample_path, HOME=str(folder))
    assert "'torch'" not in (folder / "build/app/PYZ-00.toc").read_text()
