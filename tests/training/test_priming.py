import numpy as np
import torch

from seidkit.training.material import gather
from seidkit.training.recipe import Data
from seidkit_hissnet.training.batches import Batches
from seidkit_hissnet.training.learner import Learner
from seidkit_hissnet.training.options import Options, Shape
from seidkit_hissnet.training.priming import prime


def test_priming_fits_the_classifiers_and_changes_nothing_that_ships(corpus):
    torch.manual_seed(0)
    data, options = Data(corpora=(corpus / "sounds",)), Options(scenes=1, ways=2, shots=1, episodes={"sounds": 1})
    material = gather(data, 16_000)
    batches = Batches(material.training, data, options, None)
    learner = Learner(material.tree, Shape(hidden=((16,),) * 7, top=16, pyramid=16), options, 0, None).eval()
    before = {name: values.clone() for name, values in learner.state_dict().items()}
    batch = {name: torch.from_numpy(values) for name, values in batches(np.random.default_rng(0)).items()}
    loss = learner(batch)["class"]
    prime(learner, batches, steps=50)
    changed = {name for name, values in learner.state_dict().items() if not torch.equal(values, before[name])}
    assert "classifiers.0.centres" in changed
    assert not any(name.startswith(("encoder", "pyramid", "views")) for name in changed)
    assert learner(batch)["class"] < loss
