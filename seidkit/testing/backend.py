"""The contract of a `Backend`: those of its parts, and that they work together."""

from collections.abc import Mapping

import attrs
import pytest
from hypothesis import strategies as st

from seidkit.arrays import Floats
from seidkit.backend import Backend
from seidkit.detector import Detector
from seidkit.encoder import Encoder
from seidkit.events import UNKNOWN, Event
from seidkit.heads import FrameHead, SegmentHead
from seidkit.ontology import Ontology
from seidkit.testing import strategies
from seidkit.testing.encoder import EncoderContract
from seidkit.testing.heads import FrameHeadContract, SegmentHeadContract
from seidkit.testing.ontology import OntologyContract

_SECONDS = 3


class BackendContract(EncoderContract, FrameHeadContract, SegmentHeadContract, OntologyContract):
    """Needs the fixture `backend`."""

    @pytest.fixture
    def encoder(self, backend: Backend) -> Encoder:
        return backend.encoder

    @pytest.fixture
    def frame_head(self, backend: Backend) -> FrameHead:
        return backend.frame_head

    @pytest.fixture
    def segment_heads(self, backend: Backend) -> Mapping[str, SegmentHead]:
        return backend.segment_heads

    @pytest.fixture
    def ontology(self, backend: Backend) -> Ontology:
        return backend.ontology

    def test_a_stream_ends_with_the_events_of_detect(self, backend: Backend) -> None:
        detector, rate = Detector(backend), backend.sample_rate

        @self.for_all(st.tuples(strategies.sounds(rate, _SECONDS * rate), strategies.cuts(_SECONDS * rate)))
        def _(case: tuple[Floats, list[slice]]) -> None:
            (samples, parts), stream = case, detector.stream(rate)
            updates = [update for part in parts for update in stream.feed(samples[part])] + stream.flush()
            ended, detected = [x.event for x in updates if x.kind == "ended"], detector.detect(samples, rate)
            assert {attrs.evolve(x, score=0) for x in ended} == {attrs.evolve(x, score=0) for x in detected}
            for event in detected:
                _check_event(event, backend.ontology)

    def test_classify_scores_every_label_from_0_to_1(self, backend: Backend) -> None:
        detector, rate = Detector(backend), backend.sample_rate

        @self.for_all(st.sampled_from([rate, 10]).flatmap(lambda count: strategies.sounds(rate, count)))
        def _(samples: Floats) -> None:
            scores = detector.classify(samples, rate)
            assert set(scores) == set(backend.ontology.labels)
            assert all(0 <= score <= 1 for score in scores.values()), "a scorer must give probabilities"


def _check_event(event: Event, ontology: Ontology) -> None:
    assert 0 <= event.start < event.end <= _SECONDS
    assert 0 <= event.score <= 1
    assert event.path == ((UNKNOWN,) if event.label == UNKNOWN else ontology.path(event.label))
