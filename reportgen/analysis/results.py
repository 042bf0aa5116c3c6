"""Everything that a report shows. results.json is this, field for field."""

from dataclasses import dataclass

from reportgen.analysis.added_value import AddedValue
from reportgen.analysis.crossval import CrossValidation, SeedStudy
from reportgen.analysis.description import DataSummary
from reportgen.analysis.evaluation import Evaluation
from reportgen.analysis.holdout import Holdout
from reportgen.analysis.inputs import AnalysisSettings, Source
from reportgen.analysis.lesson import Lesson
from reportgen.analysis.models.final import FinalModel
from reportgen.analysis.models.fisher import Axis, Fisher
from reportgen.analysis.scores import ScoreComparison
from reportgen.analysis.validation import Validation
from reportgen.notices import Notice


@dataclass(frozen=True)
class Results:
    """A lab fills `holdout` to `lesson`. An evaluation fills `model`, `validation` and `cross_validation` or, for score
    columns, `scores` and `score_comparisons`."""

    source: Source
    settings: AnalysisSettings
    notices: list[Notice]
    data: DataSummary
    model: FinalModel | None = None
    validation: Validation | None = None
    added_value: AddedValue | None = None
    holdout: Holdout | None = None
    cross_validation: CrossValidation | None = None
    seed_study: SeedStudy | None = None
    fisher: Fisher | None = None
    pca: Axis | None = None
    lesson: Lesson | None = None
    scores: dict[str, Evaluation] | None = None
    score_comparisons: list[ScoreComparison] | None = None
    extra: dict[str, float | None] | None = None
