"""The one streaming engine under `detect`, `classify`, `embed` and `stream`."""
