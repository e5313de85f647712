"""Opens a data file, gzipped or not."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from neural_network import Problem

GZIP_START = b"\x1f\x8b"  # the first two bytes of every gzip file


@contextmanager
def open_data_file(path: Path) -> Iterator[tuple[Any, Any]]:
    """Give the content, gunzipped if need be, and the raw file, which tells how much is read."""
    try:
        with path.open("rb") as raw:
            if raw.peek().startswith(GZIP_START):  # not by name: browsers unzip without renaming
                yield gzip.GzipFile(fileobj=raw), raw
            else:
                yield raw, raw
    except (OSError, EOFError, zlib.error) as error:
        raise Problem(f"Cannot use {path}: {error}. Get a good copy.") from error
