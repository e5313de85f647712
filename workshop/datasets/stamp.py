"""A quick way to see that the files of a data set have not changed, without reading them."""

import hashlib
import os
from pathlib import Path

from workshop.datasets.search import files_of


def files_stamp(data: str) -> str:
    """Return a short hash of the names, sizes and times of the files at this absolute path.

    It stays the same when their folder is renamed. It is empty if there are no files.
    """
    path = Path(data)
    folder = str(path if os.path.isdir(path) else path.parent)
    lines = []
    for file in map(str, files_of(path)):
        status = os.stat(file)
        times = f"{status.st_mtime_ns} {status.st_ctime_ns}"
        lines.append(f"{file.removeprefix(folder)} {status.st_size} {times}")
    if not lines:
        return ""
    return hashlib.sha256(os.fsencode("\n".join(lines))).hexdigest()[:16]
