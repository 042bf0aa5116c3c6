"""Each of the evaluation's conclusions, from values worked by hand to its sentence, and each number in its place."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from support import LAB_TABLE, ROOT, Page, patients, plain, predictions

import reportgen
from reportgen.analysis.evaluation import Subgroup
from reportgen.analysis.findings.evaluation import apart
from reportgen.analysis.findings.model import model_findings
from reportgen.analysis.metrics.calibration import CalibrationCurve
from reportgen.analysis.models.final import Effect, VariableTest
from reportgen.analysis.models.logistic import Coefficient
from reportgen.analysis.scores import Comparison
from reportgen.build import analyse
from reportgen.config.settings import Settings, parse_options
from reportgen.render.document import document_of, series_names
from reportgen.render.page import Renderer


def built(table, **options):
    return analyse(Settings(**parse_options({"target": "y"} | options)), table)


def changed(value, path, new):
    """A copy of nested dataclasses and dicts, with another value at this path."""
    key, _, rest = path.partition(".")
    old = value[key] if isinstance(value, dict) else getattr(value, key)
    part = changed(old, rest, new) if rest else new
    return value | {key: part} if isinstance(value, dict) else replace(value, **{key: part})


def said(build, section, changes=None):
    """A section's words, with | after each cell or paragraph."""
    results = build.results
    for path, new in (changes or {}).items():
        results = changed(results, path, new)
    document = document_of(build.settings, build.dataset, results)
    html = Renderer(build.settings).fragment(document, f"sections/{section}.html", draw=lambda *_, **__: None)
    return re.sub(r" ?\| ?", "|", plain(Page(html).text))


def counted(*scores):
    """A table of one score, from (value, negatives, positives)."""
    rows = [(value, y) for value, *counts in scores for y, count in enumerate(counts) for _ in range(count)]
    return pd.DataFrame(rows, columns=["s", "y"])


# 100 negatives and 60 positives. Above 0.5: 10 and 30. Above 0.2: 40 and 50.
WORKED = (0.125, 60, 10), (0.375, 30, 20), (0.75, 10, 30)
MARKER = (10, 60, 10), (20, 30, 20), (30, 10, 30)
LOW_MARKER = (30, 60, 10), (20, 30, 20), (10, 10, 30)
RARE = (0.001, 8000, 10), (0.01, 1970, 20)


@cache
def score(rows=WORKED, **options):
    return built(counted(*rows), scores=["s"], **options)


@cache
def fitted(**options):
    table = patients().assign(sex=lambda table: np.where(table.index % 3, "f", "m"), late=lambda t: t.index // 200)
    return built(table, features=["age", "dose", "ward", "sex"], **options)


@cache
def several():
    return built(predictions(), scores=["forest", "boosting", "marker"])


def test_page_one_gives_each_number_in_its_place():
    text = said(score(), "summary")
    assert "sur 160 lignes, dont 60 positives (37,5 %)." in text
    # (30 × 90 + 20 × 60 + (300 + 600 + 600) / 2) / 6000, and R's binom.test(30, 60) and binom.test(90, 100).
    assert "|AUC|0,775|[" in text
    assert "|Sensibilité à 0,5|50,0 %|[36,8 % ; 63,2 %]|Spécificité à 0,5|90,0 %|[82,4 % ; 95,1 %]|" in text
    assert "détecte 30 positifs sur 60 et donne 10 fausses alertes sur 100 négatifs ; 75,0 % de ses alertes" in text


def test_the_results_at_the_threshold_are_each_in_their_place():
    text = said(score(threshold=0.2), "performance")
    assert "Résultats au seuil de 0,2" in text
    assert "Classe réelle : 0|Classe réelle : 1|0|60|10|1|40|50|" in text
    for cells in (
        "Sensibilité|83,3 % [71,5 % ; 91,7 %]",
        "Spécificité|60,0 % [49,7 % ; 69,7 %]",
        "Valeur prédictive positive|55,6 % [44,7 % ; 66,0 %]",
        "Valeur prédictive négative|85,7 % [75,3 % ; 92,9 %]",
        "Rapport de vraisemblance positif|2,08 [",
        "Rapport de vraisemblance négatif|0,278 [",
        "Exactitude|68,8 % [61,0 % ; 75,8 %]",
    ):
        assert cells in text


def test_net_benefit_weighs_false_alarms_by_the_threshold():
    text = said(score(threshold=0.2), "thresholds")
    assert (
        "le bénéfice net est de 0,250, contre 0,219 si l’on traite tous" in text
    )  # (50 − 40/4) and (60 − 100/4) / 160
    assert "|> 0,2|83,3 %|60,0 %|55,6 %|40|10|0,250|0,219|" in text


@pytest.mark.parametrize(
    ("auc", "interval", "sentence", "cell"),
    [
        (0.7, (0.6, 0.8), "Oui. Son AUC est de 0,700", "oui"),
        (0.69, (0.51, 0.87), "Oui, mais modestement. Son AUC est de 0,690", "modestement"),
        (0.75, (0.5, 1), "Rien ne le montre. Son AUC, de 0,750, ne dépasse pas significativement", "non démontré"),
        (0.5, (0.4, 0.6), "Rien ne le montre. Son AUC, de 0,500, ne dépasse pas celle", "non démontré"),
        (0.3, (0.2, 0.4), "Il les ordonne à l’envers. Son AUC, de 0,300", "à l’envers"),
        (0, (0, 0), "Il les ordonne à l’envers", "à l’envers"),
        (1, (1, 1), "Oui, sans une erreur", "sans erreur"),
        (0.8, None, "On ne peut pas le dire", "trop peu de cas"),
    ],
)
def test_discrimination(auc, interval, sentence, cell):
    text = said(score(), "summary", {"scores.s.roc.auc": auc, "scores.s.roc.auc_ci": interval})
    assert f"distingue-t-il les deux classes ? {sentence}" in text
    assert ("|sans intervalle|" in text) == (auc in (0, 1) or not interval)
    table = said(several(), "summary", {"scores.marker.roc.auc": auc, "scores.marker.roc.auc_ci": interval})
    assert f"|{cell}|marqueur|sans objet|" in table


@pytest.mark.parametrize("options", [{}, {"test_where": "late=1"}])
def test_a_fitted_model_is_never_said_to_rank_backwards(options):
    text = said(fitted(**options), "summary", {"validation.roc.auc": 0.3, "validation.roc.auc_ci": (0.2, 0.4)})
    assert "Son AUC, de 0,300, ne dépasse pas celle du hasard" in text
    assert "envers" not in text
    assert ("l’intervalle de l’AUC est approximatif" in text) == (not options)


def calibrated(path, slope=(1, 0.8, 1.2), intercept=(0, -0.2, 0.2), curve=None):
    values = {"slope": slope[0], "slope_ci": slope[1:] or None, "curve": curve}
    values |= {"intercept": intercept[0], "intercept_ci": intercept[1:] or None}
    return {f"{path}.calibration.{key}": value for key, value in values.items()}


BENT = CalibrationCurve(3, [0.2, 0.5], [0.2, 0.7], [0.1, 0.6], [0.3, 0.8])
SOUND, DOUBT = ("Oui, sur ces données", "fiables"), ("Rien ne les contredit", "à confirmer")
UNKNOWN = "On ne peut pas en juger", "non vérifiables"


@pytest.mark.parametrize(
    ("values", "detail", "verdicts"),
    [
        ({}, "La pente, de 1,000 [0,800 ; 1,200], est compatible avec 1.", SOUND),
        ({}, "L’ordonnée, de 0,000 [−0,200 ; 0,200], est compatible avec 0.", SOUND),
        ({"slope": (0.95, 0.94, 0.96)}, "s’écarte de 1, mais trop peu", SOUND),
        ({"intercept": (0.05, 0.04, 0.06)}, "s’écarte de 0, mais trop peu", SOUND),
        ({"slope": (1, 0.4, 1.6)}, "est compatible avec 1, mais aussi avec un écart important", DOUBT),
        ({"intercept": (0, -0.7, 0.7)}, "est compatible avec 0, mais aussi avec un écart important", DOUBT),
        ({"slope": (None,)}, "La pente et son incertitude ne sont pas estimables", UNKNOWN),
        ({"intercept": (None,)}, "l’ordonnée et son incertitude ne sont pas estimables", UNKNOWN),
        (
            {"slope": (0.6, 0.4, 0.8)},
            "est inférieure à 1 : les probabilités sont trop tranchées",
            ("Pas telles quelles : elles sont trop tranchées.", "trop tranchées"),
        ),
        (
            {"slope": (1.6, 1.4, 1.8)},
            "dépasse 1 : les probabilités ne sont pas assez tranchées",
            ("Pas telles quelles : elles ne sont pas assez tranchées.", "trop peu tranchées"),
        ),
        (
            {"slope": (-1, -1.2, -0.8)},
            "est négative : les probabilités ne croissent pas",
            ("Pas telles quelles : elles ne croissent pas avec les fréquences observées.", "à l’envers"),
        ),
        (
            {"intercept": (-0.5, -0.7, -0.3)},
            "est négative : les probabilités sont trop élevées",
            ("Pas telles quelles : elles sont trop élevées dans l’ensemble.", "trop élevées"),
        ),
        (
            {"intercept": (0.5, 0.3, 0.7), "slope": (0.6, 0.4, 0.8)},
            "est positive : les probabilités sont trop basses",
            ("Pas telles quelles : elles sont trop tranchées et sont trop basses", "trop tranchées, trop basses"),
        ),
        (
            {"curve": BENT},
            "La courbe lissée s’éloigne nettement de la diagonale",
            ("Pas telles quelles : elles s’écartent des fréquences observées sur une partie", "faussées par endroits"),
        ),
    ],
)
def test_calibration(values, detail, verdicts):
    changes = calibrated("scores.s", **values) | {"notices": []}
    assert detail in said(score(), "calibration", changes)
    assert f"Peut-on croire ses probabilités ? {verdicts[0]}" in said(score(), "summary", changes)
    row = said(several(), "summary", calibrated("scores.forest", **values)).partition("|forest|")[2]
    assert row.split("|")[2] == verdicts[1]


def test_probabilities_that_say_nothing_are_not_merely_to_be_recalibrated():
    changes = calibrated("scores.s", slope=(0.1, -0.2, 0.4)) | {"scores.s.roc.auc_ci": (0.45, 0.9)}
    assert "probabilités ? Non : elles s’écartent des fréquences observées, et rien" in said(
        score(), "summary", changes
    )


def test_out_of_fold_a_backward_slope_and_auc_show_only_that_nothing_was_learnt():
    changes = calibrated("validation", slope=(-1, -1.2, -0.8))
    changes |= {"validation.roc.auc": 0.3, "validation.roc.auc_ci": (0.2, 0.4)}
    assert "probabilités ? Non : elles s’écartent des fréquences observées" in said(fitted(), "summary", changes)
    assert "est négative" not in said(fitted(), "calibration", changes)
    assert "est négative" in said(fitted(test_where="late=1"), "calibration", changes)


@pytest.mark.parametrize(("scaled", "trails"), [(-0.01, True), (0, False), (None, False)])
def test_a_brier_score_worse_than_the_prevalences_is_named(scaled, trails):
    for section in ("summary", "calibration"):
        text = said(score(), section, {"scores.s.metrics.scaled_brier": scaled})
        assert ("nnoncer à tous la proportion de positifs" in text) == trails


def test_a_default_threshold_that_is_of_no_use_to_a_score_is_named():
    # Above 0.5, the score t has the same 30 positives as s, and 40 negatives: (30 − 40) / 160 is below 0.
    table = counted(*WORKED).assign(t=lambda table: table["s"].where(table["s"] != 0.375, 0.7 - 0.4 * table["y"]))
    sentence = "Le seuil de 0,5, pris faute d’autre choix, ne l’est pas pour « t »."
    assert sentence in said(built(table, scores=["s", "t"]), "summary")
    assert "faute d’autre choix" not in said(built(table, scores=["s", "t"], threshold=0.5), "summary")


def test_a_target_that_is_named_like_its_positive_class_is_named_once():
    build = built(counted(*WORKED), scores=["s"], labels={"y": "Survie"}, classes={"0": "Décès", "1": "Survie"})
    assert "pour prédire « Survie », sur 160 lignes" in said(build, "summary")


def test_few_events_never_vouch_for_the_probabilities():
    assert "Rien ne les contredit" in said(score(), "summary", calibrated("scores.s"))  # 60 positives


def test_rows_left_out_of_the_calibration_are_counted():
    assert "calculées sans 2 lignes" in said(fitted(), "calibration", {"validation.calibration.left_out": 2})
    assert "calculées sans" not in said(fitted(), "calibration")


def test_calibrations_numbers_are_each_in_their_place():
    text = said(score(), "calibration")
    assert "Le rapport O/A est de 1,043 [" in text  # 60 / (70 × 0.125 + 50 × 0.375 + 40 × 0.75)
    assert "Le score de Brier vaut 0,176, soit 0,250 une fois normalisé" in text  # 28.125 / 160, over 0.375 × 0.625


def test_the_mean_level_is_evidence_on_a_test_set_and_not_out_of_fold():
    changes = calibrated("validation", intercept=(-0.5, -0.7, -0.3))
    assert "ne prouvent rien ici" in said(fitted(), "calibration", changes)
    assert "observées. Seules d’autres données diront" in said(fitted(), "summary", changes)
    assert "elles sont trop élevées" in said(fitted(test_where="late=1"), "summary", changes)


@pytest.mark.parametrize(
    ("benefits", "sentence"),
    [
        ([0.3, 0.3, 0.2, -0.1], "De 0,2 à 0,4. Sur ces données"),
        ([0.3, 0.2, 0.2, 0], "0,4 seulement."),
        ([0.3, 0.2, 0, 0], "À aucun, d’après ces données"),
    ],
)
def test_useful_thresholds_beat_both_plain_policies(benefits, sentence):
    curve = {"thresholds": [0.1, 0.2, 0.4, 0.8], "net_benefit": benefits, "net_benefit_all": [0.3, 0.2, -0.1, -2]}
    text = said(score(), "summary", {f"scores.s.decision.{key}": values for key, values in curve.items()})
    assert f"À quels seuils est-il utile ? {sentence}" in text


@pytest.mark.parametrize(
    ("threshold", "costs", "benefit"),
    [
        (
            None,
            "par défaut. Retenir 0,5, c’est juger qu’un positif manqué et une fausse alerte coûtent autant",
            "mieux",
        ),
        (0.2, "? Retenir 0,2, c’est juger qu’un positif manqué coûte 4 fois plus qu’une fausse alerte", "mieux"),
        (0.3, "qu’un positif manqué coûte environ 2,33 fois plus", "mieux"),
        (0.1, "qu’un positif manqué coûte 9 fois plus", "traiter tous les cas ferait au moins aussi bien"),
        (0.8, "qu’une fausse alerte coûte 4 fois plus qu’un positif manqué", "ne traiter aucun cas ferait au moins"),
        (
            1,
            "Que donne le seuil de 1 ? À ce seuil",
            "aucun positif sur 60 et ne donne aucune fausse alerte sur 100 négatifs.|",
        ),
    ],
)
def test_the_threshold_is_a_ratio_of_costs(threshold, costs, benefit):
    text = said(score(threshold=threshold), "summary")
    assert costs in text
    assert ("ces coûts, c’est mieux que de tout traiter" if benefit == "mieux" else benefit) in text


def test_a_gain_without_discrimination_is_put_down_to_luck():
    assert "Son gain apparent peut tenir au hasard" in said(score(), "summary", {"scores.s.roc.auc_ci": (0.4, 1)})


def test_a_rare_outcome_is_read_near_its_prevalence():
    text = said(score(RARE), "summary")
    assert "|Sensibilité à 0,003|66,7 %|" in text
    assert "|Spécificité à 0,003|80,2 %|" in text
    assert "Le seuil par défaut, 0,5, reconnaît moins de la moitié des positifs" in text
    assert not re.search(r"\b(0,0|100,0|99,\d) %", text)
    # Nothing is flagged at 0.5, so no share of alerts is right or wrong.
    assert "|> 0,5|0,0 %|100,0 %|non défini|0|30|0,00000|" in said(score(RARE), "thresholds")


@pytest.mark.parametrize(
    ("rows", "options", "heading"),
    [
        (RARE, {"threshold": 0.5}, "0,5 ? Retenir"),
        (
            ((0.999, 10, 8000), (0.99, 20, 1970)),
            {},
            "0,997 ? Le seuil par défaut, 0,5, reconnaît moins de la moitié des nég",
        ),
        (((0.05, 85, 5), (0.9, 5, 5)), {}, "0,5 ? C’est le seuil par défaut"),
        (((0.05, 84, 6), (0.9, 6, 4)), {}, "0,1 ? Le seuil par défaut"),
        (((0.2, 65, 24), (0.9, 5, 6)), {}, "0,5 ? C’est le seuil par défaut"),
        (((0.2, 65, 25), (0.9, 5, 5)), {}, "0,3 ? Le seuil par défaut"),
        (((0.2, 30, 60), (0.9, 5, 5)), {}, "0,5 ? C’est le seuil par défaut"),
    ],
)
def test_only_a_default_threshold_that_neglects_a_minority_is_left(rows, options, heading):
    assert f"Que donne le seuil de {heading}" in said(score(rows, **options), "summary")


def test_a_threshold_given_to_one_column_is_kept_and_counts_as_chosen():
    own = {"s": {"threshold": 0.5}}
    assert "Que donne le seuil de 0,5 ? Retenir" in said(built(counted(*RARE), scores=["s"], columns=own), "summary")
    # Only s neglects the positives at 0.5, so t has no cause to leave the default.
    table = counted(*RARE).assign(t=lambda table: 60 * table["s"])
    assert "|t|> 0,5|" in said(built(table, scores=["s", "t"], columns=own), "performance")


def test_a_markers_threshold_implies_no_costs_even_between_0_and_1():
    marker = built(counted(*WORKED), scores=["s"], columns={"s": {"kind": "marker", "threshold": 0.2}})
    assert "Que donne le seuil de 0,2 ? À ce seuil" in said(marker, "summary")


@pytest.mark.parametrize(
    ("columns", "has_marker", "lacks_threshold"),
    [
        ({}, False, False),
        ({"kind": "marker", "threshold": 0.4}, True, False),
        ({"kind": "marker"}, True, True),
    ],
)
def test_markers_are_explained_only_where_there_are_some(columns, has_marker, lacks_threshold):
    names = ["forest", "boosting"]
    build = built(predictions(), scores=names, columns=dict.fromkeys(names, columns))
    assert ("Un marqueur n’est pas une probabilité" in said(build, "summary")) == has_marker
    assert ("reçoit celui de Youden" in said(build, "performance")) == lacks_threshold


def test_a_marker_speaks_from_youdens_threshold_and_its_own_direction():
    high, low = said(score(MARKER), "summary"), said(score(LOW_MARKER), "summary")
    assert "Non, c’est un marqueur" in high
    assert score(MARKER).document.findings.only.threshold is None
    assert re.search(r"positif si > 1\d\) donne une sensibilité de 83,3 % et une spécificité de 60,0 %", high)
    assert re.search(r"positif si < (2\d|30)\) donne une sensibilité de 83,3 % et une spécificité de 60,0 %", low)
    assert "valeurs basses" not in high
    assert "Marqueur retourné. Pour « s », ce sont les valeurs basses" in low
    assert "seuil de 25 ? À ce seuil, le score détecte 30 positifs" in said(score(MARKER, threshold=25), "summary")


def compared(aucs, holm):
    """The pairs are forest and boosting, forest and marker, then boosting and marker."""
    pairs = [("forest", "boosting"), ("forest", "marker"), ("boosting", "marker")]
    comparisons = [Comparison(*pair, -0.1, (-0.15, -0.05), 0.02, p) for pair, p in zip(pairs, holm, strict=True)]
    names = "forest", "boosting", "marker"
    return {f"scores.{name}.roc.auc": auc for name, auc in zip(names, aucs, strict=True)} | {
        "score_comparisons": comparisons
    }


@pytest.mark.parametrize(
    ("aucs", "holm", "sentences"),
    [
        (
            (0.7, 0.8, 0.6),
            (0.06, 0.01, 0.04),
            "« boosting » a l’AUC la plus élevée. Il fait significativement mieux que « marker ». "
            "Son avance sur « forest » n’est pas démontrée.|",
        ),
        (
            (0.6, 0.7, 0.8),
            (0.9, 0.01, 0.04),
            "« marker » a l’AUC la plus élevée. Il fait significativement mieux que « forest » et « boosting ».|",
        ),
        (
            (0.8, 0.8, 0.6),
            (1, None, 0.04),
            "« forest » a l’AUC la plus élevée, à égalité avec « boosting ». Son avance sur « marker » n’est pas",
        ),
    ],
)
def test_the_best_score_leads_by_holms_p_value(aucs, holm, sentences):
    assert f"Le score {sentences}" in said(several(), "summary", compared(aucs, holm))


def test_a_difference_stands_beside_its_pair():
    text = said(several(), "comparison", compared((0.7, 0.8, 0.6), (0.06, 0.01, 0.04)))
    assert "|Valeur p|Après Holm|forest|boosting|−0,100 [−0,150 ; −0,050]|0,020|0,060|" in text


def test_past_six_scores_only_the_best_ones_pairs_are_shown():
    noise = np.random.default_rng(0).normal(size=(7, 300))
    table = predictions().assign(
        **{f"s{rank}": lambda t, rank=rank: t["y"] * 2**rank / 20 + noise[rank] for rank in range(7)}
    )
    text = said(built(table, scores=[f"s{rank}" for rank in range(7)]), "comparison")
    assert "des 21 comparaisons" in text
    assert re.findall(r"\|(s\d)\|(s\d)\|", text) == [(f"s{rank}", "s6") for rank in range(6)]
    text = said(built(table, scores=[f"s{rank}" for rank in range(6)]), "comparison")
    assert len(re.findall(r"\|s\d\|s\d\|", text)) == 15


def test_scores_share_a_table_each_at_its_own_threshold():
    table = counted(*WORKED).assign(t=lambda table: table["s"], m=lambda table: 80 * table["s"])
    text = said(built(table, scores=["s", "t", "m"], columns={"t": {"threshold": 0.2}}), "performance")
    assert "Les seuils diffèrent d’un score à l’autre" in text
    assert "|s|> 0,5|50,0 % [36,8 % ; 63,2 %]|90,0 % [82,4 % ; 95,1 %]|75,0 %|0,125|" in text
    assert "|t|> 0,2|83,3 % [71,5 % ; 91,7 %]|60,0 % [49,7 % ; 69,7 %]|55,6 %|0,250|" in text
    assert "|m|> 20 (Youden)|83,3 %|60,0 %|55,6 %|sans objet|" in text


def test_scores_can_always_be_told_apart():
    assert series_names(["forest", "boosting"]) == ["forest", "boosting"]
    versions = [f"gradient_boosting_{version}_calibrated_on_2024" for version in ("v1", "v2")]
    assert list(map(plain, series_names([*versions, "age"]))) == [
        "1. …v1_calibr…on_2024",
        "2. …v2_calibr…on_2024",
        "3. age",
    ]
    alike = built(predictions(), scores=["forest", "boosting"], labels={"forest": "Arbres", "boosting": "Arbres"})
    assert "|Arbres (forest)|Arbres (boosting)|" in said(alike, "comparison")


def with_tests(**variables):
    """Each variable has its first term's estimate, and its own p-value."""
    changes = {}
    for name, (estimate, p_value) in variables.items():
        term = {"ward": "ward=Urgences", "sex": "sex=m"}.get(name, name)
        changes[f"model.coefficients.{term}.estimate"] = estimate
        changes[f"model.variables.{name}"] = VariableTest(1, p_value)
    return changes


@pytest.mark.parametrize(
    ("tests", "sentences"),
    [
        (
            with_tests(age=(1, 0.01), dose=(-1, 0.049), ward=(1, 0.01), sex=(1, 0.01)),
            "|Dans ce modèle, la probabilité de « y = 1 » augmente avec « age » ; elle diminue avec « dose ». "
            "Par rapport à la modalité de référence, elle est plus élevée pour « sex = m ». "
            "Elle varie selon « ward » : elle est la plus basse pour « cardio » et la plus élevée pour « Urgences ». "
            "Une association",
        ),
        (
            with_tests(age=(1, 0.05), dose=(-1, None), ward=(1, 0.3), sex=(-1, 0.01)),
            "|Par rapport à la modalité de référence, la probabilité de « y = 1 » est plus basse pour "
            "« sex = m ». L’association n’est pas significative au niveau de 5 % pour « age » et « ward », ce qui",
        ),
        (
            with_tests(age=(1, None), dose=(1, None), ward=(-9, 0.01), sex=(1, None)),
            "|Ici, la probabilité de « y = 1 » varie selon « ward » : elle est la plus basse pour « Urgences » et la "
            "plus élevée pour « Gériatrie ». Une association",
        ),
        (with_tests(age=(1, 0.5), dose=(1, None), ward=(1, None), sex=(1, None)), "l’absence de lien.|"),
    ],
)
def test_associations_follow_each_variables_one_test(tests, sentences):
    assert sentences in said(fitted(), "model", tests)


def test_the_models_table_and_equation():
    estimates = {"(Intercept)": -2, "age": 0.05, "ward=Urgences": -1.25, "ward=cardio": 0.5, "sex=m": 1 / 3}
    effects = {term: Effect(1, 0.5, (0.25, 1.5)) for term in estimates} | {"age": Effect(10, 1.65, (1.2, 2.25))}
    changes = with_tests(age=(0, 0.002), dose=(0, None), ward=(0, 0.03)) | {"model.effects": effects}
    changes["model.coefficients"] = {term: Coefficient(value, 0.1) for term, value in estimates.items()}
    changes = {path: new for path, new in changes.items() if not path.endswith(".estimate")}
    text = said(fitted(), "model", changes)
    assert "|age|+10|1,65|[1,20 ; 2,25]|0,002|dose||terme retiré||non défini|" in text
    assert "|ward|Urgences contre Gériatrie|0,50|[0,25 ; 1,50]|0,030|ward|cardio contre Gériatrie|" in text
    assert (
        "z = −2,00000 + 0,0500000 × age − 1,25000 × [ward = Urgences] + 0,500000 × [ward = cardio] "
        "+ 0,333333 × [sex = m]|"
    ) in text


def test_the_equation_explains_its_brackets_only_if_it_has_some():
    assert "une condition entre crochets" in said(fitted(), "model")
    assert "crochets" not in said(built(patients(), features=["age"]), "model")


@pytest.mark.parametrize(("terms", "is_plotted"), [(60, True), (61, False)])
def test_odds_ratios_are_plotted_for_up_to_sixty_terms(terms, is_plotted):
    effects = {f"x{rank}": Effect(1, 2, (1, 4)) for rank in range(terms)}
    results = changed(fitted().results, "model.effects", effects | {"separated": Effect(1, None, None)})
    assert model_findings(results).plotted_terms == (list(effects) if is_plotted else [])


def test_a_separated_model_has_no_equation():
    changes = {"model.coefficients.age": Coefficient(), "model.effects.age": Effect(1, None, None)}
    text = said(fitted(), "model", changes)
    assert "|age|+1|non défini|non défini|" in text
    assert "L’équation du modèle n’est pas donnée" in text


@pytest.mark.parametrize(
    ("fisher", "p_value", "sentence"),
    [
        (0.9, 0.04, "a une AUC de 0,900 : il fait significativement mieux que la régression logistique"),
        (0.7, 0.04, "a une AUC de 0,700 : il fait significativement moins bien que la régression logistique"),
        (
            0.9,
            0.06,
            "ne se distingue pas significativement de la régression logistique (test de DeLong apparié, p = 0,06",
        ),
        (0.9, None, "qui ignore les classes. Les poids"),
    ],
)
def test_fishers_axis_against_the_holdout(fisher, p_value, sentence):
    text = said(fitted(), "stability", {"fisher.auc": fisher, "fisher.delong_p_value": p_value, "holdout.roc.auc": 0.8})
    assert "le juge sur 60 autres. Il donne une AUC de 0,800" in text
    assert sentence in text


@pytest.mark.parametrize(
    ("auc", "ratio", "sentence"),
    [
        ((0.7, 0.6, 0.8), (0.7, 0.4, 1.1), "Aucun écart net n’apparaît entre les sous-groupes de « sex »."),
        ((0.7, 0.6, 0.8), (0.7, 0.5, 1), "Aucun écart net"),
        ((0.7, 0.6, 0.8), (1.4, 1, 1.8), "Aucun écart net"),
        ((0.7, 0.6, 0.8), (1.05, 1.01, 1.09), "Aucun écart net"),
        ((1, 1, 1), (1, 0.8, 1.2), "|m|100|25 (25,0 %)|1,000|1,000 [0,800 ; 1,200]|"),
        ((0.6, 0.5, 0.7), (1, 0.8, 1.2), "plus basse dans le sous-groupe « m » que dans le sous-groupe « f »"),
        ((0.9, 0.86, 0.94), (1, 0.8, 1.2), "plus basse dans le sous-groupe « f » que dans le sous-groupe « m »"),
        ((0.7, 0.6, 0.8), (0.7, 0.5, 0.9), "Selon « sex », les probabilités sont trop élevées pour « m »."),
        ((0.7, 0.6, 0.8), (1.4, 1.1, 1.7), "Selon « sex », les probabilités sont trop basses pour « m »."),
    ],
)
def test_subgroups(auc, ratio, sentence):
    women = Subgroup(200, 80, 0.8, (0.75, 0.85), 1, (0.9, 1.1))
    changes = {"validation.by.sex": {"f": women, "m": Subgroup(100, 25, auc[0], auc[1:], ratio[0], ratio[1:])}}
    text = said(fitted(by="sex"), "subgroups", changes)
    assert "|f|200|80 (40,0 %)|0,800 [0,750 ; 0,850]|1,000 [0,900 ; 1,100]|" in text
    assert sentence in text
    warned = "Les résultats semblent varier selon « sex »" in said(fitted(by="sex"), "summary", changes)
    assert warned == ("plus basse" in sentence or "trop" in sentence)


def test_the_subgroups_of_several_scores_name_the_scores():
    even = Subgroup(50, 10, 0.8, (0.7, 0.9), 1, (0.8, 1.2))
    weak, low = (
        replace(even, auc=0.5, auc_ci=(0.4, 0.6)),
        replace(even, observed_expected=2, observed_expected_ci=(1.5, 2.5)),
    )
    build = built(predictions().assign(sex=["f", "m"] * 150), scores=["forest", "boosting"], by="sex")
    changes = {"scores.forest.by.sex": {"f": even, "m": weak}, "scores.boosting.by.sex": {"f": low, "m": even}}
    text = said(build, "subgroups", changes)
    assert "Pour « forest », l’AUC varie selon « sex »" in text
    assert "Pour « boosting », le rapport O/A s’écarte de 1" in text
    assert "|m|forest|50|10 (20,0 %)|0,500 [0,400 ; 0,600]|1,000 [0,800 ; 1,200]|" in text


def test_probabilities_too_high_everywhere_do_not_make_subgroups_uneven():
    alike = Subgroup(50, 10, 0.8, (0.7, 0.9), 0.5, (0.3, 0.7))
    changes = calibrated("validation", intercept=(-1, -1.2, -0.8)) | {"validation.by.sex": {"f": alike, "m": alike}}
    build = fitted(by="sex", test_where="late=1")
    assert "Sous-groupes inégaux" not in said(build, "summary", changes)
    assert "trop élevées pour « f » et « m ». Ce décalage existe aussi" in said(build, "subgroups", changes)
    changes["validation.by.sex.m"] = replace(alike, observed_expected=1, observed_expected_ci=(0.8, 1.2))
    assert "Sous-groupes inégaux" in said(build, "summary", changes)


def test_probabilities_too_low_everywhere_do_not_either():
    alike = Subgroup(50, 10, 0.8, (0.7, 0.9), 2, (1.5, 2.5))
    changes = calibrated("validation", intercept=(1, 0.8, 1.2)) | {"validation.by.sex": {"f": alike, "m": alike}}
    assert "Sous-groupes inégaux" not in said(fitted(by="sex", test_where="late=1"), "summary", changes)


def test_a_wide_interval_hides_no_gap_between_two_others():
    assert apart({"low": (0.5, 0.6), "wide": (0.4, 1), "high": (0.7, 0.8)}) == ("low", "high")
    assert apart({"low": (0.5, 0.6), "touching": (0.6, 0.8)}) is None


def test_the_descriptive_table_with_french_and_pooled_levels():
    table = pd.DataFrame(
        {
            "y": [0, 1] * 20 + [1],
            "x": [*range(1, 41), None],
            "ward": ["a"] * 10 + ["b"] * 24 + ["c"] * 3 + ["d"] * 4,
            "late": [0, 0, 0, 0, 0, 0, 1, 1] * 5 + [0],
        }
    )
    options = {"features": ["x", "ward"], "columns": {"x": {"kind": "quantity"}, "ward": {"levels": {"a": "Aigu"}}}}
    text = said(built(table, **options), "data")
    assert "|Ensemble (n = 40)|y = 0 (n = 20)|y = 1 (n = 20)|Valeurs manquantes|" in text
    assert "|x|20,5 [10,8 ; 30,2]|20,0 [10,5 ; 29,5]|21,0 [11,5 ; 30,5]|1|" in text
    assert "|ward = Aigu|10 (25,0 %)|5 (25,0 %)|5 (25,0 %)|0|" in text
    assert "|ward = (autres)|6 (15,0 %)|3 (15,0 %)|3 (15,0 %)||" in text
    sides = said(built(table, **options, test_where="late=1"), "data")
    assert (
        "|Développement (n = 30)|Test (n = 10)|Valeurs manquantes|y = 1|20 (50,0 %)|15 (50,0 %)|5 (50,0 %)||" in sides
    )
    assert "|ward = Aigu|10 (25,0 %)|8 (26,7 %)|2 (20,0 %)|0|" in sides


def test_each_notice_has_one_place_and_scores_share_a_warning():
    notices = [
        {"code": "few_events_to_judge", "events": 40, "advised": 100},
        {"code": "miscalibrated", "column": "forest", "faults": ["too_low"], "informative": True},
        {"code": "no_net_benefit", "column": "forest", "threshold": 0.9, "useful": [0.1, 0.5]},
        {"code": "miscalibrated", "column": "boosting", "faults": ["bent"], "informative": True},
        {"code": "miscalibrated", "column": "marker", "faults": ["bent"], "informative": False},
        {"code": "no_net_benefit", "column": "boosting", "threshold": 0.9, "useful": None},
        {"code": "dropped_rows_differ", "rows": 20, "dropped_share": 0.9, "kept_share": 0.4, "p_value": 0.002},
        {"code": "scores_clipped", "column": "forest", "rows": 3},
        {"code": "levels_merged", "columns": ["forest"]},
    ]
    texts = {name: said(several(), name, {"notices": notices}) for name in ("summary", "data", "calibration")}
    starts = [
        "Pas de bénéfice net. Au seuil de 0,9, rien ne montre que suivre « forest » vaille",
        "Pas de bénéfice net. Quel que soit le seuil, rien ne montre que suivre « boosting » vaille",
        "Probabilités mal calibrées. Celles de « forest » et « boosting » sont",
        "Probabilités trompeuses. Celles de « marker » ne doivent pas être annoncées",
        "Peu de cas pour juger. L’évaluation repose sur 40 lignes",
        "Les lignes écartées diffèrent des autres. Elles comptent 90,0 % de positifs, contre 40,0 % parmi",
    ]
    warnings = texts["summary"].partition("Points de vigilance|")[2].strip("|").split("|")
    assert [warning[: len(start)] for warning, start in zip(warnings, starts, strict=True)] == starts
    assert "Pour 3 lignes, « forest » donne exactement 0 ou 1" in texts["calibration"]
    assert "Modalités regroupées" in texts["data"]


@pytest.mark.parametrize(
    "values", [{"code": "probability_backwards"}, {"code": "no_net_benefit", "threshold": 0.5, "useful": None}]
)
def test_two_scores_with_the_same_fault_get_one_warning(values):
    text = said(several(), "summary", {"notices": [values | {"column": name} for name in ("forest", "boosting")]})
    (warning,) = text.partition("Points de vigilance|")[2].strip("|").split("|")
    assert "« forest » et « boosting »" in warning


@pytest.mark.parametrize(
    ("values", "section", "words"),
    [
        ({"code": "separation"}, "summary", "Séparation des classes."),
        ({"code": "separation", "holdout": True}, "stability", "Séparation dans le découpage unique."),
        ({"code": "separation", "folds": [2, 5]}, "stability", "Dans le modèle ajusté pour les plis 2 et 5"),
        ({"code": "aliased"}, "model", "Terme redondant."),
    ],
)
def test_a_notice_on_another_fit_goes_to_the_annex(values, section, words):
    changes = {"notices": [values | {"terms": ["age"]}]}
    assert [name for name in ("summary", "model", "stability") if words in said(fitted(), name, changes)] == [section]


def test_repeated_people_are_named_on_page_one():
    build = built(patients().assign(patient_id=lambda table: table.index // 3))
    assert "ajusté sans son groupe. Les lignes forment 100 groupes selon « patient_id »" in said(build, "summary")
    assert "variance d’Obuchowski" in said(build, "methods")
    assert "Les lignes sont supposées indépendantes" in said(fitted(), "methods")


def test_the_manual_quotes_its_examples_first_page():
    manual = (ROOT / "docs" / "evaluation.md").read_text(encoding="utf-8")
    quoted = plain(" ".join(re.findall(r"(?m)^>(.*)", manual)).replace("**", ""))
    build = built(pd.read_csv(LAB_TABLE), target="Survived", features="Sex,Age,Pclass", categorical="Pclass")
    assert len(quoted) > 500
    assert quoted in said(build, "summary").replace("|", " ")


def test_ten_terms_take_seven_pages_at_most_and_five_scores_six(pango):
    random = np.random.default_rng(0)
    table = predictions(400).assign(site=random.choice(["Nord", "Sud", "Est"], 400))
    terms = {f"antécédent {rank}": random.choice(["non", "oui"], 400) for rank in range(10)}
    scores = {f"gradient_boosting_calibrated_v{rank}": table["boosting"] ** (rank + 1) for rank in range(5)}
    for most, options in ((7, {"features": list(terms), "by": "site"}), (6, {"scores": list(scores)})):
        reportgen.analyse(table.assign(**terms, **scores), target="y", format="pdf", **options).save(str(most))
        pages = PdfReader(f"{most}/rapport.pdf").pages
        assert len(pages) <= most
        assert "Points de vigilance" in plain(pages[0].extract_text())
