"""Write a Moodle quiz that marks itself, with different rows in each variant."""

from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from reportgen.cli.arguments import FORCE, add_options, add_source, add_trust
from reportgen.cli.summary import print_lab_reading
from reportgen.cli.terminal import print_notices, print_saved, progress_line
from reportgen.config.project import read_project, settings_here
from reportgen.teaching import prepare_worker
from reportgen.workers import Workers

SAMPLE = 0.8
VARIANTS = 100
VARIANTS_PER_WORKER = 10  # Fewer do not repay the start of a worker.
# These options of `build` shape a page or an evaluation, and a quiz has neither.
UNUSED = (
    "edition",
    "format",
    "listings",
    "logo",
    "accent",
    "seeds",
    "scores",
    "added",
    "test",
    "test_where",
    "by",
    "complete_rows",
    "straight",
    "no_penalty",
    "repeats",
    "min_people",
)


def add_arguments(command: ArgumentParser) -> None:
    add_source(command)
    command.add_argument("--variants", type=int, default=VARIANTS, metavar="N", help=f"how many (default: {VARIANTS})")
    command.add_argument("--force", action="store_true", help=FORCE)
    add_trust(command)
    add_options(command, without=UNUSED, sample=SAMPLE, out="quiz")
    command.set_defaults(out="quiz")


def run(source: Path | None, variants: int, force: bool, trust: bool, **options: Any) -> int:
    settings = settings_here(source, options | {"edition": "lab", "format": "html"}, trust)
    if options["sample"] is None and not (settings.project and "sample" in read_project(settings.project)):
        settings = replace(settings, sample=SAMPLE)
    with Workers(prepare_worker, most=1 + variants // VARIANTS_PER_WORKER) as workers, progress_line() as progress:
        from reportgen.teaching.quiz import write_quiz  # This is slow to load, so the workers are started first.

        quiz = write_quiz(settings, variants, workers, force, progress)
    print_lab_reading(quiz.common)
    print_notices(quiz.common.dataset.notices)
    marked = [question for question in quiz.questions if question.answers]
    fields = sum(len(question.answers) for question in marked)
    points = sum(question.points for question in marked)
    print(f"Variants: {variants}. Marked questions in each: {len(marked)} ({fields} answers, {points:g} points).")
    print(f"Category in Moodle: {quiz.category}")
    print_saved(quiz.saved)
    return 0
