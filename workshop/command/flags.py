"""The command's flags: a few of its own, and one for each line of the script's Settings."""

import argparse
import ast
import re
import sys
from typing import Any

from neural_network import Settings
from workshop.disk.script_text import setting_hints
from workshop.settings import PRESETS, require_types


def literal(text: str) -> Any:
    """Read a flag as Python would read an edit, so that one check serves both."""
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def as_typed(words: list[str]) -> list[str]:
    r"""PowerShell 5 passes '.\my photos\' on as ".\my photos\", where \" no longer ends the word.

    From each such quote to the next, spaces and the ends of words have changed places.
    """
    parts = "\0".join(words).split('"')
    parts[1::2] = [part.translate(str.maketrans(" \0", "\0 ")) for part in parts[1::2]]
    return [word for word in "".join(parts).split("\0") if word] if parts[1:] else words


def read_flags() -> argparse.Namespace:
    """A setting is among the options only if its flag was given."""
    require_types()
    parser = argparse.ArgumentParser(description="Train a neural network to read digits.")
    add = parser.add_argument
    add("--preset", choices=PRESETS, help="a ready-made group of settings; flags beat it")
    add("--gradcheck", action="store_true", help="check the maths, rung by rung, and exit")
    add("--predict", nargs="+", default=[], metavar="PATH", help="read pictures or folders of them")
    add("--draw", action="store_true", help="draw digits with the mouse, and have them read")
    add("--out", default=".", metavar="FOLDER", help="where results go (default: here)")
    add("--mirror", metavar="URL", help="download MNIST from here instead")
    add("--show", action="store_true", help="also open the figures in windows")
    add = parser.add_argument_group("settings", argument_default=argparse.SUPPRESS).add_argument
    comments = setting_hints()
    for name, default in Settings._field_defaults.items():
        kind: dict[str, Any] = {"type": str if type(default) is str else literal, "metavar": "X"}
        if name == "hidden":
            kind |= {"nargs": "*", "type": str}
        if Settings.__annotations__[name] is bool:
            kind = {"action": argparse.BooleanOptionalAction}
        hint = f"{comments.get(name, '')} (default: {default})".replace("%", "%%")
        add(f"--{name.replace('_', '-')}", help=hint, **kind)
    options = parser.parse_args(as_typed(sys.argv[1:]) if sys.platform == "win32" else None)
    if "hidden" in options:  # 128 64, or [128, 64] as in the script
        sizes = re.findall(r"[^][, ]+", " ".join(options.hidden))
        options.hidden = [literal(size) for size in sizes]
    return options
