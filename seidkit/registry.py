"""Finds plugins and collects what they register."""

import functools
import warnings
from collections.abc import Iterable, Mapping
from importlib.metadata import entry_points
from typing import Any, Literal

import pluggy

from seidkit import hooks
from seidkit.errors import PluginError, suggestion

Kind = Literal["backend", "part", "format", "trainer"]


class Registry:
    """What the installed plugins offer, together with any `plugins` (modules or objects) handed in directly.

    A plugin that fails or takes a name twice is skipped with a warning, and the rest keep working.
    """

    def __init__(self, plugins: Iterable[object] = ()) -> None:
        self._manager = pluggy.PluginManager("seidkit")
        self._manager.add_hookspecs(hooks)
        self._offers: dict[Kind, dict[str, Any]] = {}
        for entry in entry_points(group="seidkit"):
            try:
                self._manager.register(entry.load(), name=entry.name)
            except Exception as error:
                warnings.warn(f"plugin {entry.name!r} was skipped: {error}", stacklevel=2)
        for plugin in plugins:
            self._manager.register(plugin)

    def offers(self, kind: Kind) -> Mapping[str, Any]:
        """Everything of one kind, by name."""
        if kind not in self._offers:
            self._offers[kind] = self._collect(kind)
        return self._offers[kind]

    def find(self, kind: Kind, name: str) -> Any:
        offers = self.offers(kind)
        if name not in offers:
            hint = suggestion(name, offers) or f"; the choices are {', '.join(sorted(offers))}"
            raise PluginError(f"there is no {kind} {name!r}{hint}")
        return offers[name]

    def _collect(self, kind: Kind) -> dict[str, Any]:
        found: dict[str, Any] = {}

        def register(name: str, thing: Any) -> None:
            if found.setdefault(name, thing) is not thing:
                warnings.warn(f"a second {kind} named {name!r} was skipped", stacklevel=2)

        for hook in getattr(self._manager.hook, f"register_{kind}s").get_hookimpls():
            try:
                hook.function(register)
            except Exception as error:
                warnings.warn(f"plugin {hook.plugin_name!r} was skipped: {error}", stacklevel=2)
        return found


@functools.cache
def installed() -> Registry:
    """The registry of the installed plugins alone. Finding them takes some milliseconds, so it is done once."""
    return Registry()
