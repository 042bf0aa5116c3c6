"""Each of the evaluation's conclusions, from values worked by hand to its sentence, and each number in its place."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from sections import built, said
from support import LAB_TABLE, ROOT, Page, patients, plain, predictions

import reportgen
from reportgen.analysis.evaluation import Subgroup
from reportgen.analysis.scores import ScoreComparison
from reportgen.analysis.verdicts.reliability import CalibrationChecks
from reportgen.notices.verdicts import (
    FewEventsToJudge,
    Miscalibrated,
    NoNetBenefit,
    ProbabilityBackwards,
    ScoresClipped,
)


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


def test_a_target_labelled_like_its_positive_class_is_named_once():
    text = said(fitted(test_where="late=1"), "data")
    assert "|y = 1|" in text
    table = patients().assign(late=lambda table: table.index // 200)
    named = built(table, features=["age"], test_where="late=1", labels={"y": "Décès"}, classes={"1": "Décès"})
    assert "|Décès|" in said(named, "data")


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


def ranked(path, auc, interval, discriminates=False):
    return {f"{path}.roc.auc": auc, f"{path}.roc.auc_ci": interval, f"{path}.verdicts.discriminates": discriminates}


@pytest.mark.parametrize(
    ("auc", "interval", "sentence", "cell"),
    [
        (0.7, (0.6, 0.8), "Oui. Son AUC est de 0,700", "oui"),
        (0.69, (0.51, 0.87), "Oui, mais modestement. Son AUC est de 0,690", "modestement"),
        (
            0.8,
            (0.6, 1),
            "Ce n’est pas démontré. Son AUC, de 0,800, dépasse 0,5, mais sur si peu de cas",
            "non démontré",
        ),
        (0.75, (0.5, 1), "Rien ne le montre. Son AUC, de 0,750, ne dépasse pas significativement", "non démontré"),
        (0.5, (0.4, 0.6), "Rien ne le montre. Son AUC, de 0,500, ne dépasse pas celle", "non démontré"),
        (0.3, (0.2, 0.4), "Il les ordonne à l’envers. Son AUC, de 0,300", "à l’envers"),
        (0, (0, 0), "Il les ordonne à l’envers", "à l’envers"),
        (1, (1, 1), "Oui, sans une erreur", "sans erreur"),
        (0.8, None, "On ne peut pas le dire", "trop peu de cas"),
    ],
)
def test_discrimination(auc, interval, sentence, cell):
    text = said(score(), "summary", ranked("scores.s", auc, interval, sentence.startswith("Oui")))
    assert f"distingue-t-il les deux classes ? {sentence}" in text
    assert ("|sans intervalle|" in text) == (auc in (0, 1) or not interval)
    table = said(several(), "summary", ranked("scores.marker", auc, interval, sentence.startswith("Oui")))
    assert f"|{cell}|marqueur|sans objet|" in table


@pytest.mark.parametrize("options", [{}, {"test_where": "late=1"}])
def test_a_fitted_model_is_never_said_to_rank_backwards(options):
    text = said(fitted(**options), "summary", ranked("validation", 0.3, (0.2, 0.4)))
    assert "Son AUC, de 0,300, ne dépasse pas celle du hasard" in text
    assert "envers" not in text


def calibrated(path, **outcomes):
    passed = dict.fromkeys(["slope", "level", "shape", "extremes"], "consistent") | {"enough_events": True}
    values = {"slope": 0.6, "slope_ci": (0.4, 0.8), "recalibration_intercept": -0.25}
    values |= {"intercept": 0.22, "intercept_ci": (0.1, 0.3)}
    checks = {f"{path}.calibration_checks": CalibrationChecks(**passed | outcomes)}
    return checks | {f"{path}.calibration.{key}": value for key, value in values.items()}


SOUND, UNSURE = ("Oui, sur ces données", "fiables"), ("C’est à confirmer : aucun écart important", "à confirmer")
UNKNOWN = "On ne peut pas en juger", "non vérifiables"


def doubtful(sentence):
    return f"C’est douteux : sur ces lignes, elles {sentence}", "à confirmer"


def faulty(sentence, cell):
    return f"Pas telles quelles : elles {sentence}", cell


@pytest.mark.parametrize(
    ("outcomes", "detail", "verdicts"),
    [
        ({}, "La pente, de 0,600 [0,400 ; 0,800], est compatible avec 1.", SOUND),
        ({}, "L’ordonnée, de 0,220 [0,100 ; 0,300], est compatible avec 0.", SOUND),
        ({"slope": "slight"}, "s’écarte de 1, mais trop peu", SOUND),
        ({"level": "slight"}, "s’écarte de 0, mais trop peu", SOUND),
        ({"enough_events": False}, "est compatible avec 1.", UNSURE),
        ({"slope": "imprecise"}, "est compatible avec 1, mais aussi avec un écart important", UNSURE),
        ({"level": "imprecise"}, "est compatible avec 0, mais aussi avec un écart important", UNSURE),
        ({"shape": "imprecise"}, "La bande de la courbe lissée laisse place à un écart important", UNSURE),
        ({"shape": "unknown"}, "ne permettent pas de vérifier si la courbe s’infléchit", UNSURE),
        ({"slope": "doubtful"}, "de 1, mais trop peu nettement", doubtful("sont trop tranchées")),
        ({"level": "doubtful"}, "de 0, mais trop peu nettement", doubtful("sont trop basses")),
        ({"shape": "doubtful"}, "semble s’infléchir", doubtful("s’écartent des fréquences")),
        ({"shape": "small_bend"}, "le lissage peut", ("C’est à confirmer : elles s’écartent un peu", "à confirmer")),
        ({"slope": "unknown"}, "La pente et son incertitude ne sont pas estimables", UNKNOWN),
        ({"level": "unknown"}, "l’ordonnée et son incertitude ne sont pas estimables", UNKNOWN),
        ({"slope": "too_extreme"}, "est inférieure à 1 : les", faulty("sont trop tranchées.", "trop tranchées")),
        ({"slope": "too_timid"}, "dépasse 1 : les", faulty("ne sont pas assez tranchées.", "trop peu tranchées")),
        ({"slope": "backwards"}, "est négative : les probabilités ne", faulty("ne croissent pas", "à l’envers")),
        (
            {"level": "too_high"},
            "négative : les probabilités sont trop él",
            faulty("sont trop élevées", "trop élevées"),
        ),
        (
            {"level": "too_low", "slope": "too_extreme"},
            "est positive : les probabilités sont trop basses",
            faulty("sont trop tranchées et sont trop basses", "trop tranchées, trop basses"),
        ),
        ({"shape": "bent"}, "s’éloigne nettement de la diagonale", faulty("s’écartent des", "faussées par endroits")),
        ({"extremes": "too_certain"}, "valent trop souvent", faulty("valent trop souvent 0 ou 1", "à 0 ou à 1 à tort")),
    ],
)
def test_calibration(outcomes, detail, verdicts):
    changes = calibrated("scores.s", **outcomes)
    assert detail in said(score(), "calibration", changes)
    assert f"Peut-on croire ses probabilités ? {verdicts[0]}" in said(score(), "summary", changes)
    row = said(several(), "summary", calibrated("scores.forest", **outcomes)).partition("|forest|")[2]
    assert row.split("|")[2] == verdicts[1]


@pytest.mark.parametrize(
    ("outcomes", "is_printed"),
    [({"slope": "too_extreme"}, True), ({"level": "too_low"}, True), ({"shape": "bent"}, False), ({}, False)],
)
def test_the_equation_takes_the_intercept_that_goes_with_the_slope(outcomes, is_printed):
    equation = "logit(p′) = −0,250 + 0,600 × logit(p)"
    for section in ("summary", "calibration"):
        assert (equation in said(score(), section, calibrated("scores.s", **outcomes))) == is_printed
    text = said(several(), "calibration", calibrated("scores.forest", **outcomes))
    assert (f"pour « forest », {equation}" in text) == is_printed


def test_probabilities_that_say_nothing_are_not_merely_to_be_recalibrated():
    text = said(score(), "summary", calibrated("scores.s", slope="too_extreme") | ranked("scores.s", 0.6, (0.45, 0.75)))
    assert "probabilités ? Non : elles s’écartent des fréquences observées, et rien" in text
    assert "logit" not in text


@pytest.mark.parametrize(("scaled", "trails"), [(-0.01, True), (0, False), (None, False)])
def test_a_brier_score_worse_than_the_prevalences_is_named(scaled, trails):
    for section in ("summary", "calibration"):
        text = said(score(), section, {"scores.s.metrics.scaled_brier": scaled})
        assert ("nnoncer à tous la proportion de positifs" in text) == trails


def test_a_default_threshold_that_is_of_no_use_to_a_score_is_named():
    # Above 0.5, the score t has the same 30 positives as s, and 40 negatives: (30 − 40) / 160 is below 0.
    table = counted(*WORKED).assign(t=lambda table: table["s"].where(table["s"] != 0.375, 0.7 - 0.4 * table["y"]))
    sentence = "Rien ne montre que le seuil de 0,5, pris faute d’autre choix, le soit pour « t »."
    assert sentence in said(built(table, scores=["s", "t"]), "summary")
    assert "faute d’autre choix" not in said(built(table, scores=["s", "t"], threshold=0.5), "summary")


def test_a_target_that_is_named_like_its_positive_class_is_named_once():
    build = built(counted(*WORKED), scores=["s"], labels={"y": "Survie"}, classes={"0": "Décès", "1": "Survie"})
    assert "pour prédire « Survie », sur 160 lignes" in said(build, "summary")


def test_rows_left_out_of_the_calibration_are_counted():
    assert "calculées sans 2 lignes" in said(fitted(), "calibration", {"validation.calibration.left_out": 2})
    assert "calculées sans" not in said(fitted(), "calibration")


def test_calibrations_numbers_are_each_in_their_place():
    text = said(score(), "calibration")
    assert "Le rapport O/A est de 1,043 [" in text  # 60 / (70 × 0.125 + 50 × 0.375 + 40 × 0.75)
    assert "Le score de Brier vaut 0,176, soit 0,250 une fois normalisé" in text  # 28.125 / 160, over 0.375 × 0.625


def test_the_mean_level_is_evidence_on_a_test_set_and_not_out_of_fold():
    assert "ne prouvent rien ici" in said(fitted(), "calibration")
    assert "ne prouvent rien ici" not in said(fitted(test_where="late=1"), "calibration")
    assert "observées. Seules d’autres données diront" in said(fitted(), "summary", calibrated("validation"))


@pytest.mark.parametrize(
    ("useful", "sentence"),
    [
        ((0.2, 0.4), "De 0,2 à 0,4. Sur ces données"),
        ((0.4, 0.4), "0,4 seulement."),
        (None, "Ce n’est démontré à aucun"),
    ],
)
def test_the_useful_range_is_that_of_the_verdicts(useful, sentence):
    text = said(score(), "summary", {"scores.s.verdicts.useful": useful})
    assert f"À quels seuils est-il utile ? {sentence}" in text


def test_a_test_result_gets_rates_and_a_net_benefit_but_no_calibration():
    build = score(((0, 180, 20), (1, 20, 80)), threshold=0.2)
    text = said(build, "summary")
    assert "|Sensibilité|80,0 %|" in text
    assert "Non, c’est le résultat d’un test, 0 ou 1." in text
    assert "utile ? De 0,16 à 0,7. Sur ces données, traiter (soigner, contrôler, relancer) les cas dont le test" in text
    assert "le bénéfice net est de 0,250, contre 0,167" in said(build, "thresholds")  # (80 − 20/4), (100 − 200/4) / 300
    assert said(build, "calibration") == ""
    among_others = built(predictions().assign(test=lambda t: (t["forest"] > 0.5) * 1), scores=["forest", "test"])
    assert "|oui|test (0 ou 1)|de 0," in said(among_others, "summary")


@pytest.mark.parametrize(
    ("threshold", "costs", "benefit"),
    [
        (
            None,
            "par défaut. Retenir 0,5, c’est juger qu’un positif manqué et une fausse alerte coûtent autant",
            "mieux",
        ),
        (0.2, "? Retenir 0,2, c’est juger qu’un positif manqué coûte 4 fois plus qu’une fausse alerte", "au hasard"),
        (0.3, "qu’un positif manqué coûte environ 2,33 fois plus", "mieux"),
        (0.1, "qu’un positif manqué coûte 9 fois plus", "rien ne montre que ce soit mieux que de traiter tous"),
        (0.8, "qu’une fausse alerte coûte 4 fois plus qu’un positif manqué", "mieux que de ne traiter aucun cas"),
        (
            1,
            "Que donne le seuil de 1 ? À ce seuil",
            "aucun des 60 positifs et ne donne aucune fausse alerte sur 100 négatifs.|",
        ),
    ],
)
def test_the_threshold_is_a_ratio_of_costs(threshold, costs, benefit):
    text = said(score(threshold=threshold), "summary")
    assert costs in text
    assert ("ces coûts, c’est mieux que de tout traiter" if benefit == "mieux" else benefit) in text


@pytest.mark.parametrize(
    ("rows", "threshold", "policy"),
    [
        (((0.01, 70, 30), (0.9, 10, 90)), 0.1, "traiter tous les cas"),
        (((0.1, 90, 10), (0.99, 30, 70)), 0.9, "ne traiter aucun cas"),
    ],
)
def test_a_harmful_threshold_is_called_so(rows, threshold, policy):
    text = said(score(rows, threshold=threshold), "summary")
    assert f"c’est nuisible : {policy} ferait significativement mieux" in text
    assert "Seuil nuisible. Au seuil de 0," in text


def test_a_rare_outcome_is_read_near_its_prevalence():
    text = said(score(RARE), "summary")
    assert "|Sensibilité à 0,003|66,7 %|" in text
    assert "|Spécificité à 0,003|80,2 %|" in text
    assert "Le seuil par défaut, 0,5, reconnaît moins de la moitié des positifs" in text
    assert not re.search(r"\b(0,0|100,0|99,\d) %", text)
    # Nothing is flagged at 0.5, so no share of alerts is right or wrong.
    assert "|> 0,5|0,0 %|100,0 %|non définie|0|30|0,00000|" in said(score(RARE), "thresholds")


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
    assert re.search(
        r"strictement supérieure à 1\d\) donne une sensibilité de 83,3 % et une spécificité de 60,0 %", high
    )
    assert re.search(
        r"strictement inférieure à (2\d|30)\) donne une sensibilité de 83,3 % et une spécificité de 60,0 %", low
    )
    assert "valeurs basses" not in high
    assert "Marqueur retourné. Pour « s », ce sont les valeurs basses" in low
    at_25 = (
        "seuil de 25 ? À ce seuil (positif si la valeur est strictement supérieure à 25), le score détecte 30 positifs"
    )
    assert at_25 in said(score(MARKER, threshold=25), "summary")


def compared(aucs, holm):
    """The pairs are forest and boosting, forest and marker, then boosting and marker."""
    pairs = [("forest", "boosting"), ("forest", "marker"), ("boosting", "marker")]
    comparisons = [ScoreComparison(*pair, -0.1, (-0.15, -0.05), 0.02, p) for pair, p in zip(pairs, holm, strict=True)]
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


def test_scores_that_share_a_label_can_be_told_apart():
    alike = built(predictions(), scores=["forest", "boosting"], labels={"forest": "Arbres", "boosting": "Arbres"})
    assert "|Arbres (forest)|Arbres (boosting)|" in said(alike, "comparison")


def with_levels(path, **standing_out):
    level = Subgroup(50, 10, 0.8, (0.7, 0.9), 1, (0.8, 1.2))
    return {f"{path}.by.sex": {name: replace(level, stands_out=ways) for name, ways in standing_out.items()}}


@pytest.mark.parametrize(
    ("f", "m", "sentence"),
    [
        ([], [], "Aucun écart net n’apparaît entre les sous-groupes de « sex »"),
        (None, None, "comptent trop peu de cas indépendants pour être comparés"),
        ([], None, "Il y a trop peu de cas pour juger « m »."),
        (["higher_auc"], ["lower_auc"], "Selon « sex », l’AUC est plus basse pour « m », et plus élevée pour « f »."),
        (["lower_auc"], ["lower_auc"], "l’AUC est plus basse pour « f » et « m »."),
        ([], ["fewer_positives"], "« sex », à probabilité égale, les positifs sont moins fréquents pour « m »."),
        (["more_positives"], ["lower_auc"], "« m ». À probabilité égale, les positifs sont plus fréquents pour « f »."),
    ],
)
def test_subgroups(f, m, sentence):
    changes = with_levels("validation", f=f, m=m)
    text = said(fitted(by="sex"), "subgroups", changes)
    assert "|f|50|10 (20,0 %)|0,800 [0,700 ; 0,900]|1,000 [0,800 ; 1,200]|" in text
    assert sentence in text
    assert ("Sous-groupes inégaux" in said(fitted(by="sex"), "summary", changes)) == bool(f or m)


def test_the_subgroups_of_several_scores_name_the_scores():
    build = built(predictions().assign(sex=["f", "m"] * 150), scores=["forest", "boosting"], by="sex")
    changes = with_levels("scores.forest", f=[], m=["lower_auc"])
    text = said(build, "subgroups", changes | with_levels("scores.boosting", f=["more_positives"], m=[]))
    assert "avec le score « forest », l’AUC est plus basse pour « m »." in text
    assert "avec le score « boosting », à probabilité égale, les positifs sont plus fréquents pour « f »." in text
    assert "|m|forest|50|10 (20,0 %)|0,800 [0,700 ; 0,900]|1,000 [0,800 ; 1,200]|" in text


def test_the_subgroups_say_which_rows_they_hold_and_count_those_with_no_level():
    table = patients().assign(sex=["f", "m", None, "f"] * 75, late=lambda table: table.index // 200)
    on_test = said(built(table, features=["age"], by="sex", test_where="late=1"), "subgroups")
    assert "sur les seules lignes de test." in on_test
    assert "|(non renseigné)|25|" in on_test
    assert "non renseigné" not in said(fitted(by="sex"), "subgroups")


def warnings_on(*notices):
    """Page one's warnings, for several scores with these notices."""
    text = said(several(), "summary", {"notices": list(notices)})
    return text.partition("Points de vigilance|")[2].strip("|").split("|")


def test_warnings_come_by_gravity_and_scores_share_those_that_read_alike():
    warnings = warnings_on(
        FewEventsToJudge(events=40, advised=100),
        Miscalibrated(column="forest", faults=["too_low"], informative=True),
        NoNetBenefit(column="forest", threshold=0.9, useful=[0.1, 0.5], harmful=False),
        Miscalibrated(column="boosting", faults=["bent"], informative=True),
        Miscalibrated(column="marker", faults=["bent"], informative=False),
        NoNetBenefit(column="boosting", threshold=0.9, useful=None, harmful=False),
        NoNetBenefit(column="marker", threshold=0.9, useful=[0.1, 0.5], harmful=True),
    )
    starts = [
        "Bénéfice non démontré. Au seuil de 0,9, rien ne montre que suivre « forest » vaille",
        "Bénéfice non démontré. Quel que soit le seuil, rien ne montre que suivre « boosting » vaille",
        "Seuil nuisible. Au seuil de 0,9, suivre « marker » fait significativement moins bien",
        "Probabilités mal calibrées. Celles de « forest » et « boosting » sont",
        "Probabilités trompeuses. Celles de « marker » ne doivent pas être annoncées",
        "Peu de cas pour juger. L’évaluation repose sur 40 lignes",
    ]
    assert [warning[: len(start)] for warning, start in zip(warnings, starts, strict=True)] == starts


@pytest.mark.parametrize(
    "notice", [ProbabilityBackwards(column=""), NoNetBenefit(column="", threshold=0.5, useful=None, harmful=False)]
)
def test_two_scores_with_the_same_fault_get_one_warning(notice):
    (warning,) = warnings_on(*(notice.with_values(column=name) for name in ("forest", "boosting")))
    assert "« forest » et « boosting »" in warning


def test_probabilities_of_0_or_1_are_counted_in_the_calibration():
    text = said(several(), "calibration", {"notices": [ScoresClipped(column="forest", rows=3)]})
    assert "Pour 3 lignes, « forest » donne exactement 0 ou 1" in text


@pytest.mark.parametrize("scores", [["boosting"], ["marker"], ["test"], ["boosting", "marker", "test"], []])
def test_a_class_of_three_people_gets_its_page_but_no_curve(scores):
    table = predictions().assign(y=lambda t: t.index % 100 == 7, test=lambda t: t.index % 2, sex=["f", "m"] * 150)
    options = {"scores": scores} if scores else {"features": ["marker"]}
    html = reportgen.analyse(table, target="y", by="sex", **options).html()
    text = plain(Page(html).text)
    assert "trop peu de cas indépendants" in text
    assert "Les courbes ne sont pas tracées" in text
    assert not re.search('id="figure-(roc|calibration|decision|repartition)"|class="slider"', html)
    assert not re.search(r"\|AUC\| ?[\d,]+\| ?\[", text)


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
