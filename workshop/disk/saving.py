"""What it takes to save a file without losing another."""

import os
import shutil
import time
from collections.abc import Iterator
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


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait, for a while at most, until no other run is saving this file."""
    lock = path.with_name(f"{path.name}.lock")
    for _ in range(10_000):  # about 20 seconds in all
        with suppress(OSError):
            lock.mkdir()  # this fails while another run has it
            break
        with suppress(OSError):  # it may have gone already
            if time.time() - lock.stat().st_mtime > STALE_LOCK_AGE:
                break  # nobody will remove it, so go on without it
        time.sleep(0.002)
    try:
        yield
    finally:
        shutil.rmtree(lock, ignore_errors=True)
