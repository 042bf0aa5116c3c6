"""The one module that writes to disk. It never loses a file that it did not write."""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from reportgen.errors import OutputError, listed

RECORD = ".reportgen.json"
SCRATCH = ".reportgen-scratch"
LOCK = ".reportgen.lock"
LOCK_WAIT_SECONDS = 10


@dataclass(frozen=True)
class Record:
    """Which build a folder holds, and the hashes under which each file is reportgen's own."""

    build: str = ""
    files: dict[str, list[str]] = field(default_factory=dict)
    notes: dict[str, object] = field(default_factory=dict)
    damaged: bool = False

    @classmethod
    def read(cls, path: Path) -> "Record":
        """Without a sound record, no file is reportgen's own."""
        with suppress(OSError, ValueError, TypeError, AttributeError, RecursionError):
            record = cls(**json.loads(path.read_bytes()))
            folder = path.parent.resolve()
            inside = (name for name in record.files if (folder / name).parent.resolve().is_relative_to(folder))
            return cls(record.build, {name: list(record.files[name]) for name in inside}, dict(record.notes))
        return cls(damaged=is_there(path))

    def owns(self, name: str, found: str | None) -> bool:
        return found in self.files.get(name, ())

    def to_bytes(self) -> bytes:
        content = {"build": self.build, "files": self.files, "notes": self.notes}
        return json.dumps(content, indent=1, sort_keys=True).encode() + b"\n"


@dataclass(frozen=True)
class Saved:
    """`replaced` and `removed` are files that came from another build; `kept` ones, from this same build."""

    written: list[Path]
    replaced: list[Path]
    removed: list[Path]
    kept: list[Path]


def digest(path: Path) -> str | None:
    """Blind to a text file's line endings, which git rewrites under core.autocrlf."""
    if path.is_symlink() or not path.is_file():
        return None
    content = path.read_bytes()
    is_text = b"\0" not in content
    return hashlib.sha256(content.replace(b"\r\n", b"\n") if is_text else content).hexdigest()


def is_there(path: Path) -> bool:
    return os.path.lexists(path)  # Path.exists raises for a name that is too long, or in a closed folder


def kept_names(folder: Path, build: str) -> list[str]:
    """The files of this same build that the folder already holds, and that publishing it again would keep."""
    record = Record.read(folder / RECORD)
    return [name for name in record.files if record.build == build and is_there(folder / name)]


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """Make the folder, and word the system's errors. If the work fails, no folder that it made is left."""
    made = [path for path in (folder, *folder.parents) if not is_there(path)]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        path = error.filename2 or error.filename
        if not path or SCRATCH in str(path) or LOCK in str(path):  # these names mean nothing to a user
            path = folder
        advice = "Check that the folder can be written to, that its disk has room and that no program holds a file open"
        raise OutputError(f"Cannot write {path}: {error.strerror}. {advice}.") from error
    finally:
        for path in made:
            with suppress(OSError):
                path.rmdir()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """One build at a time changes a folder. Its holder may take the lock again."""
    from filelock import SoftFileLock, Timeout

    with writing_in(folder):
        # A soft lock leaves no file in the published folder, and is taken over from a process that died.
        lock = SoftFileLock(folder.resolve() / LOCK, is_singleton=True)
        try:
            held = lock.acquire(LOCK_WAIT_SECONDS)
        except Timeout:
            raise OutputError(
                f"Another reportgen is writing to {folder}. Wait for it or, if none runs, remove {folder / LOCK}."
            ) from None
        with held:
            yield


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """The folder's lock, and a scratch folder on the same disk."""
    with locked(folder):
        for left in folder.glob(f"{SCRATCH}*"):  # by a build that was killed
            shutil.rmtree(left, ignore_errors=True)
        # Not tempfile's: on Windows, files moved out of its folders stay readable by their owner alone.
        scratch = folder / f"{SCRATCH}-{secrets.token_hex(4)}"
        scratch.mkdir()
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def stage(scratch: Path, content: bytes) -> Path:
    path = scratch / secrets.token_hex(8)
    path.write_bytes(content)
    return path


def swap(changes: Sequence[tuple[Path, Path | None]], scratch: Path) -> None:
    """Put each staged file in place, or remove the target where there is none. All of it happens, or none."""
    undo: list[tuple[Path, Path | None]] = []
    try:
        for number, (target, staged) in enumerate(changes):
            backup = scratch / f"old-{number}" if is_there(target) else None
            if backup:
                shutil.copy2(target, backup, follow_symlinks=False)
            undo.append((target, backup))
            put(target, staged)
    except BaseException:
        for target, backup in reversed(undo):
            with suppress(OSError):
                put(target, backup)
        raise


def put(target: Path, staged: Path | None) -> None:
    if staged is None:
        target.unlink(missing_ok=True)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        staged.replace(target)


def refuse_existing(path: Path) -> None:
    if is_there(path):
        raise OutputError(f"{path} already exists, and was left as it is. Edit it, or move it away first.")


def write_file(path: Path, content: bytes) -> None:
    with staging(path.parent) as scratch:
        refuse_existing(path)
        put(path, stage(scratch, content))


def rewrite_file(path: Path, content: bytes) -> None:
    """A file of a build stays reportgen's own, but the folder no longer holds that build."""
    path = path.resolve()
    folder = path.parent
    with staging(folder) as scratch:
        staged = stage(scratch, content)
        shutil.copymode(path, staged)
        changes = [(path, staged)]
        record = Record.read(folder / RECORD)
        if record.owns(path.name, digest(path)) and digest(staged) != digest(path):
            renewed = Record("", record.files | {path.name: [str(digest(staged))]}, record.notes)
            changes.append((folder / RECORD, stage(scratch, renewed.to_bytes())))
        swap(changes, scratch)


def is_input(path: Path, inputs: Sequence[Path]) -> bool:
    return path.exists() and any(each.exists() and path.samefile(each) for each in inputs)


def refuse_losses(never: Sequence[Path], unless_forced: Sequence[Path], force: bool) -> None:
    if never:
        raise OutputError(
            f"{listed(map(str, never))} is a folder or an input of this build, so it is never replaced. "
            "Choose another --out."
        )
    if unless_forced and not force:
        raise OutputError(
            f"Nothing was written: this build would replace or remove {listed(map(str, unless_forced))}, which "
            "reportgen did not write or which changed since. Choose another --out, or allow it with --force."
        )


def refuse_answers(folder: Path) -> None:
    record = Record.read(folder / RECORD)
    if record.notes.get("for_students") and any(is_there(folder / name) for name in record.files):
        raise OutputError(
            f"Nothing was written: {folder} holds a statement, and this build would put the answers in its place. "
            "Add --edition statement, choose another --out, or allow it with --force."
        )


def publish(
    folder: Path,
    files: Iterable[tuple[str, bytes]],
    build: str,
    inputs: Sequence[Path],
    force: bool,
    record_name: str = RECORD,
    notes: Mapping[str, object] = {},
    keep: Collection[str] = (),
) -> Saved:
    """Make the folder hold this build, and nothing of reportgen's that disagrees with it.

    `keep` names recorded files that stay as they are, whichever build they came from.
    """

    def paths(names: Iterable[str]) -> list[Path]:
        return [folder / name for name in names]

    with staging(folder) as scratch:
        staged = {name: stage(scratch, content) for name, content in files}
        new = {name: [str(digest(path))] for name, path in staged.items()}
        old = Record.read(folder / record_name)
        found = {name: digest(folder / name) for name in sorted({*new, *old.files}) if is_there(folder / name)}
        read = {name for name in found if is_input(folder / name, inputs)}
        kept = [name for name in found if name not in new and (old.build == build or name in keep)]
        stale = [name for name in found if name not in new and name not in kept and name not in read]
        changed = [name for name in found if name in new and found[name] not in new[name]]
        foreign = [name for name in changed + stale if not old.owns(name, found[name])]
        clashes = [name for name in changed + stale if name in read or (folder / name).is_dir()]
        refuse_losses(paths(clashes), paths(foreign), force)

        # Should the process be killed midway, both the old files and the new are known as reportgen's.
        midway = Record("", old.files | {name: old.files.get(name, []) + new[name] for name in new}, old.notes)
        final = Record(build, {name: old.files[name] for name in kept} | new, dict(notes))
        changes = [
            (folder / record_name, stage(scratch, midway.to_bytes())),
            *((path, None) for path in paths(stale)),
            *((folder / name, path) for name, path in staged.items() if name not in read),
            (folder / record_name, stage(scratch, final.to_bytes())),
        ]
        swap(changes, scratch)
        for emptied in {path.parent for path in paths(stale)} - {folder}:
            with suppress(OSError):
                emptied.rmdir()
    replaced = [name for name in changed if old.build != build or name in foreign]
    return Saved(paths(new), paths(replaced), paths(stale), paths(kept))
