"""No module leads back to itself, whether by a plain import, a lazy or type-only one, or a table of module names."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import cavegen
from cavegen.cli import COMMANDS
from cavegen.formats import FORMATS

ROOT = Path(cavegen.__file__).parent.parent
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ("cavegen", "demo_game")
    for path in (ROOT / package).rglob("*.py")
}
TABLES = {
    "cavegen": {f"cavegen.{module}" for module in cavegen._MODULES},
    "cavegen.cli": {f"cavegen.cli.{name.replace('-', '_')}" for name in COMMANDS},
    "cavegen.formats": {
        f"cavegen.formats.{module}"
        for entry in FORMATS.values()
        for module in (entry.module, entry.module_in_3d)
        if module
    },
}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            for alias in node.names:
                yield name if (name := f"{node.module}.{alias.name}") in MODULES else node.module


def test_no_import_cycle():
    graph = {name: {*imports_of(path), *TABLES.get(name, ())} & MODULES.keys() for name, path in MODULES.items()}
    assert set().union(*TABLES.values()) <= MODULES.keys()
    assert "cavegen.life.saving" in graph["cavegen.life.simulation"], "a lazy import was missed"
    TopologicalSorter(graph).prepare()  # raises CycleError, which lists the cycle
