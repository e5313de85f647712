"""Optional tools around neural_network.py: flags, checks, saved models, and your own data.

The workshop has no copy of any step of the lesson. It calls the script, so your edits count here.
Each part imports only from those after it: api, command, reader, gradcheck, model, datasets, ink,
disk and settings.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

__all__ = ["Problem", "fit", "load_model", "predict", "predict_proba", "read_picture", "save_model"]


def __getattr__(name: str) -> Any:
    """Import these only when asked: launch() must first say which script is `neural_network`."""
    if name not in __all__:
        raise AttributeError(f"module 'workshop' has no attribute {name!r}")
    return getattr(import_module("workshop.api"), name)


def launch(script_globals: dict[str, Any], settings: Any) -> Any:
    """Run the command on the script that is running, and return its Run.

    The script's names become the module `neural_network`, so the workshop sees its latest edits,
    whatever its file is called. A command that trains nothing exits here, as it has no Run.
    """
    if sys.flags.inspect:  # under python -i, an exit would show as a traceback
        sys.excepthook = report_quietly
    earlier_imports = forget_imports()
    script = ModuleType("neural_network")
    vars(script).update(script_globals)
    sys.modules["neural_network"] = script
    try:
        run = import_module("workshop.command.main").run_command(settings)
    finally:  # a notebook lives on, and may run an edited script next
        forget_imports()
        sys.modules.update(earlier_imports)
    if run is None:
        sys.exit()
    return run


def report_quietly(kind: type[BaseException], error: BaseException, traceback: Any) -> None:
    """Show only an exit's message, if it has one, and any other error as Python does."""
    if not isinstance(error, SystemExit):
        sys.__excepthook__(kind, error, traceback)
    elif isinstance(error.code, str):
        print(error.code, file=sys.stderr)


def forget_imports() -> dict[str, ModuleType]:
    """Take the script and the workshop's parts out of Python's imports, and return them."""
    forgotten = {}
    for name in list(sys.modules):
        if name == "neural_network" or name.startswith("workshop."):
            forgotten[name] = sys.modules.pop(name)
    return forgotten
