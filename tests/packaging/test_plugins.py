"""Does what a plugin's author does, in an environment that has only seidkit and pip."""

import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"(?:^`([^`\n]+)`:\n\n)?^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
REFERENCE, TUTORIAL = (
    BLOCK.findall((ROOT / f"docs/{name}.md").read_text("utf-8")) for name in ("plugins", "plugin-tutorial")
)


@pytest.fixture(scope="module")
def environment(install, built):
    return install(built["wheel"], "pip")


def script(blocks):
    """A block under a file's name is written there, and any other is run."""
    forms = {"sh": "{code}", "python": "python - <<'END'\n{code}END\n", "file": "cat > {file} <<'END'\n{code}END\n"}
    return "".join(forms["file" if file else kind].format(file=file, code=code) for file, kind, code in blocks)


@pytest.mark.slow
def test_a_new_plugin_installs_registers_and_passes_its_tests_untouched(environment, tmp_path, sample_path):
    shutil.copy(sample_path, tmp_path / "recording.flac")
    printed = environment.run("bash", "-ec", script(REFERENCE[:1]), cwd=tmp_path)
    assert re.search(r"== \d\d passed in", printed)
    assert "bird-calls (seidkit-bird-calls 0.1.0)" in printed
    assert "(sound)" in printed


@pytest.mark.slow
def test_the_tutorial_works_from_top_to_bottom(environment, shared, tmp_path, sample_path):
    shutil.copy(sample_path, tmp_path)
    (tmp_path / "models").mkdir()
    for name in ("yamnet.onnx", "classes.txt"):
        shutil.copy(shared / "yamnet" / name, tmp_path / "models")
    printed = environment.run("bash", "-ec", script(TUTORIAL), cwd=tmp_path)
    assert "  backend   yamnet" in printed
    assert " smoke_detector_smoke_alarm " in printed
    assert "'front_door'" in printed.splitlines()[-1]


def test_the_tutorial_shows_the_files_of_the_example():
    shown = {file.partition("/")[2]: code for file, _, code in TUTORIAL if file}
    example = ROOT / "examples" / "seidkit-onnx"
    files = [*example.glob("*/*.py"), example / "yamnet.toml"]
    assert shown == {path.relative_to(example).as_posix(): path.read_text(encoding="utf-8") for path in files}


def test_the_python_of_the_reference_runs(tmp_path, monkeypatch, capsys, sample_path):
    monkeypatch.chdir(tmp_path)
    shutil.copy(sample_path, "recording.flac")
    for code in (code for _, kind, code in REFERENCE if kind == "python"):
        exec(code, {"__name__": "reference"})
    assert "speech" in capsys.readouterr().out
