"""What the lab edition draws beyond the evaluation: the data, the boundary and the projections."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np

from reportgen.analysis.common import Ints, count_true
from reportgen.analysis.dataset import Classes, Dataset, Variable
from reportgen.analysis.metrics.histogram import Histogram, histogram, round_step
from reportgen.analysis.models.basis import whiten
from reportgen.analysis.models.fisher import Axis, Scatter
from reportgen.analysis.models.logistic import Fit

CLOUD_ROWS = 800
SHOWN_VARIABLES = 2
BOUNDARY_THRESHOLDS = (0.5, 0.3)


@dataclass(frozen=True)
class Cloud:
    """The occupied cells of a grid, with each class's count. `spread` holds the terms' standard deviations."""

    terms: tuple[str, str]
    centre: tuple[float, float]
    spread: tuple[float, float]
    x: list[float]
    y: list[float]
    negatives: list[int]
    positives: list[int]
    outliers: int


@dataclass(frozen=True)
class Boundary:
    """The line through `point` along `direction` on which the probability equals `threshold`.

    It is higher to the right of that direction.
    """

    threshold: float
    point: tuple[float, float]
    direction: tuple[float, float]


@dataclass(frozen=True)
class Projections:
    fisher: Axis
    pca: Axis
    on_fisher: Histogram | None
    on_pca: Histogram | None
    cloud: Cloud | None


@dataclass(frozen=True)
class Lesson:
    highest_probability: float
    variables: dict[str, Histogram]
    boundaries: list[Boundary]
    observed: Projections
    simulated: Projections


@dataclass(frozen=True)
class Illustrations:
    """The part of a lesson that gives no answer away, which a statement draws too."""

    variables: dict[str, Histogram]
    simulated: Projections


def cloud_on_grid(dataset: Dataset, rows: Ints) -> Cloud:
    """These rows in the plane of a model's two terms, with the points that fall in one cell counted together."""
    plane, shown = dataset.x, rows[:: math.ceil(len(rows) / CLOUD_ROWS)]
    points = plane[shown]
    # A few far rows would squeeze all the others into a corner.
    low, high = np.quantile(points, (0.01, 0.99), axis=0)
    near = ((np.abs(points - (low + high) / 2) <= high - low) | (low == high)).all(axis=1)
    steps = np.array([round_step(values, 60) for values in points[near].T])
    cells, index = np.unique(np.round(points[near] / steps), axis=0, return_inverse=True)
    counts = np.bincount(2 * index.ravel() + dataset.truth[shown[near]], minlength=2 * len(cells))
    x, y = ([float(f"{value:.15g}") + 0.0 for value in values] for values in (cells * steps).T)
    first, second = dataset.terms
    centre, spread = tuple(plane[rows].mean(axis=0).tolist()), tuple(plane[rows].std(axis=0, ddof=1).tolist())
    negatives, positives = counts[0::2].tolist(), counts[1::2].tolist()
    return Cloud((first, second), centre, spread, x, y, negatives, positives, outliers=count_true(~near))


def project(dataset: Dataset, rows: Ints, scatter: Scatter) -> Projections:
    """Both axes, and how each class spreads along them."""

    def projected(axis: Axis) -> Histogram | None:
        if axis.direction is None:
            return None
        return histogram(scatter.projection(axis.direction)(dataset.term_values, rows), dataset.truth[rows])

    fisher, pca = scatter.fisher, scatter.pca
    in_plane = len(dataset.terms) == len(pca.direction or ()) == 2
    return Projections(
        fisher, pca, projected(fisher), projected(pca), cloud_on_grid(dataset, rows) if in_plane else None
    )


@cache
def simulated() -> Projections:
    """Two long parallel clouds: most variance runs along them, and the classes differ across them."""
    size = 60
    truth = np.repeat([False, True], size)
    along, across = np.random.RandomState(0).normal(size=(2, 2 * size))  # numpy keeps this stream frozen
    along, across = 2.0 * along, 0.35 * across + np.where(truth, 0.9, -0.9)
    x = 0.8 * along - 0.6 * across, 0.6 * along + 0.8 * across
    dataset = Dataset("class", Classes("A", "B"), truth, (Variable("x1"), Variable("x2")), x)
    rows = np.arange(2 * size)
    return project(dataset, rows, Scatter(dataset, rows, whiten(x, rows)[0]))


def find_boundary(model: Fit, threshold: float) -> Boundary:
    line = model.log_odds
    spread = np.sum(model.basis.triangle**2, axis=0)
    # The point nearest the centre in standard deviations, so that it lies among the data whatever the units.
    pull = spread * line.weights
    point = line.centre + pull * (np.log(threshold / (1 - threshold)) - line.offset) / (pull @ line.weights)
    return Boundary(threshold, (float(point[0]), float(point[1])), (float(-line.weights[1]), float(line.weights[0])))


def illustrate(dataset: Dataset, train: Ints, model: Fit, scatter: Scatter, whole: Fit) -> Lesson:
    """What the lab's figures draw. `model` and `scatter` are those of the training rows, and `whole` of all."""
    observed = project(dataset, train, scatter)
    has_boundary = observed.cloud and not model.separated and model.log_odds.weights.any()
    return Lesson(
        highest_probability=float(whole.predict(dataset.term_values, dataset.all_rows).max()),
        variables={
            variable.name: histogram(values, dataset.truth, max(30, len(variable.levels)))
            for variable, values in islice(dataset.columns(), SHOWN_VARIABLES)
        },
        boundaries=[find_boundary(model, threshold) for threshold in BOUNDARY_THRESHOLDS if has_boundary],
        observed=observed,
        simulated=simulated(),
    )
