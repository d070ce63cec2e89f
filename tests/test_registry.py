import sys

import pytest
from click.testing import CliRunner

import seidkit
from seidkit.cli import main
from seidkit.errors import PluginError
from seidkit.registry import Registry, installed

HOOK = "import seidkit\n@seidkit.hookimpl\ndef "
GOOD = HOOK + "register_backends(register):\n    register('birds', load)\ndef load():\n    '''Hears birds.'''\n"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Makes a distribution with one plugin, which Python finds before seidkit's own."""

    def install(name, code, entry=None):
        (info := tmp_path / f"{name}-1.2.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1.2\n")
        (info / "entry_points.txt").write_text(f"[seidkit]\n{entry or name} = {name}\n")
        (tmp_path / f"{name}.py").write_text(code)
        monkeypatch.syspath_prepend(tmp_path)

    installed()  # the cache that other tests use must not see these
    yield install
    for path in tmp_path.glob("*.py"):
        sys.modules.pop(path.stem, None)


def plugins():
    return CliRunner().invoke(main, ["plugins"])


def test_the_list_says_where_each_plugin_comes_from_and_what_it_adds(install, tmp_path):
    install("aviary", GOOD)
    result = plugins()
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout.splitlines()[-2:] == [
        f"aviary (aviary 1.2), from {tmp_path / 'aviary.py'}",
        "  backend   birds              Hears birds.",
    ]
    assert "  formats   json, jsonl, csv" in result.stdout


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("import absent", "ModuleNotFoundError: No module named 'absent'"),
        ("def (", "SyntaxError"),
        ("raise SystemExit('two\\nlines')", "SystemExit: two lines"),
        (GOOD + "SEIDKIT_API = 2", "written for API version 2, and this seidkit has 1"),
        ("def register_backends(register): pass", "no function marked with @seidkit.hookimpl"),
        (HOOK + "register_backend(register): pass", "unknown hook 'register_backend'"),
        (HOOK + "register_backends(add): pass", "{'add'}"),
        (HOOK + "register_backends(register): register('half', print); 1 / 0", "ZeroDivisionError"),
        (HOOK + "register_backends(register): register('half', 3)", "a name and a function, not 'half' and 3"),
        (HOOK + "register_formats(register): register('x', print)", "a name and a Format"),
    ],
)
def test_a_broken_plugin_is_reported_in_one_line_and_the_rest_work(install, code, reason):
    install("askew", code)
    install("aviary", GOOD)
    result = plugins()
    [line] = result.stderr.splitlines()
    assert line.startswith("the plugin askew (askew 1.2) was skipped: ")
    assert reason in line
    assert result.exit_code == 1
    assert [word in result.stdout for word in ("hissnet", "birds", "half")] == [True, True, False]


def test_an_outsider_never_takes_a_built_in_name_and_keeps_its_others(install, caplog):
    install("aaa", GOOD.replace("register('birds', load)", "register('hissnet', load); register('b', load)"), "hissnet")
    registry = Registry()
    assert registry.find("backend", "hissnet").__module__ == "seidkit_hissnet"
    assert registry.find("backend", "b").__module__ == "aaa"
    [line] = caplog.messages
    assert line.startswith("the backend 'hissnet' of the plugin hissnet (aaa 1.2) was skipped: hissnet (seidkit ")


def test_between_outsiders_the_first_by_name_wins_and_a_handed_in_plugin_beats_both(install):
    install("zoo", GOOD)
    install("aviary", GOOD)
    assert Registry().find("backend", "birds").__module__ == "aviary"
    assert Registry([sys.modules["zoo"]]).find("backend", "birds").__module__ == "zoo"


def test_a_detector_takes_a_plugin_that_others_do_not_see_and_that_displaces_nothing():
    default, other = (seidkit.Detector(name).backend for name in ("hissnet", "cnn14-fpn"))

    class Mine:
        @seidkit.hookimpl
        def register_backends(self, register):
            register("mine", lambda: other)
            register("hissnet", lambda: other)

    assert [seidkit.Detector(name, plugins=[Mine()]).backend for name in ("mine", "hissnet")] == [other, default]
    with pytest.raises(PluginError, match="there is no backend 'mine'"):
        seidkit.Detector("mine")
