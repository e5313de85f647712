"""What the workshop learns from the script's text."""

import ast
import hashlib
import re
import tokenize

import neural_network as nn

# Read at once: by the end of a run, the file may already hold the learner's next edit.
with tokenize.open(nn.__file__) as file:
    TEXT = file.read()


def is_settings(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ClassDef) and statement.name == "Settings"


def hints() -> dict[str, str]:
    """The comment on each line of Settings."""
    block = TEXT.partition("class Settings")[2].partition("# ====")[0]
    return dict(re.findall(r"^ +(\w+):.*?# (.*)", block, re.MULTILINE))


def code_fingerprint() -> str:
    """It changes with any edit, other than to Settings, comments or spacing."""
    code = [ast.unparse(part) for part in ast.parse(TEXT).body if not is_settings(part)]
    return hashlib.sha256("\n".join(code).encode()).hexdigest()[:16]
