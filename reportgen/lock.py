"""A lock that lets one build at a time change a folder.

The operating system holds it, and releases it when its process ends, however that process ends. Nothing on disk says
that a folder is locked, so nothing that a killed build leaves behind can block a later one.
"""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reportgen.errors import OutputError

LOCK_FILE = ".reportgen.lock"  # Only Windows needs one.
WAIT_SECONDS = 10

held: set[tuple[int, Path]] = set()  # Each thread of this process that holds a lock, with its folder.


if sys.platform == "win32":
    import msvcrt

    def try_to_lock(folder: Path) -> int | None:
        """Windows cannot lock a folder, so lock a file in it, which the system deletes once it is closed."""
        descriptor = os.open(folder / LOCK_FILE, os.O_CREAT | os.O_RDWR | os.O_TEMPORARY)
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            os.close(descriptor)
            return None
        return descriptor

else:
    import fcntl

    def try_to_lock(folder: Path) -> int | None:
        """Return a descriptor that holds the lock until it is closed, or None if another build holds it."""
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            return None
        except OSError:
            pass  # Some network drives have no locks. That must not keep a report from being written there.
        return descriptor


@contextmanager
def lock_folder(folder: Path) -> Iterator[None]:
    """Wait for the folder's lock, and hold it. The thread that holds it may take it again."""
    holder = threading.get_ident(), folder.resolve()
    if holder in held:
        yield
        return
    deadline = time.monotonic() + WAIT_SECONDS
    while (descriptor := try_to_lock(folder)) is None:
        if time.monotonic() > deadline:
            raise OutputError(f"Another reportgen is writing to {folder}. Wait for it to finish, or stop it.")
        time.sleep(0.05)
    held.add(holder)
    try:
        yield
    finally:
        held.remove(holder)
        os.close(descriptor)
