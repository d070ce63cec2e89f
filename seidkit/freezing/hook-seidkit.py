"""Bundles what no import statement shows: names that load on first use, the installed plugins, and their models."""

from PyInstaller.utils.hooks import collect_data_files, collect_entry_point, collect_submodules

from seidkit.freezing import UNFROZEN, left_out

datas, hiddenimports = collect_entry_point("seidkit")
excludedimports = left_out("seidkit")

for package in sorted({module.partition(".")[0] for module in hiddenimports}):
    datas += collect_data_files(package, excludes=UNFROZEN)
    hiddenimports += collect_submodules(package, lambda module: set(module.split(".")).isdisjoint(UNFROZEN))
