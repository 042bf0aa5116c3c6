"""How often each verdict is given, on simulated tables whose truth is known. It prints the tables of docs/verdicts.md.

Usage: python benchmarks/simulation.py [--tables N] [--seed S] [--only WORDS]
"""

import argparse
import math
import warnings
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtr, ndtri

import reportgen
from reportgen.analysis.dataset import Subgroups
from reportgen.analysis.findings.thresholds import HARMFUL, judge_benefit
from reportgen.analysis.metrics.delong import Auc
from reportgen.analysis.metrics.ranking import Ranking
from reportgen.analysis.metrics.recalibration import recalibrate
from reportgen.analysis.metrics.summary import metrics_at
from reportgen.analysis.verdicts import judge
from reportgen.analysis.verdicts.heterogeneity import compare_levels, rank_levels
from reportgen.analysis.verdicts.reliability import check_calibration

POPULATION = 20_000


@dataclass
class Scores:
    """A table of one score column. The true risks' logits are normal, with this `centre` and `spread`."""

    rows: int
    centre: float = -1
    spread: float = 1.2
    score: Callable = lambda risk, random: risk  # what the column holds
    bend: Callable = lambda rank: 0  # added to the risk, by the row's rank from 0 to 1, and unknown to the score
    groups: int = 0
    shared: float = 0  # the correlation of a group's rows, in their risks and in their luck
    levels: tuple = ()  # the number of levels of each subgroup column
    odd: str = ""  # the first level is at "chance", or has "more" positives: twice the odds
    kind: str = "probability"

    def draw_normal(self, random, groups):
        """A standard normal value for each row, of which a group's rows share a part."""
        own = random.normal(size=self.rows)
        if not self.shared:
            return own
        return math.sqrt(self.shared) * random.normal(size=self.groups)[groups] + math.sqrt(1 - self.shared) * own

    def run(self, random):
        groups = (
            np.unique(random.integers(self.groups, size=self.rows), return_inverse=True)[1] if self.groups else None
        )
        signal = self.draw_normal(random, groups)
        risk = expit(self.centre + self.spread * signal)
        scores = self.score(risk, random)
        risk = risk + self.bend(ndtr(signal))
        columns = [
            Subgroups(f"column {index}", tuple(map(str, range(count))), random.integers(count, size=self.rows))
            for index, count in enumerate(self.levels)
        ]
        if self.odd:
            odd = columns[0].codes == 0
            risk[odd] = random.permutation(risk[odd]) if self.odd == "chance" else expit(logit(risk[odd]) + math.log(2))
        ranking = Ranking(ndtr(self.draw_normal(random, groups)) < risk, scores, groups)
        recalibration = recalibrate(ranking) if self.kind == "probability" else None
        checks = check_calibration(ranking, recalibration, out_of_fold=False) if recalibration else None
        levels = {column.name: rank_levels(ranking, column, None) for column in columns}
        departures = compare_levels(levels, recalibration, tuple(columns))
        return Outcome(judge(ranking, Auc.of(ranking), self.kind, checks, departures), ranking, risk)


@dataclass
class Model:
    """A table of normal predictors, on which the default model is fitted and judged out of fold."""

    rows: int
    predictors: int
    centre: float = -0.5
    spread: float = 1.2
    curved: float = 0  # the weight of the first predictor's square
    groups: int = 0  # a group's rows share their predictors and most of their luck
    values: int = 0  # if given, each predictor is text with this many levels
    active: int = 0  # if given, only the first so many predictors have an effect
    marker: float | None = None  # the effect of an added column, which follows the true log-odds
    options: dict = field(default_factory=dict)

    @property
    def slopes(self):
        active = self.active or self.predictors
        return (np.arange(self.predictors) < active) * self.spread / math.sqrt(active)

    def draw(self, random, rows):
        """A table with the predictors, the target `y`, each row's group `unit`, and a `centre` that has no effect."""
        units = random.integers(self.groups, size=rows) if self.groups else np.arange(rows)
        x = random.normal(size=(self.groups or rows, self.predictors))[units]
        luck = random.logistic(size=self.groups or rows)[units]
        if self.groups:
            x, luck = x + 0.3 * random.normal(size=x.shape), luck + 0.5 * random.normal(size=rows)
        if self.values:
            x = np.floor(ndtr(x) * self.values) - (self.values - 1) / 2
        logits = self.centre + x @ self.slopes + self.curved * (x[:, 0] ** 2 - 1)
        table = (pd.DataFrame(x).map("level {}".format) if self.values else pd.DataFrame(x)).add_prefix("x")
        if self.marker is not None:
            own = random.normal(size=self.groups or rows)[units]
            table["marker"], logits = x @ self.slopes + 0.5 * self.spread * own, logits + self.marker * own
        return table.assign(y=luck < logits, unit=units, centre=random.integers(8, size=rows))

    def analyse(self, random):
        options = {"features": [f"x{index}" for index in range(self.predictors)]} | self.options
        options |= {"group": "unit"} if self.groups else {"no_group": True}
        options |= {} if self.marker is None else {"added": ["marker"]}
        return reportgen.analyse(self.draw(random, self.rows), target="y", **options)

    def run(self, random):
        results = self.analyse(random).results
        return Outcome(results.validation.verdicts, added_value=results.added_value)


@dataclass
class Outcome:
    """The verdicts on one table and, for a score column, its rows and their true risks."""

    verdicts: object
    ranking: Ranking | None = None
    risk: np.ndarray | None = None
    added_value: object = None

    def true_gain(self, threshold):
        """The net benefit over the better plain policy, from these rows' true risks."""
        worth = self.risk - (1 - self.risk) * threshold / (1 - threshold)
        flagged = self.ranking.row_scores > threshold
        return min(worth[flagged].sum(), -worth[~flagged].sum())

    def overreaches(self):
        """Whether an end of the useful range is a threshold at which the scores truly gain nothing."""
        return any(self.true_gain(end) <= 0 for end in self.verdicts.useful or ())

    def is_harmful(self, threshold):
        metrics = metrics_at(self.ranking, threshold, "probability")
        return judge_benefit(threshold, metrics, self.verdicts.useful) in HARMFUL


VERDICTS = {
    "discriminates": lambda outcome: outcome.verdicts.discriminates,
    "poor": lambda outcome: outcome.verdicts.calibration == "poor",
    "good": lambda outcome: outcome.verdicts.calibration == "good",
    "useful": lambda outcome: outcome.verdicts.useful is not None,
    "useful where it is not": Outcome.overreaches,
    "harmful at 0.5": lambda outcome: outcome.is_harmful(0.5),
    "unequal": lambda outcome: bool(outcome.verdicts.unequal),
    "adds something": lambda outcome: outcome.added_value.shown,
}


def rounded(decimals):
    return lambda risk, random: risk.round(decimals)


def distorted(slope=1, shift=0):
    """A score whose logit is the true one, stretched and moved. Its calibration slope is 1 / slope."""
    return lambda risk, random: expit(shift + slope * logit(risk))


def halved(risk, random):
    return risk / 2


def noise(risk, random):
    return random.permutation(risk)


def as_test(risk, random):
    return (risk > 0.4).astype(float)


def arch(rank):
    """Seven points up at both ends, and seven down in the middle."""
    return 0.07 * np.cos(2 * np.pi * rank)


def wave(rank):
    """Seven points up, then down, then up again."""
    return 0.07 * np.sin(3 * np.pi * rank)


def tails(rank):
    """Seven points at the 5th and 95th percentiles, and less between them."""
    return 0.07 * (np.minimum(ndtri(rank) ** 2, 4) - 1) / 1.7


def low_end(rank):
    """Seven points for the lowest score, and none past a seventh of the rows."""
    return 0.07 * np.maximum(1 - 7 * rank, 0)


RARE, WEAK = {"centre": -4.3, "spread": 1}, {"spread": 0.35}
# Each line gives the truth, the table, and the verdicts that are counted.
WRONG = [
    ("Noise, 300 rows", Scores(300, score=noise), "discriminates", "useful"),
    ("Noise, 300 rows, 2 % positive", Scores(300, score=noise, **RARE), "discriminates"),
    ("Noise, 600 rows in 4 groups", Scores(600, score=noise, groups=4), "discriminates"),
    (
        "Noise, 600 rows in 8 groups that differ",
        Scores(600, spread=0.01, groups=8, shared=0.2, kind="marker"),
        "discriminates",
    ),
    ("Noise, 600 rows of 120 people", Scores(600, spread=0.01, groups=120, shared=0.8, kind="marker"), "discriminates"),
    (
        "Noise, 2,000 rows in 55 groups that differ, 2 % positive",
        Scores(2000, -4, 0.01, groups=55, shared=0.4, kind="marker"),
        "discriminates",
    ),
    ("Right probabilities, 200 rows", Scores(200), "poor"),
    ("Right probabilities, 1,000 rows", Scores(1000), "poor", "harmful at 0.5"),
    ("Right probabilities, 1,000 rows, strong score", Scores(1000, spread=3), "poor"),
    ("Right probabilities, 3,000 rows, 2 % positive", Scores(3000, **RARE), "poor"),
    ("Right probabilities, 600 rows in 4 groups", Scores(600, groups=4), "poor"),
    ("Right probabilities, 600 rows in 4 groups that differ", Scores(600, groups=4, shared=0.1), "poor"),
    ("Right probabilities, 2,000 rows in 12 groups that differ", Scores(2000, groups=12, shared=0.1), "poor"),
    ("Right probabilities, 1,200 rows of 60 people", Scores(1200, groups=60, shared=0.5), "poor"),
    ("Right probabilities, 1,200 rows of 400 people", Scores(1200, groups=400, shared=0.8), "poor"),
    ("Right probabilities with two decimals, 5,000 rows, 2 % positive", Scores(5000, score=rounded(2), **RARE), "poor"),
    ("Right probabilities with two decimals, 20,000 rows, 0.7 % positive", Scores(20_000, -5.5, 1, rounded(2)), "poor"),
    ("Right probabilities with two decimals, 100,000 rows, 1 % positive", Scores(100_000, -5.1, 1, rounded(2)), "poor"),
    ("Right probabilities with one decimal, 4,000 rows", Scores(4000, -2, score=rounded(1)), "poor"),
    ("A weak score that bends by 7 points, 8,000 rows", Scores(8000, bend=arch, **WEAK), "good"),
    ("The same, 2,000 rows", Scores(2000, bend=arch, **WEAK), "good"),
    ("The same with two bends, 8,000 rows", Scores(8000, bend=wave, **WEAK), "good"),
    ("The same in the tails only, 8,000 rows", Scores(8000, bend=tails, **WEAK), "good"),
    ("The same in the tails only, 3,000 rows", Scores(3000, bend=tails, **WEAK), "good"),
    ("The same in the lowest seventh of the rows only, 8,000 rows", Scores(8000, bend=low_end, **WEAK), "good"),
    ("A slope of 0.7, 1,500 rows", Scores(1500, score=distorted(1 / 0.7, 0.3)), "good"),
    ("Probabilities too extreme, 2,000 rows", Scores(2000, score=distorted(2, 1)), "useful where it is not"),
    (
        "The same, 2,000 rows in 12 groups that differ",
        Scores(2000, score=distorted(2, 1), groups=12, shared=0.1),
        "useful where it is not",
    ),
    ("A 0/1 test, 300 rows", Scores(300, score=as_test, kind="binary"), "useful where it is not"),
    ("2 equal centres, 1,000 rows", Scores(1000, levels=(2,)), "unequal"),
    ("16 equal centres, 6,000 rows", Scores(6000, levels=(16,)), "unequal"),
    ("30 equal centres, 1,500 rows", Scores(1500, levels=(30,)), "unequal"),
    ("16 equal centres, 1,500 rows, strong score", Scores(1500, spread=3, levels=(16,)), "unequal"),
    ("16 equal centres, 8,000 rows, 2 % positive", Scores(8000, levels=(16,), **RARE), "unequal"),
    ("3 columns of 2, 5 and 10 equal levels, 3,000 rows", Scores(3000, levels=(2, 5, 10)), "unequal"),
    ("10 equal centres, 3,000 rows, halved probabilities", Scores(3000, score=halved, levels=(10,)), "unequal"),
    ("5 equal levels, 2,000 rows in 6 groups that differ", Scores(2000, groups=6, shared=0.1, levels=(5,)), "unequal"),
    ("A model of 20 noise columns, 250 rows", Model(250, 20, spread=0), "discriminates", "useful", "good"),
    ("A model of 4 noise columns, 1,000 rows", Model(1000, 4, spread=0), "discriminates"),
    ("A model of 8 noise columns, 600 rows of 150 people", Model(600, 8, spread=0, groups=150), "discriminates"),
    (
        "A model of the right form, 1,000 rows, 8 equal centres",
        Model(1000, 5, options={"by": "centre"}),
        "poor",
        "unequal",
    ),
    ("A model of 1 yes/no predictor, 300 rows", Model(300, 1, values=2), "poor"),
    ("A model of 1 predictor of 4 levels, 1,000 rows", Model(1000, 1, spread=0.7, values=4), "poor"),
    ("A model of 10 noise columns, 60 rows", Model(60, 10, spread=0), "discriminates", "useful"),
    ("A model of 1 noise column, 100 rows", Model(100, 1, spread=0), "discriminates", "useful"),
    ("A model of 10 predictors, 100 rows", Model(100, 10), "poor"),
    ("A model of 30 predictors, 300 rows", Model(300, 30), "poor"),
    ("A useless marker that follows 5 predictors, 300 rows", Model(300, 5, marker=0), "adds something"),
    ("The same, 15 strong predictors, 150 rows", Model(150, 15, spread=2, marker=0), "adds something"),
    ("The same, 1 strong predictor of 15, 150 rows", Model(150, 15, spread=2, active=1, marker=0), "adds something"),
    ("The same, 5 predictors, 3,000 rows", Model(3000, 5, marker=0), "adds something"),
    ("The same, 600 rows of 150 people", Model(600, 5, groups=150, marker=0), "adds something"),
]
RIGHT = [
    ("An AUC of 0.60, 500 rows", Scores(500, spread=0.37), "discriminates"),
    ("Right probabilities, 600 rows in 4 groups", Scores(600, groups=4), "discriminates", "useful"),
    ("Right probabilities, 1,000 rows", Scores(1000), "useful", "good"),
    ("Right probabilities, 2,000 rows", Scores(2000), "good"),
    ("Right probabilities, 4,000 rows", Scores(4000), "good"),
    ("The same, weak score", Scores(4000, **WEAK), "good"),
    ("The same, strong score", Scores(4000, spread=3), "good"),
    ("The same, 5 % positive", Scores(4000, -3.4, 1), "good"),
    ("The same, with two decimals", Scores(4000, -2.5, 1.5, rounded(2)), "good"),
    ("The same, in 20 groups", Scores(4000, groups=20), "good"),
    ("Halved probabilities, 300 rows", Scores(300, score=halved), "poor"),
    ("Halved probabilities, 600 rows in 4 groups", Scores(600, score=halved, groups=4), "poor"),
    ("Halved probabilities, 3,000 rows, 2 % positive", Scores(3000, score=halved, **RARE), "poor"),
    ("A slope of 0.7, 1,500 rows", Scores(1500, score=distorted(1 / 0.7, 0.3)), "poor"),
    ("A weak score that bends by 7 points, 8,000 rows", Scores(8000, bend=arch, **WEAK), "poor"),
    ("Odds 5 times too high, 1,000 rows", Scores(1000, score=distorted(shift=1.6)), "harmful at 0.5"),
    ("1 centre of 10 at chance, 1,000 rows", Scores(1000, levels=(10,), odd="chance"), "unequal"),
    ("1 centre of 10 at chance, 1,500 rows", Scores(1500, levels=(10,), odd="chance"), "unequal"),
    ("1 centre of 10 at chance, 4,000 rows", Scores(4000, levels=(10,), odd="chance"), "unequal"),
    ("1 centre of 10 with twice the odds, 4,000 rows", Scores(4000, levels=(10,), odd="more"), "unequal"),
    ("A model of 8 predictors with a true AUC of 0.77, 250 rows", Model(250, 8), "discriminates", "useful"),
    ("A model of 3 predictors with a true AUC of 0.66, 250 rows", Model(250, 3, spread=0.6), "discriminates"),
    ("A model of 5 predictors, one of them curved, 4,000 rows", Model(4000, 5, curved=0.5), "good"),
    ("1 yes/no predictor with a true AUC of 0.57, 1,000 rows", Model(1000, 1, spread=0.6, values=2), "discriminates"),
    ("A marker with an odds ratio of 1.65 of its own, 300 rows", Model(300, 5, marker=0.5), "adds something"),
]


def measure(truth, table, *verdicts, tables, seed=0):
    """The share of the simulated tables that get each of these verdicts. Each line has its own random numbers."""
    random = np.random.default_rng([seed, zlib.crc32(truth.encode())])
    outcomes = (table.run(random) for _ in range(tables))
    return np.mean([[VERDICTS[name](outcome) for name in verdicts] for outcome in outcomes], axis=0)


def measure_intervals(model, tables, seed=0):
    """The out-of-fold AUC against the AUC that the report's model has on new rows, and the first odds ratio's interval.

    Gives the mean true AUC, the bias, the root mean square error, and how often each interval holds the truth.
    """
    random = np.random.default_rng(seed)
    new = replace(model, groups=model.groups and POPULATION).draw(random, POPULATION)
    records = []
    for _ in range(tables):
        report = model.analyse(random)
        roc, effect = report.results.validation.roc, report.results.model.effects.get("x0")
        with warnings.catch_warnings(action="ignore"):  # Some new rows lie beyond the bounds.
            true = Ranking(new["y"].to_numpy(), report.predict(new).to_numpy()).auc
        # With groups, luck is not logistic, so there is no true odds ratio.
        low, high = np.log(effect.odds_ratio_ci) if effect and not model.groups else (np.nan, np.nan)
        holds_ratio = np.nan if np.isnan(low) else low <= model.slopes[0] <= high
        records.append((true, roc.auc - true, roc.auc_ci[0] <= true <= roc.auc_ci[1], holds_ratio))
    true, error, holds_auc, holds_ratio = np.array(records, dtype=float).T
    return true.mean(), error.mean(), np.mean(error**2) ** 0.5, holds_auc.mean(), pd.Series(holds_ratio).mean()


INTERVALS = [
    ("8 predictors, 250 rows", Model(250, 8)),
    ("3 weak predictors, 250 rows", Model(250, 3, spread=0.6)),
    ("8 very weak predictors, 250 rows", Model(250, 8, spread=0.45)),
    ("8 noise columns, 250 rows", Model(250, 8, spread=0)),
    ("20 predictors, 100 rows", Model(100, 20, spread=1.5)),
    ("3 strong predictors, 60 rows", Model(60, 3, spread=2)),
    ("1 strong predictor of 15, 150 rows", Model(150, 15, spread=1.5, active=1)),
    ("10 predictors, 2,000 rows, 2 % positive", Model(2000, 10, **RARE)),
    ("1 yes/no predictor, 1,000 rows", Model(1000, 1, spread=0.75, values=2)),
    ("8 predictors, 600 rows of 150 people", Model(600, 8, groups=150)),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=1000, help="tables a line, and half as many for a fitted model")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="run only the lines that hold these words")
    options = parser.parse_args()
    for heading, lines in (("Wrong verdict", WRONG), ("Right verdict", RIGHT)):
        print(f"\n| The truth | {heading} | Given |\n| --- | --- | --- |")
        for truth, table, *verdicts in lines:
            if options.only in truth:
                tables = options.tables // 2 if isinstance(table, Model) else options.tables
                rates = measure(truth, table, *verdicts, tables=tables, seed=options.seed)
                print(
                    f"| {truth} | {', '.join(verdicts)} | {', '.join(f'{100 * rate:.1f} %' for rate in rates)} |",
                    flush=True,
                )
    print(
        "\n| The model | True AUC | Bias | Error | Its interval holds it | An odds ratio's does |\n"
        + "| --- " * 6
        + "|"
    )
    for name, model in INTERVALS:
        if options.only in name:
            true, bias, error, *held = measure_intervals(model, options.tables // 2, options.seed)
            shares = " | ".join("" if np.isnan(share) else f"{100 * share:.1f} %" for share in held)
            print(f"| {name} | {true:.2f} | {bias:.3f} | {error:.3f} | {shares} |", flush=True)


if __name__ == "__main__":
    main()
