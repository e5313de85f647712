"""The order of a command, and how it ends."""

import argparse
import io
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np

import neural_network as nn
from neural_network import Problem, Settings
from workshop.flags import read_flags
from workshop.gallery import Gallery
from workshop.gradcheck import check_gradients
from workshop.models import Model
from workshop.saved_models import load_model
from workshop.settings import BUILT_IN, choose_settings, differences, explain_preset
from workshop.training import Training


def run() -> None:
    """The command, with a quiet ending for everything that is not a bug."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # any file name prints, on any code page
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        with np.errstate(all="ignore"):  # the script reports an overflow, once and in plain words
            obey(*read_flags())
    except Problem as problem:
        stop(str(problem))
    except MemoryError:
        stop("Out of memory. Lower hidden, batch_size or train_size, or close other programs.")
    except BrokenPipeError:  # the reader has left, as `| head` does
        os._exit(141)
    except OSError as error:
        if not error.filename:
            raise
        stop(f"Cannot use {error.filename}: {error.strerror}. Check that file and its folder.")
    except KeyboardInterrupt:
        nn.show_counter("")
        print("Stopped. Files saved earlier are whole.", file=sys.stderr)
        sys.exit(130)


def stop(message: str) -> None:
    nn.show_counter("")
    sys.exit(message)


def obey(options: argparse.Namespace, flags: dict[str, Any]) -> None:
    settings = choose_settings(options.preset, flags)
    if options.mirror:
        nn.MIRRORS[:] = [options.mirror.rstrip("/")]  # in place, so that the script sees it
    if options.gradcheck:
        explain_preset(options.preset, flags)
        check_gradients(settings)
    elif options.predict or options.draw:
        read(options, flags, settings)
    else:
        path = model_path(options, settings)
        gallery = Gallery(path.parent, [], options.show)
        explain_preset(options.preset, flags)
        Training(path, gallery, for_reading=False).run(settings)
        gallery.show()


def read(options: argparse.Namespace, flags: dict[str, Any], settings: Settings) -> None:
    # These need scipy, which is slow to load and which training can do without.
    try:
        from workshop.reader.predict import find_pictures, read_pictures
        from workshop.reader.readings import checked_reader
        from workshop.reader.sketchpad import open_sketchpad, require_display
    except ModuleNotFoundError as error:
        advice = "Run `pip install -r requirements.txt`."
        raise Problem(f"Reading digits needs {error.name}. {advice}") from error

    pictures, path = find_pictures(options.predict), model_path(options, settings)
    if options.draw:
        require_display()
    gallery = Gallery(path.parent, pictures, options.show)
    model = saved_model(path, settings, flags)
    if model is None:
        explain_preset(options.preset, flags)
        model = Training(path, gallery, for_reading=True).run(settings)
    reader = checked_reader(model, path)
    all_read = read_pictures(pictures, reader, gallery)
    if options.draw:
        open_sketchpad(reader)
    gallery.show()
    if not all_read:
        sys.exit(1)


def model_path(options: argparse.Namespace, settings: Settings) -> Path:
    data = Path(os.path.abspath(os.path.expanduser(settings.data)))
    is_file = settings.data not in BUILT_IN and os.path.isfile(data)
    name = Path(data.name.removesuffix(".gz")).stem if is_file else data.name
    suffix = "" if options.preset in (None, name) else f"-{options.preset}"
    return Path(os.path.expanduser(options.out), f"model-{name}{suffix}.npz")


def saved_model(path: Path, settings: Settings, flags: dict[str, Any]) -> Model | None:
    """The model at `path`, unless there is none or a flag asks for another."""
    if not os.path.exists(path):
        return None
    model = load_model(path)
    changes = differences(model.settings, settings)
    if asked := [change for name, change in changes.items() if name in flags]:
        print(f"Training anew, because the flags differ from {path}: {', '.join(asked)}")
        return None
    if changes:
        print(f"The settings have changed since {path} was trained: {', '.join(changes.values())}")
        print("To train with them, run the same command without --predict or --draw.")
    return model
