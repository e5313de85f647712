"""What the readers of data files share."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from neural_network import Problem


@contextmanager
def opened(path: Path) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """The content, gunzipped if need be, and the file under it, which tells how far we are."""
    try:
        with path.open("rb") as raw:
            is_zipped = raw.peek().startswith(b"\x1f\x8b")  # browsers unzip without renaming
            yield cast(IO[bytes], gzip.GzipFile(fileobj=raw) if is_zipped else raw), raw
    except (OSError, EOFError, zlib.error) as error:
        raise Problem(f"Cannot use {path}: {error}. Get a good copy.") from error


def two_data_sets(folder: Path, one: object, another: object) -> Problem:
    return Problem(
        f"{folder} holds two data sets: {one} and {another}. "
        "Give --data a folder that holds only one, or one of the files."
    )
