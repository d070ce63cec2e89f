import pytest
from hums import TREE

from seidkit.errors import SettingsError
from seidkit.passthrough import Policy

SIREN, DOORBELL = ("alarm", "emergency", "siren"), ("alarm", "alert", "doorbell")


def test_the_nearest_node_with_an_importance_decides():
    policy = Policy(importance={"alarm": 0.1, "dog": 0.7})
    paths = [DOORBELL, SIREN, ("animal", "pet", "dog"), ("animal", "pet", "cat")]
    assert [policy.importance_of(path) for path in paths] == [0.1, 1, 0.7, 0.2]


def test_an_enrolled_label_has_a_bonus_unless_the_policy_names_it():
    policy = Policy(importance={"bob": 0.1})
    assert [policy.importance_of(("speech", name), enrolled=True) for name in ("alice", "bob")] == [0.8, 0.1]


def test_regard_counts_from_the_second_reaction_and_never_lowers_an_emergency():
    importances = [Policy().importance_of(("speech",), regard=regard) for regard in (-5, -2, -1, 0, 1, 2, 5)]
    assert importances == [0, 0.35, 0.5, 0.5, 0.5, 0.65, 1]
    assert Policy().importance_of(SIREN, regard=-5) == 1


def test_a_policy_loads_from_toml(tmp_path):
    (path := tmp_path / "policy.toml").write_text('\ufeffhold_s = 5\r\n[importance]\r\n"my bell" = 1\r\n', "utf-8")
    assert Policy.load(path) == Policy(hold_s=5, importance={"my bell": 1})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hold = 5", "did you mean 'hold_s'"),
        ("hold_s = nan", "hold_s is nan"),
        ("[importance]\nspeech = 50", "importance.speech is 50.0; it must be a number from 0 to 1"),
        ("[importance]\nspeach = 1", "did you mean 'speech'"),
        ("open_at = 0,5", "line 1"),
    ],
)
def test_a_wrong_policy_is_refused_with_the_cause(tmp_path, text, message):
    (path := tmp_path / "policy.toml").write_text(text)
    with pytest.raises(SettingsError, match=message):
        Policy.load(path).check(TREE)
