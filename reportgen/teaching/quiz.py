"""A Moodle quiz: the statement's questions, in many variants that Moodle draws from and marks."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from reportgen import limits
from reportgen.analysis.common import Progress
from reportgen.analysis.dataset import Dataset
from reportgen.build import Build, compute, input_files, read_table
from reportgen.config.settings import Settings
from reportgen.errors import SettingsError
from reportgen.output import Saved, publish
from reportgen.render.folders import Folders
from reportgen.render.french import Typed
from reportgen.render.page import Renderer
from reportgen.render.templating.questions import Question
from reportgen.teaching import moodle
from reportgen.teaching.draws import Draw, UnsoundDrawError, first_sound_draw
from reportgen.teaching.roster import derive_seed
from reportgen.workers import Workers

QUIZ_FILE = "moodle.xml"
RECORD = ".reportgen-quiz.json"  # The quiz has its own record, so that it may share a folder with a solution.
LONGEST_TITLE = 200  # A category's name has room for 255 characters.
MOST_ATTEMPTS = 100  # The number of seeds to try for one variant.


@dataclass(frozen=True)
class WrittenQuiz:
    """What the command tells the teacher."""

    common: Build
    questions: Sequence[Question]  # those of the first variant
    category: str
    saved: Saved


@dataclass(frozen=True)
class Quiz:
    """Makes the variants from the whole table. `common` is the build that the project's own seed gives."""

    table: Dataset
    common: Build

    @cached_property
    def renderer(self) -> Renderer:
        return Renderer(self.common.settings)

    @cached_property
    def words(self) -> dict[str, str]:
        return Folders.of(self.common.settings).words()

    def draw_variant(self, number: int) -> Draw:
        """Find a variant's sound draw. Each has its own seeds to try, so asking for more variants changes none."""
        project_seed = self.common.settings.seed
        seeds = (derive_seed(project_seed, "variant", number, attempt) for attempt in range(MOST_ATTEMPTS))
        try:
            return first_sound_draw(self.common, self.table, self.renderer, seeds, "quiz")
        except UnsoundDrawError as reason:
            raise SettingsError(
                f"None of {MOST_ATTEMPTS} draws gives variant {number} sound answers. In the last one: {reason}"
            ) from None

    def write_variant(self, number: int, draw: Draw | None = None) -> bytes:
        """Write a variant's XML, with its table. It is drawn here, unless `draw` is given."""
        draw = draw or self.draw_variant(number)
        build, questions = draw.build, draw.questions
        text = self.renderer.fragment(build.document, "quiz/question.html", questions=questions)
        feedback = self.renderer.fragment(build.document, "quiz/feedback.html", questions=questions)
        name = self.words["quiz_variant"].format(number=f"{number:04}", seed=build.settings.seed)
        return moodle.cloze_question(name, moodle.with_fields(text, questions), feedback, build.table_file)

    def name_category(self, variants: Sequence[bytes]) -> str:
        """Moodle adds imported questions to any category of the same name, and students would draw from both.

        So the name ends with a short hash of the variants, which any correction changes.
        """
        settings = self.common.settings
        title = Typed(settings.title or self.words["quiz_title"])[:LONGEST_TITLE]
        content = hashlib.sha256(b"".join(variants)).hexdigest()[:8]
        name = self.words["quiz_category"].format(title=title, seed=settings.seed)
        return (
            f"{name.replace('<', '‹').replace('>', '›')} [{content}]"  # Moodle would cut it at what looks like a tag.
        )


def refuse_unmarkable(questions: Sequence[Question]) -> None:
    """Refuse a quiz with nothing to mark, or one that asks for a number which a variant does not compute."""
    if not any(question.answers for question in questions):
        raise SettingsError("No question declares an answer, so Moodle would have nothing to mark.")
    for question in questions:
        if any(answer.path.startswith("seed_study.") for answer in question.answers):
            raise SettingsError(
                f"Question {question.number} asks for a number of seed_study, which a variant does not compute for its "
                "own rows. Give the question quiz=false."
            )


def write_quiz(settings: Settings, count: int, workers: Workers, force: bool, progress: Progress) -> WrittenQuiz:
    """Write moodle.xml, with `count` variants, in the settings' folder."""
    if count < 1:
        raise SettingsError(f"--variants must be 1 or more, not {count}.")
    limits.VARIANTS.enforce(count, "--variants")
    progress("Reading the table")
    table, source = read_table(settings)
    # The common build only lends its study of seeds, so the teacher's code is not run on it.
    common = replace(compute(replace(settings, code=None), table, source), settings=settings)
    quiz = Quiz(table, common)

    # The first variant shows a template's mistakes at once, and what the others will weigh.
    first = quiz.draw_variant(1)
    refuse_unmarkable(first.questions)
    variants = [quiz.write_variant(1, first)]
    limits.QUIZ_BYTES.enforce(len(variants[0]) * count, f"A quiz of {count} variants")
    # Workers get another Quiz, since one that holds a renderer cannot be pickled.
    for variant in workers.map(Quiz(table, common).write_variant, range(2, count + 1)):
        variants.append(variant)
        progress(f"Quiz: {len(variants)} of {count} variants")

    category = quiz.name_category(variants)
    files = [(QUIZ_FILE, moodle.quiz_file(category, variants))]
    inputs, pictures = input_files(settings), quiz.renderer.looked_for
    saved = publish(settings.out, files, first.build.fingerprint, inputs, force, RECORD, pictures=pictures)
    return WrittenQuiz(common, first.questions, category, saved)
