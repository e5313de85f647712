"""The order of a command, and how it ends."""

import errno
import io
import os
import sys
from argparse import Namespace
from pathlib import Path

import numpy as np

import neural_network as nn
from neural_network import Problem, Run, Settings
from workshop.command.flags import read_flags
from workshop.command.train import train
from workshop.datasets import load_data
from workshop.disk.figures import FigureSaver
from workshop.gradcheck.ladder import check_gradients
from workshop.model.storage import load_model
from workshop.model.trained import Model, fingerprint
from workshop.settings import BUILT_IN, choose_settings, differences, explain_preset, full_path


def run() -> None:
    """The installed `neural-network` command."""
    run_command(Settings())


def run_command(script_settings: Settings) -> Run | None:
    """Return the run, if the command trains. Anything that is not a bug ends it quietly."""
    nn.drop_notebook_backend()
    if isinstance(sys.stdout, io.TextIOWrapper):  # any file name prints, on any code page
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        with np.errstate(all="ignore"):  # the script reports an overflow, once and in plain words
            return obey(read_flags(), script_settings)
    except Problem as problem:
        sys.exit(str(problem))
    except ModuleNotFoundError as error:
        sys.exit(f"This needs {error.name}. Run `python -m pip install -r requirements.txt`.")
    except MemoryError:
        sys.exit("Out of memory. Lower hidden, batch_size or train_size, or close other programs.")
    except OSError as error:
        if error.filename:
            sys.exit(f"Cannot use {error.filename}: {error.strerror}. Check it and its folder.")
        if error.errno in (errno.EPIPE, errno.EINVAL):  # a closed pipe; the second is Windows's
            os._exit(141)
        raise
    except KeyboardInterrupt:
        print("Stopped. Files saved earlier are whole.", file=sys.stderr)
        sys.exit(130)
    finally:
        nn.show_counter("")


def obey(options: Namespace, script_settings: Settings) -> Run | None:
    flags = {name: value for name, value in vars(options).items() if name in Settings._fields}
    settings = choose_settings(script_settings, options.preset, flags)
    if options.mirror:
        nn.MIRRORS[:] = [options.mirror.rstrip("/")]  # in place, so that the script sees it
    if options.gradcheck:
        explain_preset(options.preset, flags)
        check_gradients(settings)
        return None
    path = model_path(options, settings)
    figures = FigureSaver(path.parent, options.show)
    if options.predict or options.draw:
        return read(settings, options, path, figures)
    run, _ = train(settings, options, path, figures)
    figures.show()
    return run


def read(settings: Settings, options: Namespace, path: Path, figures: FigureSaver) -> Run | None:
    # These need scipy, which is slow to load and which training can do without.
    from workshop.command.predict import find_pictures, read_pictures
    from workshop.reader.readings import checked_reader

    figures.inputs = pictures = find_pictures(options.predict)
    if options.draw:
        from workshop.command.draw import draw

        draw(None)  # find out now, and not after the training, if no window can open
    run = None
    model = saved_model(path, settings, options)
    if model is None:
        run, model = train(settings, options, path, figures)
    reader = checked_reader(model, str(path))
    print(f"Reading with {path}{reader.remark}")
    all_read = read_pictures(pictures, reader, figures)
    if options.draw:
        draw(reader)
    figures.show()
    if not all_read:
        sys.exit(1)
    return run


def model_path(options: Namespace, settings: Settings) -> Path:
    """Named for the data's folder, or for its file without the suffix. The data may be gone."""
    data, out = Path(full_path(settings.data)), Path(os.path.expanduser(options.out))
    for_folder, for_file = (
        out / f"model-{name}{'' if options.preset in (None, name) else '-' + options.preset}.npz"
        for name in (data.name, Path(data.name.removesuffix(".gz")).stem)
    )
    return for_file if os.path.isfile(data if os.path.exists(data) else for_file) else for_folder


def saved_model(path: Path, settings: Settings, flags: Namespace) -> Model | None:
    """The model at `path`, unless there is none or a flag asks for another."""
    if not os.path.exists(path):
        return None
    model = load_model(path)
    changes = differences(model.settings, settings)
    if "data" in changes and is_same_data(model, settings.data):
        del changes["data"]
    if asked := [change for name, change in changes.items() if name in flags]:
        print(f"Training anew, because the flags differ from {path}: {', '.join(asked)}")
        return None
    if changes:
        print(f"The settings have changed since {path} was trained: {', '.join(changes.values())}")
        print("To train with them, run the same command without --predict or --draw.")
    return model


def is_same_data(model: Model, data: str) -> bool:
    """If either path leads nowhere, the data has moved. If both lead somewhere, look."""
    paths = (model.settings.data, full_path(data))
    if not all(path in BUILT_IN or os.path.exists(path) for path in paths):
        return set(paths).isdisjoint(BUILT_IN)
    found, _ = load_data(model.settings._replace(data=data, train_size=None))
    return fingerprint(found.test) == model.fingerprints.get("test")
