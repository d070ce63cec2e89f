"""Turns chunks that arrive asynchronously into updates, with the model off the event loop.

python examples/asyncio_consumer.py examples/sample.flac
"""

import asyncio
import sys
from collections.abc import AsyncIterable, AsyncIterator

import seidkit
from seidkit.arrays import Floats
from seidkit.audio import read_audio

RATE = 16_000
CHUNK = RATE // 10


async def updates(stream: seidkit.Stream, chunks: AsyncIterable[Floats]) -> AsyncIterator[seidkit.Update]:
    """Each call is awaited before the next, so the stream has one thread at a time."""
    async for chunk in chunks:
        for update in await asyncio.to_thread(stream.feed, chunk):
            yield update
    for update in await asyncio.to_thread(stream.flush):
        yield update


async def arriving(path: str) -> AsyncIterator[Floats]:
    """Stands in for a socket."""
    samples = await asyncio.to_thread(read_audio, path, to_rate=RATE)
    for at in range(0, len(samples), CHUNK):
        yield samples[at : at + CHUNK]


async def main(path: str) -> None:
    stream = await asyncio.to_thread(lambda: seidkit.Detector().stream(RATE))
    async for update in updates(stream, arriving(path)):
        print(f"{update.event.start:6.2f}  {update.event.label} {update.kind}")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
