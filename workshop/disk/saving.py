"""What it takes to save a file without losing another."""

import itertools
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from neural_network import Problem

STALE_LOCK_AGE = 5  # seconds: saving takes a moment, so an older lock is that of a run that died


def require_writable(folder: Path) -> None:
    trial = folder / f"{os.getpid()}.part"  # tempfile would retry for hours on Windows
    try:
        folder.mkdir(parents=True, exist_ok=True)
        trial.open("wb").close()
        trial.unlink()
    except OSError as error:
        raise Problem(f"Cannot write in {folder} ({error.strerror}). Give another --out.") from None


def numbered(path: Path, is_taken: Callable[[Path], bool] = os.path.lexists) -> Path:
    """Return the first of name-1, name-2, ... that is free."""
    names = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(1))
    return next(name for name in names if not is_taken(name))


def is_held_open(path: Path) -> bool:
    """Windows will not replace a file that a program has open, nor even rename it to itself."""
    try:
        path.replace(path)
    except OSError:
        return path.exists()
    return False


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until no other run is saving this file. Only one at a time can create its lock."""
    lock = path.with_name(f"{path.name}.lock")
    for _ in range(10_000):  # about 20 seconds in all
        with suppress(OSError):
            lock.mkdir()
            break
        with suppress(OSError):  # it may have gone already
            if time.time() - lock.stat().st_mtime > STALE_LOCK_AGE:
                break
        time.sleep(0.002)
    try:
        yield
    finally:
        shutil.rmtree(lock, ignore_errors=True)
