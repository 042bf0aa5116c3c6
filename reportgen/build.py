"""The pipeline: a table becomes results, results become files, and files reach a folder."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from threadpoolctl import threadpool_limits

from reportgen.analysis.common import Progress, silent
from reportgen.analysis.dataset import Dataset
from reportgen.analysis.inputs import Source
from reportgen.analysis.results import Results
from reportgen.analysis.run import run
from reportgen.analysis.sampling.subsample import subsample
from reportgen.config.resolve import resolve
from reportgen.config.settings import FILE_NAMES, Settings
from reportgen.errors import RenderError
from reportgen.output import Saved, kept_names, locked, publish, refuse_answers
from reportgen.own_code import refuse_unrunnable, run_own_code
from reportgen.render.document import Document, document_of
from reportgen.render.students_table import TABLE_FILE, students_table
from reportgen.render.templating.folders import Folders
from reportgen.render.templating.sources import appearance_files, input_files
from reportgen.snapshot import to_json
from reportgen.text import read_bytes

if TYPE_CHECKING:
    import pandas as pd

    from reportgen.render.page import Renderer


def analyse(
    settings: Settings,
    frame: "pd.DataFrame | None" = None,
    test_frame: "pd.DataFrame | None" = None,
    progress: Progress = silent,
) -> "Build":
    progress("Reading the table")
    dataset, source = read_table(settings, frame, test_frame)
    return compute(settings, dataset, source, progress)


def read_table(
    settings: Settings, frame: "pd.DataFrame | None" = None, test_frame: "pd.DataFrame | None" = None
) -> tuple[Dataset, Source]:
    from reportgen.table.load import load

    refuse_unrunnable(settings)  # before any long work
    return load(settings, frame, test_frame)


def compute(
    settings: Settings, dataset: Dataset, source: Source, progress: Progress = silent, draw: bool = True
) -> "Build":
    """`draw` says whether a teacher's own figures are wanted."""
    dataset = subsample(dataset, settings.sample, settings.seed)
    # The folds have threads of their own, and BLAS's would make the last digits depend on the core count.
    with threadpool_limits(1, user_api="blas"):
        results = run(dataset, resolve(settings, dataset), source, progress)
        build = Build(settings, dataset, results)
        if not settings.code:
            return build
        own = run_own_code(settings, build.table_file, draw)
    return Build(settings, dataset, replace(results, extra=own.numbers), own.figures)


@dataclass(frozen=True)
class Build:
    settings: Settings
    dataset: Dataset
    results: Results
    figures: dict[str, str] = field(default_factory=dict)
    student: str = ""

    @cached_property
    def document(self) -> Document:
        document = document_of(self.settings, self.dataset, self.results, self.student)
        return replace(document, figures=self.figures, marking=self.results)

    @cached_property
    def table_file(self) -> bytes:
        return students_table(self.dataset, self.results.settings, Folders.of(self.settings).words())

    @property
    def formats(self) -> list[str]:
        return [name for name in self.settings.format if name != "json" or self.settings.edition != "statement"]

    @property
    def rendered_formats(self) -> list[str]:
        return [name for name in self.formats if name != "json"]

    @property
    def file_names(self) -> list[str]:
        names = [FILE_NAMES[name] for name in self.formats]
        if self.settings.edition == "statement" or "r" in self.formats or "py" in self.formats:
            names.append(TABLE_FILE)
        return names

    def beside(self) -> list[str]:
        """What a page may link to: this build's files, and those that its folder keeps."""
        return [*self.file_names, *kept_names(self.settings.out, self.fingerprint)]

    def data_files(self) -> dict[str, bytes]:
        """The files that need no template."""
        files = {}
        if "json" in self.formats:
            files[FILE_NAMES["json"]] = to_json(self.results).encode()
        if TABLE_FILE in self.file_names:
            files[TABLE_FILE] = self.table_file
        return files

    def all_files(self, renderer: "Renderer", beside: Sequence[str] | None = None) -> dict[str, bytes]:
        names = [FILE_NAMES[name] for name in self.rendered_formats]
        contents = renderer.render(self.document, self.rendered_formats, beside or self.beside())
        return dict(zip(names, contents, strict=True)) | self.data_files()

    @cached_property
    def fingerprint(self) -> str:
        """Equal for builds that differ only by their formats. Cached, since templates may change between two saves."""
        looks = [read_bytes(path, RenderError) for path in appearance_files(self.settings)]
        shown = to_json(self.results), self.document.report, self.document.table, self.figures, looks
        return hashlib.sha256(repr(shown).encode()).hexdigest()

    def save(self, files: Mapping[str, bytes], force: bool = False) -> Saved:
        folder, is_statement = self.settings.out, self.settings.edition == "statement"
        # The default folder takes any edition in turn. One that was named for a statement is likely handed out.
        notes = {"for_students": True} if is_statement and folder.name != Settings.out.name else {}
        with locked(folder):
            if not is_statement and not force:
                refuse_answers(folder)
            return publish(folder, files.items(), self.fingerprint, input_files(self.settings), force, notes=notes)
