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
from workshop.command.flags import read_flags, setting_flags
from workshop.command.saved_model import model_path, saved_or_new_model
from workshop.command.train import train_and_save
from workshop.disk.figures import FigureSaver
from workshop.gradcheck.ladder import check_gradients
from workshop.model.storage import load_model
from workshop.settings import choose_settings, differences, explain_preset

# These load only when they are used: scipy is slow to load, and training can do without it.
lazy from workshop.command.draw import draw, window_backend
lazy from workshop.command.predict import find_pictures, read_pictures
lazy from workshop.reader.readings import checked_reader

# The exit statuses that shells expect.
AFTER_CTRL_C = 130
AFTER_CLOSED_PIPE = 141


def run() -> None:
    """The installed `neural-network` command."""
    run_command(Settings())


def run_command(script_settings: Settings) -> Run | None:
    """Return the run, if the command trains. Any failure but a bug ends it with one message."""
    nn.drop_notebook_backend()
    if isinstance(sys.stdout, io.TextIOWrapper):  # any file name prints, on any code page
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        with np.errstate(all="ignore"):  # the script reports an overflow, once and in plain words
            return check_train_or_read(read_flags(), script_settings)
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
            os._exit(AFTER_CLOSED_PIPE)
        raise
    except KeyboardInterrupt:
        print("Stopped. Files saved earlier are whole.", file=sys.stderr)
        sys.exit(AFTER_CTRL_C)
    finally:
        nn.show_counter("")


def check_train_or_read(options: Namespace, script_settings: Settings) -> Run | None:
    """Do what the flags ask for, and return the run if there was one."""
    flags = setting_flags(options)
    settings = choose_settings(script_settings, options.preset, flags)
    if options.mirror:
        nn.MIRRORS[:] = [options.mirror.rstrip("/")]  # in place, so that the script sees it
    if options.gradcheck:
        explain_preset(options.preset, flags)
        check_gradients(settings)
        return None
    path = model_path(options, settings) if options.model is None else Path(options.model)
    figures = FigureSaver(options.out, options.show)
    if options.predict or options.draw:
        return predict_and_draw(settings, options, path, figures)
    run, _ = train_and_save(settings, options, path, figures)
    figures.show()
    return run


def predict_and_draw(
    settings: Settings, options: Namespace, path: Path, figures: FigureSaver
) -> Run | None:
    """Read with the model at `path`. Return the run, if that model had to be trained first."""
    pictures = find_pictures(options.predict)
    figures.pictures_in_use = pictures
    if options.draw:
        with window_backend():
            pass  # if no window can open, this says so now, and not after the training

    run = None
    if options.model is None:
        run, model = saved_or_new_model(settings, options, path, figures)
    else:
        model = load_model(path)
    reader = checked_reader(model, str(path))
    print(f"Reading with {path}{reader.remark}")
    print_own_settings(model.settings, settings)
    all_read = read_pictures(pictures, reader, figures)
    if options.draw:
        draw(reader)
    figures.show()
    if not all_read:
        sys.exit(1)
    return run


def print_own_settings(of_model: Settings, in_force: Settings) -> None:
    own = [f"{name}={getattr(of_model, name)}" for name in differences(of_model, in_force)]
    if own:
        print(f"It was trained with {', '.join(own)}")
