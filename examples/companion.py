"""A headphone companion: it enrols sounds, learns from reactions, and says when pass-through opens and closes.

    python examples/companion.py examples/sample.flac --name 7.5 "my doorbell" --react 3 head_turn --repeat 2
    python examples/companion.py --enroll alice alice.wav --store mine.db

Without a recording it listens to the microphone. `--name` and `--react` stand in for the app's buttons and the
headphones' sensors: each takes a time in seconds and applies to what sounded last.
"""

import argparse
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

import seidkit
from seidkit.arrays import Floats
from seidkit.audio import read_audio

RATE = 16_000
CHUNK = RATE // 50


def replay(path: str, repeat: int) -> Iterator[Floats]:
    samples = np.tile(read_audio(path, to_rate=RATE), repeat)
    return (samples[at : at + CHUNK] for at in range(0, len(samples), CHUNK))


def microphone() -> Iterator[Floats]:
    import sounddevice

    with sounddevice.InputStream(samplerate=RATE, channels=1, dtype="float32") as source:
        while True:
            yield source.read(CHUNK)[0]


class Companion:
    def __init__(self, detector: seidkit.Detector, policy: seidkit.Policy | None) -> None:
        self.detector, self.stream = detector, detector.stream(RATE)
        self.pass_through = seidkit.PassThrough(detector, self.stream, policy)

    def hear(self, updates: list[seidkit.Update]) -> None:
        for update in updates:
            self.say(f"{update.event.label} {update.kind}")
        for decision in self.pass_through.take(updates):
            self.say(f"{decision.action.upper()}: {decision.reason}")

    def name(self, label: str) -> None:
        if not self.stream.recent:
            return self.say("there is nothing to name")
        enrolment = self.detector.enroll(label, self.stream.audio(max(self.stream.recent)), RATE)
        return self.say(f"learnt {' > '.join(enrolment.path)}")

    def react(self, reaction: str) -> None:
        if impression := self.pass_through.react(reaction):
            self.say(f"{reaction}: {impression.path[-1]} now has a regard of {impression.regard:+}")

    def say(self, text: str) -> None:
        print(f"{self.stream.time:6.2f}  {text}", flush=True)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("recording", nargs="?")
    parser.add_argument("--repeat", type=int, default=1, help="play the recording this many times")
    parser.add_argument("--store", help="keep what is learnt in this file")
    parser.add_argument("--policy", type=seidkit.Policy.load, help="a TOML file")
    pairs = {"--enroll": ("LABEL", "FILE"), "--name": ("SECONDS", "LABEL"), "--react": ("SECONDS", "REACTION")}
    for option, values in pairs.items():
        parser.add_argument(option, nargs=2, action="append", default=[], metavar=values)
    return parser.parse_args()


def main() -> None:
    options = parse()
    app = Companion(seidkit.Detector(store=options.store), options.policy)
    for label, path in options.enroll:
        app.detector.enroll(label, path)
    actions = [(float(at), app.name, label) for at, label in options.name]
    actions += [(float(at), app.react, reaction) for at, reaction in options.react]
    actions.sort(key=lambda action: action[0])
    with suppress(KeyboardInterrupt):
        for chunk in replay(options.recording, options.repeat) if options.recording else microphone():
            app.hear(app.stream.feed(chunk))
            while actions and actions[0][0] <= app.stream.time:
                _, act, argument = actions.pop(0)
                act(argument)
    app.hear(app.stream.flush())


if __name__ == "__main__":
    main()
