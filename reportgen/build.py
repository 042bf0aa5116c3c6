"""The pipeline: a table becomes results, results become files, and files reach a folder."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from threadpoolctl import threadpool_limits

from reportgen.analysis.common import Progress, silent
from reportgen.analysis.dataset import Dataset
from reportgen.analysis.inputs import Source
from reportgen.analysis.results import Results
from reportgen.analysis.run import run
from reportgen.config.resolve import resolve
from reportgen.config.settings import FILE_NAMES, Settings
from reportgen.errors import RenderError
from reportgen.output import Saved, publish
from reportgen.render.document import Document, document_of
from reportgen.render.folders import appearance_files, input_files
from reportgen.render.students_table import TABLE_FILE, students_table
from reportgen.snapshot import to_json
from reportgen.text import read_bytes

if TYPE_CHECKING:
    import pandas as pd

# Gives the bytes of a document in each format, knowing the names of the files written beside it.
Render = Callable[[Document, Sequence[str], Sequence[str]], list[bytes]]


@dataclass(frozen=True)
class Build:
    settings: Settings
    dataset: Dataset
    results: Results
    student: str = ""

    @classmethod
    def of(cls, settings: Settings, dataset: Dataset, source: Source, progress: Progress = silent) -> "Build":
        # The folds have threads of their own, and BLAS's would make the last digits depend on the core count.
        with threadpool_limits(1, user_api="blas"):
            return cls(settings, dataset, run(dataset, resolve(settings, dataset), source, progress))

    @cached_property
    def document(self) -> Document:
        return document_of(self.settings, self.dataset, self.results, self.student)

    @property
    def formats(self) -> list[str]:
        return [name for name in self.settings.format if name != "json" or self.document.results]

    @property
    def file_names(self) -> list[str]:
        needs_table = self.settings.edition == "statement" or bool({"r", "py"} & set(self.formats))
        return [FILE_NAMES[name] for name in self.formats] + [TABLE_FILE] * needs_table

    def files(self, render: Render, skip: str = "") -> dict[str, bytes]:
        rendered = [name for name in self.formats if name not in ("json", skip)]
        contents = render(self.document, rendered, self.file_names) if rendered else []
        files = {FILE_NAMES[name]: content for name, content in zip(rendered, contents, strict=True)}
        if "json" in self.formats:
            files[FILE_NAMES["json"]] = to_json(self.results).encode()
        if TABLE_FILE in self.file_names:
            files[TABLE_FILE] = students_table(self.dataset, self.results.settings)
        return files

    @cached_property
    def fingerprint(self) -> str:
        """Equal for builds that differ only by their formats. Cached, since templates may change between two saves."""
        looks = [read_bytes(path, RenderError) for path in appearance_files(self.settings)]
        shown = to_json(self.results), self.document.report, self.document.table, looks
        return hashlib.sha256(repr(shown).encode()).hexdigest()

    def save(self, files: Mapping[str, bytes], force: bool = False) -> Saved:
        return publish(self.settings.out, files.items(), self.fingerprint, input_files(self.settings), force)


def analyse(settings: Settings, frame: "pd.DataFrame | None" = None, progress: Progress = silent) -> Build:
    from reportgen.table.load import load

    progress("Reading the table")
    with ThreadPoolExecutor(1) as thread:
        if not settings.scores:
            # statsmodels loads while Arrow reads. Both need pandas, which two threads must not import at once.
            import_module("pandas")
            thread.submit(import_module, "statsmodels.discrete.discrete_model")
        dataset, source = load(settings, frame)
    return Build.of(settings, dataset, source, progress)
