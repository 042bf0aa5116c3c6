"""The one module that writes to disk. It never loses a file that it did not write.

Beside the files of a build it keeps a record of their hashes. A later build may replace or remove a file only while
that file has the recorded hash. Files are first written to a scratch folder, and moved into place once all are ready.
"""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from os.path import lexists
from pathlib import Path

from reportgen.config.settings import Settings
from reportgen.errors import OutputError, listed
from reportgen.lock import LOCK_FILE, lock_folder

RECORD = ".reportgen.json"
OTHER_RECORDS = ".reportgen-*.json"  # A quiz and handouts each have their own record. Both hold answers.
SCRATCH = ".reportgen-scratch"


@dataclass(frozen=True)
class FolderRecord:
    """What a folder holds, as the last build to write there noted it."""

    build: str = ""  # The build's fingerprint.
    files: dict[str, list[str]] = field(default_factory=dict)  # The hashes under which each file is reportgen's own.
    notes: dict[str, object] = field(default_factory=dict)  # Whatever the build wants a later one to know.
    pictures: dict[str, str | None] = field(default_factory=dict)  # The hash of each picture that was looked for.
    damaged: bool = False

    @classmethod
    def read(cls, path: Path) -> "FolderRecord":
        """A missing or damaged record reads as an empty one, so no file then counts as reportgen's own."""
        with suppress(OSError, ValueError, TypeError, AttributeError, RecursionError):
            stored = cls(**json.loads(path.read_bytes()))
            folder = path.parent.resolve()
            inside = (name for name in stored.files if (folder / name).parent.resolve().is_relative_to(folder))
            files = {name: list(stored.files[name]) for name in inside}
            return cls(stored.build, files, dict(stored.notes), {**stored.pictures})
        return cls(damaged=lexists(path))

    def owns(self, name: str, found_hash: str | None) -> bool:
        """Whether reportgen wrote this file, and nobody has edited it since."""
        return found_hash in self.files.get(name, ())

    def is_same_build(self, build: str, folder: Path) -> bool:
        """A fingerprint is taken before rendering, when the pictures are not yet known, so compare them here."""
        return self.build == build and hash_pictures((folder / name for name in self.pictures), folder) == self.pictures

    def names_present(self, folder: Path) -> list[str]:
        """The recorded files that are still in the folder."""
        return [name for name in self.files if lexists(folder / name)]

    def to_bytes(self) -> bytes:
        content = {"build": self.build, "files": self.files, "notes": self.notes, "pictures": self.pictures}
        return json.dumps(content, indent=1, sort_keys=True).encode() + b"\n"


@dataclass(frozen=True)
class Saved:
    """What saving a build did to its folder."""

    written: list[Path]
    replaced: list[Path]  # Those of the written files that took the place of another build's.
    removed: list[Path]  # Another build's files, for which this one has no replacement.
    kept: list[Path]  # Files of this same build that were already there, in other formats.


def digest(path: Path) -> str | None:
    """Hash a regular file. Line endings in text do not count, since git rewrites them under core.autocrlf."""
    if path.is_symlink() or not path.is_file():
        return None
    content = path.read_bytes()
    is_text = b"\0" not in content
    return hashlib.sha256(content.replace(b"\r\n", b"\n") if is_text else content).hexdigest()


def seen_from(folder: Path, path: Path) -> str:
    """A record names a file by its path from the folder, so that the project can be moved as a whole."""
    folder, path = folder.resolve(), path.resolve()
    return os.path.relpath(path, folder) if path.drive == folder.drive else str(path)


def hash_pictures(pictures: Iterable[Path], folder: Path) -> dict[str, str | None]:
    return {seen_from(folder, path): digest(path.resolve()) for path in pictures}


def kept_names(folder: Path, build: str) -> list[str]:
    """The files of this same build that the folder already holds, and that publishing it again would keep."""
    record = FolderRecord.read(folder / RECORD)
    return record.names_present(folder) if record.is_same_build(build, folder) else []


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder and hold its lock. If nothing is written, the folders that were made are removed again.

    Any error of the system while the lock is held becomes an OutputError.
    """
    made = [path for path in (folder, *folder.parents) if not lexists(path)]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with lock_folder(folder):
            yield
    except OSError as error:
        path = error.filename2 or error.filename
        if not path or SCRATCH in str(path) or LOCK_FILE in str(path):  # These names mean nothing to a user.
            path = folder
        advice = "Check that the folder can be written to, that its disk has room and that no program holds a file open"
        raise OutputError(f"Cannot write {path}: {error.strerror}. {advice}.") from error
    finally:
        for path in made:
            with suppress(OSError):
                path.rmdir()


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """Lock the folder, clear what a killed build left in it, and give a scratch folder on the same disk."""
    with locked(folder):
        for left in folder.glob(f"{SCRATCH}*"):
            shutil.rmtree(left, ignore_errors=True)
        # On Windows, files moved out of a folder that `tempfile` made stay readable by their owner alone.
        scratch = folder / f"{SCRATCH}-{secrets.token_hex(4)}"
        scratch.mkdir()
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def stage(scratch: Path, content: bytes) -> Path:
    """Write the content to a new file of the scratch folder."""
    path = scratch / secrets.token_hex(8)
    path.write_bytes(content)
    return path


def swap(changes: Sequence[tuple[Path, Path | None]], scratch: Path) -> None:
    """Apply each (target, staged file) pair with `put`. If one fails, those already applied are undone."""
    undo: list[tuple[Path, Path | None]] = []
    try:
        for number, (target, staged) in enumerate(changes):
            backup = scratch / f"old-{number}" if lexists(target) else None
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
    """Move the staged file to the target. Without a staged file, remove the target."""
    if staged is None:
        target.unlink(missing_ok=True)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        staged.replace(target)


def refuse_existing(path: Path) -> None:
    if lexists(path):
        raise OutputError(f"{path} already exists, and was left as it is. Edit it, or move it away first.")


def write_file(path: Path, content: bytes, force: bool = False) -> None:
    """Create one file that belongs to no build, such as a project file. It takes `force` to replace one."""
    with staging(path.parent) as scratch:
        if not force:
            refuse_existing(path)
        put(path, stage(scratch, content))


def rewrite_file(path: Path, content: bytes) -> None:
    """Replace one file's content, as `check --update` does.

    If a build wrote the file, it stays reportgen's own, but the record no longer says that the folder holds that build.
    """
    path = path.resolve()
    folder = path.parent
    with staging(folder) as scratch:
        staged = stage(scratch, content)
        shutil.copymode(path, staged)
        changes = [(path, staged)]
        record = FolderRecord.read(folder / RECORD)
        if record.owns(path.name, digest(path)) and digest(staged) != digest(path):
            renewed = replace(record, build="", files=record.files | {path.name: [str(digest(staged))]})
            changes.append((folder / RECORD, stage(scratch, renewed.to_bytes())))
        swap(changes, scratch)


def is_input(path: Path, inputs: Sequence[Path]) -> bool:
    return path.exists() and any(each.exists() and path.samefile(each) for each in inputs)


def refuse_losses(never: Sequence[Path], unless_forced: Sequence[Path], force: bool) -> None:
    """Stop if the build would replace or remove a file of the first list or, without `force`, of the second."""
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


def refuse_answers(folder: Path, record_name: str) -> None:
    """A folder that holds a statement is likely to be handed out, so stop before answers are written there.

    The default folder is the exception: it takes each edition in turn, and the new report removes the statement.
    """
    record = FolderRecord.read(folder / RECORD)
    holds_statement = record.notes.get("for_students") and record.names_present(folder)
    takes_turns = folder.name == Settings.out.name and record_name == RECORD
    if holds_statement and not takes_turns:
        raise OutputError(
            f"Nothing was written: {folder} holds a statement, and this command would put answers there. "
            "Choose another --out, or allow it with --force."
        )


def refuse_statement(folder: Path) -> None:
    """Stop before a statement is written beside a quiz or a key, which would be handed out with it."""
    for path in folder.glob(OTHER_RECORDS):
        if answers := FolderRecord.read(path).names_present(folder):
            raise OutputError(
                f"Nothing was written: {folder} holds answers ({listed(answers, 2)}), which must not lie beside a "
                "statement. Choose another --out, or allow it with --force."
            )


def refuse_another_tables_report(folder: Path, table: Path, sha256: str) -> None:
    """A project may come from anyone, so outside its own folder it replaces only a report on its own table.

    That is one whose record names the table, or whose files give the table's hash.
    """
    record = FolderRecord.read(folder / RECORD)
    files = [folder / name for name in record.files if (folder / name).is_file()]
    is_named = record.notes.get("table") == seen_from(folder, table)
    if files and not is_named and not any(sha256.encode() in path.read_bytes() for path in files):
        raise OutputError(
            f"Nothing was written: {folder} lies outside the project's folder, and holds the report of another table. "
            "Choose another --out, or allow it with --force."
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
    pictures: Collection[Path] = (),
    is_statement: bool = False,
) -> Saved:
    """Make the folder hold this build, and no file of reportgen's that disagrees with it.

    Args:
        files: The name and content of each file. They may be produced one at a time.
        build: The build's fingerprint. Recorded files with the same one are kept.
        inputs: The files that the build read, which are never replaced or removed.
        force: Also replace files that reportgen did not write, and let answers and a statement meet.
        record_name: The file in which this kind of build keeps its record.
        notes: Stored in the record, for a later build to read.
        keep: Recorded files that stay as they are, whichever build they came from.
        pictures: The paths at which rendering looked for pictures. They are inputs too.
        is_statement: The files are meant for students. Any other files are taken to hold answers.
    """

    def paths(names: Iterable[str]) -> list[Path]:
        return [folder / name for name in names]

    with staging(folder) as scratch:
        if is_statement and not force:
            refuse_statement(folder)
        elif not force:
            refuse_answers(folder, record_name)
        staged = {name: stage(scratch, content) for name, content in files}
        new = {name: [str(digest(path))] for name, path in staged.items()}
        old = FolderRecord.read(folder / record_name)
        is_same_build = old.is_same_build(build, folder)

        # Sort the files that are there, and that either build names, by what will become of them.
        found = {name: digest(folder / name) for name in sorted({*new, *old.files}) if lexists(folder / name)}
        read = {name for name in found if is_input(folder / name, [*inputs, *pictures])}
        kept = [name for name in found if name not in new and (is_same_build or name in keep)]
        stale = [name for name in found if name not in new and name not in kept and name not in read]
        changed = [name for name in found if name in new and found[name] not in new[name]]
        foreign = [name for name in changed + stale if not old.owns(name, found[name])]
        untouchable = [name for name in changed + stale if name in read or (folder / name).is_dir()]
        refuse_losses(paths(untouchable), paths(foreign), force)

        # A first record lists the old hashes and the new. If the process is killed midway, every file is still known.
        midway = FolderRecord("", old.files | {name: old.files.get(name, []) + new[name] for name in new}, old.notes)
        final = FolderRecord(
            build,
            {name: old.files[name] for name in kept} | new,
            dict(notes) | ({"for_students": True} if is_statement else {}),
            (old.pictures if is_same_build else {}) | hash_pictures(pictures, folder),
        )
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
    replaced = [name for name in changed if not is_same_build or name in foreign]
    return Saved(paths(new), paths(replaced), paths(stale), paths(kept))
