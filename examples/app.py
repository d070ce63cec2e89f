"""A whole app: it prints the events of the recordings that it is given.

`pyinstaller app.py` freezes it, with no flags, and `dist/app/app recording.wav` then runs without Python.
"""

import sys

import seidkit

detector = seidkit.Detector()
for path in sys.argv[1:]:
    for event in detector.detect(path):
        print(path, event)
