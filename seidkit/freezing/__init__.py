"""PyInstaller's hooks, which it finds through an entry point."""

from pathlib import Path

UNFROZEN = ("training", "testing", "scaffold", "freezing")
"""The subpackages, of the SDK or of a plugin, that an app leaves out. Training alone would bring torch."""


def hook_folders() -> list[str]:
    return [str(Path(__file__).parent)]


def left_out(package: str) -> list[str]:
    """The modules that a package's hook keeps PyInstaller from following."""
    return sorted({f"{owner}.{name}" for owner in ("seidkit", package) for name in UNFROZEN})
