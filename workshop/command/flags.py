"""The command's flags: a few of its own, and one for each line of the script's Settings."""

import argparse
import ast
import os
import re
import sys
from pathlib import Path
from typing import Any

from neural_network import Problem, Settings
from workshop.disk.script_text import setting_hints
from workshop.settings import PRESETS, require_types

WORD_END = "\0"  # no command line can hold this character


def read_flags() -> argparse.Namespace:
    """Return the options. A setting is among them only if its flag was given."""
    require_types()
    parser = argparse.ArgumentParser(description="Train a neural network to read digits.")
    add = parser.add_argument
    add("--preset", choices=PRESETS, help="a ready-made group of settings; flags beat it")
    add("--gradcheck", action="store_true", help="check the maths, rung by rung, and exit")
    add("--predict", nargs="+", default=[], metavar="PATH", help="read pictures or folders of them")
    add("--draw", action="store_true", help="draw digits with the mouse, and have them read")
    add("--model", metavar="FILE", help="read with this saved model, and never train")
    add("--out", default=".", metavar="FOLDER", help="where results go (default: here)")
    add("--mirror", metavar="URL", help="download MNIST from here instead")
    add("--show", action="store_true", help="also open the figures in windows")
    add_setting_flags(parser)

    words = sys.argv[1:]
    if sys.platform == "win32":
        words = undo_powershell_quoting(words)
    options = parser.parse_args(words)
    if "hidden" in options:  # 128 64, or [128, 64] as in the script
        sizes = re.findall(r"[^\[\], ]+", " ".join(options.hidden))
        options.hidden = [python_value(size) for size in sizes]
    options.out = Path(os.path.expanduser(options.out))
    if options.model is not None:
        check_beside_model(options)
    return options


def setting_flags(options: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(options).items() if name in Settings._fields}


def check_beside_model(options: argparse.Namespace) -> None:
    if options.preset or setting_flags(options):
        raise Problem("--model reads with that file as it is. Give it no setting or preset.")
    if options.gradcheck or not (options.predict or options.draw):
        raise Problem("--model is only for reading pictures. Give it with --predict or --draw.")


def add_setting_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("settings", argument_default=argparse.SUPPRESS)
    hints = setting_hints()
    for name, default in Settings._field_defaults.items():
        flag = f"--{name.replace('_', '-')}"
        hint = f"{hints.get(name, '')} (default: {default})"
        hint = hint.replace("%", "%%")  # argparse gives a single % a meaning
        if Settings.__annotations__[name] in (bool, bool | None):
            group.add_argument(flag, help=hint, action=argparse.BooleanOptionalAction)
        elif name == "hidden":
            group.add_argument(flag, help=hint, metavar="X", nargs="*")
        elif isinstance(default, str):
            group.add_argument(flag, help=hint, metavar="X")
        else:
            group.add_argument(flag, help=hint, metavar="X", type=python_value)


def python_value(text: str) -> Any:
    """Return what the text would be if it were typed into Settings, or else the text itself."""
    try:
        return ast.literal_eval(text)
    except ValueError, SyntaxError:
        return text


def undo_powershell_quoting(words: list[str]) -> list[str]:
    r"""Return the words of the command line as they were meant.

    PowerShell 5 passes '.\my photos\' on as ".\my photos\", where \" no longer ends the word.
    From each such quote to the next, spaces and the ends of words have changed places:
    ['.\my photos" --show'] was meant as ['.\my photos', '--show'].
    """
    received = WORD_END.join(words)
    if '"' not in received:
        return words
    typed = ""
    is_swapped = False
    for character in received:
        if character == '"':
            is_swapped = not is_swapped
        elif is_swapped:
            typed += {" ": WORD_END, WORD_END: " "}.get(character, character)
        else:
            typed += character
    return [word for word in typed.split(WORD_END) if word]
