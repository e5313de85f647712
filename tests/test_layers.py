"""Each part of the workshop imports only from those below it."""

import ast

from conftest import PROJECT

LAYERS = [
    "__init__",
    "api",
    "command",
    "reader",
    "gradcheck",
    "model",
    "datasets",
    "ink",
    "disk",
    "settings",
]


def test_imports_point_only_downwards():
    checked = 0
    for path in (PROJECT / "workshop").rglob("*.py"):
        own = path.relative_to(PROJECT / "workshop").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), path
                start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for package, *inside in ((start + alias.name).split(".") for alias in node.names):
                    if package == "workshop":
                        assert LAYERS.index(inside[0]) >= LAYERS.index(own), (path, inside)
                        checked += 1
    assert checked > 50
