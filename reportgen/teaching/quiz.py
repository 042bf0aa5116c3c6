"""A Moodle quiz: the statement's questions, in many variants that Moodle draws from and marks."""

from dataclasses import dataclass
from functools import cached_property

from reportgen import limits
from reportgen.analysis.common import Progress, silent
from reportgen.analysis.dataset import Dataset
from reportgen.analysis.inputs import Source
from reportgen.build import read_table
from reportgen.config.settings import Settings
from reportgen.errors import SettingsError
from reportgen.output import Saved, publish
from reportgen.render.french import Typed
from reportgen.render.page import Renderer
from reportgen.render.students_table import TABLE_FILE
from reportgen.render.templating.folders import Folders
from reportgen.render.templating.sources import input_files
from reportgen.teaching import moodle
from reportgen.teaching.variants import Variant, draw_variant
from reportgen.teaching.workers import in_processes

QUIZ_FILE = "moodle.xml"
LONGEST_TITLE = 200  # a category's name has room for 255 characters
RECORD = ".reportgen-quiz.json"  # its own, so that a quiz and a report may share a folder


@dataclass(frozen=True)
class Quiz:
    settings: Settings
    dataset: Dataset
    source: Source

    @cached_property
    def renderer(self) -> Renderer:
        return Renderer(self.settings)

    @cached_property
    def words(self) -> dict[str, str]:
        return Folders.of(self.settings).words()

    def variant(self, number: int) -> Variant:
        return draw_variant(self.settings, self.dataset, self.source, self.renderer, number)

    def drawn_cloze(self, number: int) -> bytes:
        return self.cloze(self.variant(number))

    def cloze(self, variant: Variant) -> bytes:
        build, questions = variant.build, variant.questions
        text = self.renderer.fragment(build.document, "quiz/question.html", questions=questions)
        feedback = self.renderer.fragment(build.document, "quiz/feedback.html", questions=questions)
        name = self.words["quiz_variant"].format(number=f"{variant.number:04}", seed=build.settings.seed)
        table = moodle.embedded_file(TABLE_FILE, build.table_file)
        return moodle.cloze(name, moodle.with_fields(text, questions), feedback, table)

    @property
    def category(self) -> str:
        title = Typed(self.settings.title or self.words["quiz_title"])[:LONGEST_TITLE]
        return self.words["quiz_category"].format(title=title, seed=self.settings.seed)


def write_quiz(
    settings: Settings, variants: int, force: bool = False, progress: Progress = silent
) -> tuple[Dataset, Variant, Saved]:
    """Also returns the table and the first variant, which tell what the quiz holds."""
    if variants < 1:
        raise SettingsError(f"--variants must be 1 or more, not {variants}.")
    limits.VARIANTS.enforce(variants, "--variants")
    progress("Reading the table")
    dataset, source = read_table(settings)
    quiz = Quiz(settings, dataset, source)

    # The first variant shows a template's mistakes at once, and what the others will weigh.
    first = quiz.variant(1)
    if not any(question.answers for question in first.questions):
        raise SettingsError("No question declares a numerical answer, so Moodle would have nothing to mark.")
    questions = [quiz.cloze(first)]
    limits.QUIZ_BYTES.enforce(len(questions[0]) * variants, f"A quiz of {variants} variants")
    with in_processes(Quiz(settings, dataset, source).drawn_cloze, range(2, variants + 1)) as others:
        for question in others:
            questions.append(question)
            progress(f"Quiz: {len(questions)} of {variants} variants")

    files = [(QUIZ_FILE, moodle.quiz(quiz.category, questions))]
    return dataset, first, publish(settings.out, files, first.build.fingerprint, input_files(settings), force, RECORD)
