"""Many recordings at once: what `seidkit detect` does with files and folders."""

from seidkit.batch.plan import Outputs
from seidkit.batch.running import Batch
from seidkit.batch.work import Result

__all__ = ["Batch", "Outputs", "Result"]
