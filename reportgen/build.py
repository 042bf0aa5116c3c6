"""The path that every build takes: a table becomes results, results become files, and the files reach a folder.

The command, `--watch` and the API call `analyse`, then `Build.save`. Handouts and the quiz call the same steps one by
one, since they read the table once and compute it many times.
"""

import hashlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen import speed
from reportgen.analysis.common import Progress, silent
from reportgen.analysis.dataset import Dataset
from reportgen.analysis.inputs import Source
from reportgen.analysis.preparation import prepare
from reportgen.analysis.results import Results
from reportgen.analysis.run import run
from reportgen.analysis.sampling.subsample import subsample
from reportgen.config.settings import CODE_FORMATS, EXPORT_FORMATS, FILE_NAMES, CoverOptions, Settings, options_of
from reportgen.errors import RenderError
from reportgen.output import Saved, kept_names, publish, refuse_another_tables_report, seen_from
from reportgen.own_code import refuse_unrunnable, run_own_code
from reportgen.render.document import Document, make_document
from reportgen.render.drafts import Drafter, RenderLog
from reportgen.render.folders import Folders, templates_in
from reportgen.render.students_table import TABLE_FILE, students_table
from reportgen.resolve import resolve
from reportgen.snapshot import to_json
from reportgen.text import read_bytes
from reportgen.threads import one_blas_thread

if TYPE_CHECKING:
    from reportgen.table.formats.frames import Frame


def analyse(
    settings: Settings,
    frame: "Frame | None" = None,
    test_frame: "Frame | None" = None,
    progress: Progress = silent,
    draw: bool = True,
) -> "Build":
    """Read the table and compute the results. A DataFrame takes the place of the file that the settings name."""
    progress("Reading the table")
    with speed.importing_while_reading(settings.table):
        dataset, source = read_table(settings, frame, test_frame)
        return compute(settings, dataset, source, progress, draw)


def read_table(
    settings: Settings, frame: "Frame | None" = None, test_frame: "Frame | None" = None
) -> tuple[Dataset, Source]:
    """Return the table's columns, each with its role, and what identifies the table."""
    from reportgen.table.load import load

    refuse_unrunnable(settings)  # If the project's own code may not run, say so before any long work.
    return load(settings, frame, test_frame)


def compute(
    settings: Settings, dataset: Dataset, source: Source, progress: Progress = silent, draw: bool = True
) -> "Build":
    """Run the analysis, then the project's own code. Without `draw`, the figures that this code returns are skipped."""
    dataset = subsample(dataset, settings.sample, settings.seed)
    resolved = resolve(settings, dataset)
    dataset = prepare(dataset, resolved)
    build = Build(settings, dataset, run(dataset, resolved, source, progress))
    if not settings.code:
        return build
    with one_blas_thread():
        own = run_own_code(settings, build.table_file, draw)
    return Build(settings, dataset, replace(build.results, extra=own.numbers), own.figures)


def appearance_files(settings: Settings) -> list[Path]:
    """The user's templates and logo."""
    return [*templates_in(settings.templates), *filter(None, [settings.logo])]


def input_files(settings: Settings) -> list[Path]:
    """The files that a build reads, except for the pictures that templates name, which only rendering finds."""
    named = settings.table, settings.test, settings.code, settings.project
    return [*filter(None, named), *appearance_files(settings)]


@dataclass(frozen=True)
class Build:
    """An analysed table, with the settings that say which files to make of it."""

    settings: Settings
    dataset: Dataset
    results: Results
    figures: dict[str, str] = field(default_factory=dict)  # Those of the project's own code, as SVG.
    student: str = ""  # The name on a handout.

    def with_settings(self, **changes: object) -> "Build":
        """The same results, under options that change no number, such as `format` or `out`."""
        return replace(self, settings=replace(self.settings, **changes))  # type: ignore[arg-type]

    @cached_property
    def document(self) -> Document:
        """What the templates are given."""
        document = make_document(self.settings, self.dataset, self.results, self.student)
        return replace(document, figures=self.figures)

    @cached_property
    def table_file(self) -> bytes:
        """The table that students work on, as CSV."""
        return students_table(self.dataset, self.results.settings, Folders.of(self.settings).words())

    @property
    def formats(self) -> list[str]:
        """Those that were asked for, except that a statement has no results.json, which holds the answers."""
        return [name for name in self.settings.format if name != "json" or self.settings.edition != "statement"]

    @property
    def file_names(self) -> list[str]:
        """The files that the page may link to."""
        names = [FILE_NAMES[name] for name in self.formats if name not in EXPORT_FORMATS]
        if self.settings.edition == "statement" or CODE_FORMATS.keys() & self.formats:
            names.append(TABLE_FILE)
        return names

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that a report shows. It is equal for two builds that differ only by their formats."""
        settings = self.settings
        cover = options_of(CoverOptions, settings)
        labels = settings.labels, settings.classes, settings.columns
        looks = [read_bytes(path, RenderError) for path in appearance_files(settings) if path.is_file()]
        shown = to_json(self.results), settings.edition, cover, labels, self.student, self.figures, looks
        return hashlib.sha256(repr(shown).encode()).hexdigest()

    def render(self, log: RenderLog, beside: Sequence[str] = ()) -> dict[str, bytes]:
        """Make each file, by name. The page links to the files that `beside` names."""
        files: dict[str, bytes] = {}
        # The PDF's markup is drafted first, so that it can be laid out here while the worker drafts the rest.
        templated = sorted((name for name in self.formats if name != "json"), key=lambda name: name != "pdf")
        with closing(speed.render_worker):
            if templated:
                files |= self._render_templates(templated, log, beside)
        if "json" in self.formats:
            files[FILE_NAMES["json"]] = to_json(self.results).encode()
        if TABLE_FILE in self.file_names:
            files[TABLE_FILE] = self.table_file
        return {name: files[name] for name in self.file_names} | files  # In the order of the formats, the page first.

    def _render_templates(self, formats: Sequence[str], log: RenderLog, beside: Sequence[str]) -> dict[str, bytes]:
        """Have each format drafted, by the render worker if one was started, and finish it here."""
        files: dict[str, bytes] = {}
        drafter = Drafter(self.settings, self.document, beside, log)
        drafts = speed.render_worker.map(drafter.draft, formats)
        # Load what the last step needs while the worker draws the figures.
        from reportgen.render.pdf import load_weasyprint

        renderer = drafter.renderer
        if "pdf" in formats:
            load_weasyprint()
        for name, (draft, drafters_log) in zip(formats, drafts, strict=True):
            log.drawings |= drafters_log.drawings
            log.pictures |= drafters_log.pictures
            if isinstance(draft, str):
                files[FILE_NAMES[name]] = renderer.finish(self.document, name, draft)
            else:
                files |= draft
        return files

    def save(self, log: RenderLog, force: bool = False) -> Saved:
        """Render the files, and write them to the settings' folder. See `output.publish` for `force`."""
        folder, table = self.settings.out, self.settings.table
        if table and folder in self.settings.outside and not force:
            refuse_another_tables_report(folder, table, self.results.source.sha256)
        files = self.render(log, beside=[*self.file_names, *kept_names(folder, self.fingerprint)])
        return publish(
            folder,
            files.items(),
            self.fingerprint,
            input_files(self.settings),
            force,
            notes={"table": seen_from(folder, table)} if table and folder in self.settings.outside else {},
            pictures=log.pictures,
            is_statement=self.settings.edition == "statement",
        )
