"""List the speech of the repositories in speech_sources.toml as a training manifest.

It fetches nothing. First `git clone` each repository to CLONES/OWNER/NAME; those that are missing are named.
"""

import argparse
import csv
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import attrs
import numpy as np

from seidkit.errors import SeidkitError
from seidkit.features import ENVELOPE_RATE
from seidkit.ontology import SPEECH
from seidkit.records import build, read_toml
from seidkit.training.activity import activity
from seidkit.training.corpus import Clip, Waves

SOURCES = Path(__file__).with_name("speech_sources.toml")
COLUMNS = ("path", "start", "end", "label", "speaker", "group", "source", "licence")
SAMPLE_RATE = 16_000
MARGIN_S = 0.1
LEAST_S = 0.25
ID_LETTERS = 12


@attrs.frozen
class Subsets:
    table: str
    excluded: tuple[str, ...]

    def speakers(self, clones: Path) -> set[str]:
        """The excluded readers of a table in the form of LibriSpeech's: id | sex | subset | ..."""
        rows = [line.split("|") for line in (clones / self.table).read_text(encoding="utf-8").splitlines()]
        return {row[0].strip() for row in rows if len(row) > 2 and row[2].strip() in self.excluded}


@attrs.frozen(kw_only=True)
class Source:
    """speech_sources.toml describes each key."""

    licence: str
    credit: str
    files: Mapping[str, str]
    most: int
    least: int = 1
    pattern: str = ""
    ids: str = ""
    numbered: bool = False
    subsets: Subsets | None = None


def recordings(source: Source, clones: Path) -> Iterator[tuple[str, str, Path]]:
    """Each file with its speaker and session, either of which is empty where it is not known."""
    for repository, glob in source.files.items():
        contributors = {} if source.pattern else _contributors(clones / repository)
        for path in sorted((clones / repository).glob(glob)):
            if not source.pattern:
                yield contributors.get(path.name, ""), "", path
            elif match := re.search(source.pattern, path.relative_to(clones).as_posix()):
                yield match["speaker"], match.groupdict().get("session", ""), path


def _contributors(repository: Path) -> dict[str, str]:
    found = {}
    for table in sorted(repository.rglob("*.tsv")):
        with table.open(newline="", encoding="utf-8") as file:
            rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
            found |= {row["path"]: row["client_id"][:ID_LETTERS] for row in rows if row.get("client_id")}
    return found


def choose(name: str, source: Source, clones: Path) -> Iterator[Clip]:
    """A file that several repositories hold counts once. One without a speaker is a group of its own."""
    sessions: dict[tuple[str, str], dict[str, Path]] = defaultdict(dict)
    for speaker, session, path in recordings(source, clones):
        sessions[speaker, session].setdefault(f"{path.parent.name}/{path.name}" if speaker else path.name, path)
    ranks = {speaker: rank for rank, speaker in enumerate(sorted({speaker for speaker, _ in sessions}), 1)}
    excluded = source.subsets.speakers(clones) if source.subsets else set()
    for (speaker, session), files in sorted(sessions.items()):
        if not speaker:
            yield from (Clip(path, SPEECH, f"{name}:{path.stem}") for path in files.values())
        elif speaker not in excluded and len(files) >= source.least:
            who = f"{source.ids or name}:{ranks[speaker] if source.numbered else speaker}"
            kept = sorted(files, key=lambda key: zlib.crc32(key.encode()))[: source.most]
            yield from (Clip(files[key], SPEECH, f"{who}/{session}".rstrip("/"), speaker=who) for key in sorted(kept))


def trimmed(clips: list[Clip]) -> Iterator[Clip]:
    """Cuts off the silence at both ends, and drops the clips that hold little else."""
    waves = Waves(clips, SAMPLE_RATE)
    for clip in clips:
        samples = waves.read(clip)
        sounding = np.flatnonzero(activity(samples, SAMPLE_RATE, SPEECH)[0]) / ENVELOPE_RATE
        if len(sounding) >= LEAST_S * ENVELOPE_RATE and np.abs(samples).max() > 1e-3:
            end_s = min(sounding[-1] + MARGIN_S, len(samples) / SAMPLE_RATE - 0.005)
            yield attrs.evolve(clip, start_s=max(0, sounding[0] - MARGIN_S), end_s=end_s)


def rows(sources: Mapping[str, Source], clones: Path, folder: Path) -> Iterator[tuple[str, ...]]:
    for name, source in sources.items():
        for clip in trimmed(list(choose(name, source, clones))):
            path, times = Path(os.path.relpath(clip.path, folder)), (f"{clip.start_s:.2f}", f"{clip.end_s:.2f}")
            yield path.as_posix(), *times, clip.label, clip.speaker, clip.group, name, source.licence


def write(table: Iterable[tuple[str, ...]], manifest: Path) -> None:
    """The manifest appears only when it is complete."""
    manifest.parent.mkdir(parents=True, exist_ok=True)
    with (partial := manifest.with_suffix(".part")).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([COLUMNS, *table])
    partial.replace(manifest)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="the folder that holds OWNER/NAME for each repository")
    parser.add_argument("manifest", type=Path, help="the CSV file to write")
    parser.add_argument("--sources", type=Path, default=SOURCES)
    options = parser.parse_args()
    try:
        tables = read_toml(options.sources)
        sources = {name: build(Source, table, name=name, folder=options.clones) for name, table in tables.items()}
        wanted = [repository for source in sources.values() for repository in source.files]
        if missing := [repository for repository in wanted if not (options.clones / repository).is_dir()]:
            parser.error(f"clone these from GitHub into {options.clones}, each as OWNER/NAME: {', '.join(missing)}")
        write(rows(sources, options.clones, options.manifest.parent), options.manifest)
    except (OSError, ValueError, SeidkitError) as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
