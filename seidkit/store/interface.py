"""What a detector asks of a store."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence

from seidkit.arrays import Floats
from seidkit.store.records import Example, Impression, Label


class PrototypeStore(ABC):
    """Examples by label, their vectors by space, and impressions.

    Threads may share a store. Each change is whole or absent, and a failure is a `StoreError`.
    """

    @abstractmethod
    def revision(self, max_age_s: float = 0.0) -> Hashable:
        """A value that changes whenever `labels` would. It may be None only while there are none.

        With `max_age_s` it must be cheap and never wait, and may miss what others have changed within that time.
        """

    @abstractmethod
    def labels(self) -> list[Label]:
        """Every label, in order of name."""

    @abstractmethod
    def add(self, label: Label, examples: Sequence[Example]) -> None:
        """Adds the examples whose ids are new, and gives the label these ancestors and this `own_voice`.

        A label exists for as long as it has an example.
        """

    @abstractmethod
    def example(self, id: str) -> Example | None:
        """An example with its audio and its vectors."""

    @abstractmethod
    def vectors(self, space: str) -> dict[str, Floats]:
        """The vectors in one space, by their examples' ids."""

    @abstractmethod
    def cache(self, space: str, vectors: Mapping[str, Floats]) -> None:
        """Keeps vectors for those of the examples that still exist."""

    @abstractmethod
    def rename(self, name: str, new_name: str) -> None:
        """Renames a label. `Detector.rename` also checks the name against the built-in labels."""

    @abstractmethod
    def forget(self, name: str) -> None:
        """Erases a label with all that belongs to it, or else the example or impression that has this id."""

    @abstractmethod
    def impressions(self) -> list[Impression]:
        """Every impression."""

    @abstractmethod
    def revise_impressions(self, change: Callable[[list[Impression]], Sequence[Impression]]) -> None:
        """Replaces the impressions by what `change` makes of them, with no other change in between.

        Any that belong to a label that does not exist are dropped. `change` must not use the store.
        """
