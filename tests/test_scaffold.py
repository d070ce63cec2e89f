import tomllib

import pytest
from click.testing import CliRunner

from seidkit.cli import main


@pytest.fixture
def new_plugin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name: CliRunner().invoke(main, ["new-plugin", name])


@pytest.mark.parametrize("name", ["bird-calls", "seidkit-bird-calls"])
def test_a_new_plugin_registers_its_name_and_does_not_ask_for_seidkit_by_name(new_plugin, tmp_path, name):
    result = new_plugin(name)
    assert (result.exit_code, result.stdout) == (0, "seidkit-bird-calls\n")
    project = tomllib.loads((tmp_path / "seidkit-bird-calls/pyproject.toml").read_text())["project"]
    assert project["entry-points"] == {"seidkit": {"bird-calls": "seidkit_bird_calls"}}
    assert project["dependencies"] == ["numpy"]
    assert (tmp_path / "seidkit-bird-calls/seidkit_bird_calls/backend.py").is_file()


@pytest.mark.parametrize("name", ["", "Birds", "../up", "a b", "a-", "hissnet", "cnn14", "cnn14-fpn"])
def test_a_name_that_is_malformed_or_taken_is_a_wrong_call(new_plugin, tmp_path, name):
    assert new_plugin(name).exit_code == 2
    assert list(tmp_path.iterdir()) == []


def test_a_folder_that_exists_is_left_alone(new_plugin, tmp_path):
    (tmp_path / "seidkit-birds").mkdir()
    result = new_plugin("birds")
    assert (result.exit_code, list((tmp_path / "seidkit-birds").iterdir())) == (1, [])
    assert "File exists" in result.stderr
