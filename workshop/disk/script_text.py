"""What the workshop learns from the script's text."""

import hashlib
import io
import re
import tokenize

import neural_network as nn

# The first line of the class, and each indented or empty line after it.
SETTINGS_BLOCK = re.compile(r"^class Settings\b.*\n(?:[ \t].*\n|\n)*", re.MULTILINE)

with tokenize.open(nn.__file__) as file:  # at once, before it holds the learner's next edit
    TEXT = file.read()


def setting_hints() -> dict[str, str]:
    """Return the comment on each line of Settings, under the setting's name."""
    block = "".join(SETTINGS_BLOCK.findall(TEXT))
    return dict(re.findall(r"^ +(\w+):.*?# (.*)", block, re.MULTILINE))


def code_fingerprint() -> str:
    """Return a short hash that changes with any edit, other than to Settings, comments or spaces.

    It is made from the text itself, because Python's parse of it differs between versions.
    """
    code = SETTINGS_BLOCK.sub("", without_comments(TEXT))
    code = re.sub(r"(?<=\S)[ \t]+", "", code)  # every space but the indentation
    code = re.sub(r"(?m)^\s*\n", "", code)  # empty lines
    return hashlib.sha256(code.encode()).hexdigest()[:16]


def without_comments(code: str) -> str:
    lines = code.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(code).readline):
        if token.type == tokenize.COMMENT:
            line_number, column = token.start
            lines[line_number - 1] = token.line[:column]
    return "\n".join(lines) + "\n"
