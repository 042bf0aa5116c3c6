"""The one module that writes to disk. It never loses a file that it did not write."""

import hashlib
import json
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from reportgen.errors import OutputError, listed

RECORD = ".reportgen.json"
SCRATCH = ".reportgen-scratch-"
ABANDONED_SECONDS = 3600


@dataclass(frozen=True)
class Record:
    """Which build a folder holds, and the hashes under which each file is reportgen's own."""

    build: str = ""
    files: dict[str, list[str]] = field(default_factory=dict)
    notes: dict[str, object] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "Record":
        """Without a sound record, no file is reportgen's own."""
        with suppress(OSError, ValueError, TypeError, AttributeError):
            record = cls(**json.loads(path.read_bytes()))
            folder = path.parent.resolve()
            inside = (name for name in record.files if (folder / name).parent.resolve().is_relative_to(folder))
            return cls(record.build, {name: list(record.files[name]) for name in inside}, dict(record.notes))
        return cls()

    def to_bytes(self) -> bytes:
        return json.dumps(vars(self), indent=1, sort_keys=True).encode() + b"\n"


@dataclass(frozen=True)
class Saved:
    """`replaced` and `removed` are files that came from another build; `kept` ones, from this same build."""

    written: list[Path]
    replaced: list[Path]
    removed: list[Path]
    kept: list[Path]


def digest(path: Path) -> str | None:
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_there(path: Path) -> bool:
    return path.is_symlink() or path.exists()


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """A scratch folder on the same disk. If the work fails, no folder that it made is left."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for left in folder.glob(f"{SCRATCH}*"):  # by a build that was killed
            if time.time() - left.stat().st_mtime > ABANDONED_SECONDS:
                shutil.rmtree(left, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix=SCRATCH, dir=folder) as scratch:
            yield Path(scratch)
    except OSError as error:
        advice = "Check that the folder can be written to and that no program holds the file open"
        raise OutputError(
            f"Cannot write {error.filename2 or error.filename or folder}: {error.strerror}. {advice}."
        ) from error
    finally:
        for path in made:
            with suppress(OSError):
                path.rmdir()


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


def write_file(path: Path, content: bytes, replace: bool = False) -> None:
    if not replace:
        refuse_existing(path)
    path = path.resolve()
    with staging(path.parent) as scratch:
        (scratch / "new").write_bytes(content)
        if path.exists():
            shutil.copymode(path, scratch / "new")
        put(path, scratch / "new")


def publish(
    folder: Path,
    files: Iterable[tuple[str, bytes]],
    build: str,
    inputs: Sequence[Path],
    force: bool,
    record_name: str = RECORD,
    notes: Mapping[str, object] = {},
) -> Saved:
    """Make the folder hold this build, and nothing of reportgen's that disagrees with it."""
    with staging(folder) as scratch:

        def stage(name: str, content: bytes) -> Path:
            path = scratch / hashlib.sha256(name.encode()).hexdigest()
            path.write_bytes(content)
            return path

        staged = {name: stage(name, content) for name, content in files}
        new = {name: [str(digest(path))] for name, path in staged.items()}
        old = Record.read(folder / record_name)
        found = {name: digest(folder / name) for name in sorted({*new, *old.files}) if is_there(folder / name)}
        read = {
            name
            for name in found
            if (folder / name).exists() and any(map((folder / name).samefile, filter(Path.exists, inputs)))
        }
        stale = [name for name in found if name not in new and name not in read and old.build != build]
        changed = [name for name in found if name in new and found[name] not in new[name]]
        foreign = [name for name in changed + stale if found[name] not in old.files.get(name, ())]

        def paths(names: Iterable[str]) -> list[Path]:
            return [folder / name for name in names]

        if clashes := [name for name in changed + stale if name in read or (folder / name).is_dir()]:
            shown = listed(map(str, paths(clashes)))
            raise OutputError(
                f"{shown} is a folder or an input of this build, so it is never replaced. Choose another --out."
            )
        if foreign and not force:
            raise OutputError(
                f"Nothing was written: this build would replace or remove {listed(map(str, paths(foreign)))}, which "
                "reportgen did not write or which changed since. Choose another --out, or allow it with --force."
            )

        kept = {name: hashes for name, hashes in old.files.items() if name in found and old.build == build}
        # Should the process be killed midway, both the old files and the new are known as reportgen's.
        midway = Record("", old.files | {name: old.files.get(name, []) + new[name] for name in new}, old.notes)
        changes = [
            (folder / record_name, stage("/midway", midway.to_bytes())),
            *((path, None) for path in paths(stale)),
            *((folder / name, path) for name, path in staged.items() if name not in read),
            (folder / record_name, stage("/record", Record(build, kept | new, dict(notes)).to_bytes())),
        ]
        swap(changes, scratch)
    for emptied in {path.parent for path in paths(stale)} - {folder}:
        with suppress(OSError):
            emptied.rmdir()
    replaced = [name for name in changed if old.build != build or name in foreign]
    return Saved(paths(new), paths(replaced), paths(stale), paths(name for name in kept if name not in new))
