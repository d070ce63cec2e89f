"""Contract suites and hypothesis strategies for plugin authors. They need pytest and hypothesis.

Subclass a contract under a name that starts with `Test`, and give it the fixture that its docstring asks for.
"""

import pytest

pytest.register_assert_rewrite(*(f"{__name__}.{name}" for name in ("backend", "encoder", "heads", "ontology", "store")))

from seidkit.testing import strategies  # noqa: E402
from seidkit.testing.backend import BackendContract  # noqa: E402
from seidkit.testing.encoder import EncoderContract  # noqa: E402
from seidkit.testing.heads import FrameHeadContract, SegmentHeadContract  # noqa: E402
from seidkit.testing.ontology import OntologyContract  # noqa: E402
from seidkit.testing.store import StoreContract  # noqa: E402

__all__ = [
    "BackendContract",
    "EncoderContract",
    "FrameHeadContract",
    "OntologyContract",
    "SegmentHeadContract",
    "StoreContract",
    "strategies",
]
