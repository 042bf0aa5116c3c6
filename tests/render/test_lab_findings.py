"""Each of the lab's conclusions, from values worked by hand to the sentence."""

from dataclasses import replace
from functools import cache

import pytest
from support import Page, plain

import reportgen
from reportgen.analysis.crossval import Estimates, SeedStudy, Spread
from reportgen.analysis.evaluation import Cut
from reportgen.analysis.metrics.confusion import Confusion
from reportgen.analysis.metrics.summary import metrics_from_counts
from reportgen.analysis.models.inference import Coefficient
from reportgen.build import analyse
from reportgen.config.project import settings_for
from reportgen.notices.model import AliasedInFolds, SeparationInFolds
from reportgen.render.page import Renderer

DRAWINGS = {}


@cache
def lab():
    return analyse(settings_for(None, {}))


def said(section, notices=(), **parts):
    """The section's text, once some fields of the lab's results are changed."""
    settings = replace(lab().settings, sections=tuple(section.split()))
    results = replace(lab().results, notices=list(notices))
    results = replace(results, **{name: replace(getattr(results, name), **parts[name]) for name in parts})
    document = replace(lab(), settings=settings, results=results).document
    return plain(Page(Renderer(settings, DRAWINGS).text(document, "html", ())).text).replace("’", "'")


def counts(tn, fp, fn, tp):
    confusion = Confusion(tn=tn, fp=fp, fn=fn, tp=tp)
    return {"confusion": confusion, "metrics": metrics_from_counts(confusion)}


def roc(auc, bounds):
    return {"roc": replace(lab().results.holdout.roc, auc=auc, auc_ci=bounds)}


@pytest.mark.parametrize(
    ("negatives", "positives", "sentence"),
    [
        (6, 4, "Répondre toujours « Décès » donne donc raison plus d'une fois sur deux"),
        (4, 6, "Répondre toujours « Survie » donne donc raison plus d'une fois sur deux"),
        (5, 5, "Les deux classes ont le même poids"),
    ],
)
def test_the_larger_class(negatives, positives, sentence):
    text = said("preparation", data={"negatives": negatives, "positives": positives})
    assert sentence in text
    assert f"« Survie » compte {positives} observations" in text
    assert f"« Décès » en compte {negatives}." in text


UP, DOWN, UNSURE = Coefficient(2, 0.5, 4, 0.0001), Coefficient(-2, 1, -2, 0.046), Coefficient(1, 1, 1, 0.32)


@pytest.mark.parametrize(
    ("fare", "family", "sentence"),
    [
        (UP, DOWN, "« Survie » augmente avec « Tarif » ; elle diminue avec « Famille à bord ». Ces associations s"),
        (UP, UP, "« Survie » augmente avec « Tarif » et « Famille à bord »."),
        (DOWN, UNSURE, "« Survie » diminue avec « Tarif ». Pour « Famille à bord », l'association n'est pas signif"),
        (UNSURE, UNSURE, "Aucun terme testé n'est significatif"),
        (Coefficient(), Coefficient(), "Aucun terme ne peut être testé."),
    ],
)
def test_the_effects(fare, family, sentence):
    assert sentence in said("holdout", holdout={"coefficients": {"(Intercept)": UP, "Fare": fare, "Fam": family}})


@pytest.mark.parametrize("kind", [SeparationInFolds, AliasedInFolds])
def test_only_separation_may_give_the_code_other_numbers(kind):
    text = said("holdout", notices=[kind(terms=["Fare"], folds=[2])])
    assert ("le code peut alors donner d'autres nombres" in text) == (kind is SeparationInFolds)


@pytest.mark.parametrize(
    ("matrix", "sentence", "flatters"),
    [
        ((81, 9, 6, 4), "« Décès » est la mieux reconnue : la sensibilité vaut 0,400 et la spécificité 0,900.", True),
        ((5, 5, 2, 8), "« Survie » est la mieux reconnue : la sensibilité vaut 0,800 et la spécificité 0,500.", False),
        ((30, 10, 5, 15), "aussi bien reconnues l'une que l'autre : sensibilité et spécificité valent 0,750.", False),
        ((9, 1, 0, 0), "Faute de positif dans l'ensemble de test, le rappel n'est pas défini.", False),
    ],
)
def test_the_best_recognised_class(matrix, sentence, flatters):
    text = said("metrics", holdout=counts(*matrix))
    assert sentence in text
    assert ("une image plus flatteuse" in text) == flatters


@pytest.mark.parametrize(
    ("matrix", "sentence"),
    [
        # Of 10 rows in equal classes, 9 or more are right by luck 11 times in 1024, and 7 or more 176 times.
        ((5, 0, 1, 4), "ce gain est significatif (test binomial unilatéral, p = 0,0107)"),
        ((4, 1, 2, 3), "ce gain n'est pas significatif (test binomial unilatéral, p = 0,172)"),
        ((3, 2, 3, 2), "ne fait donc pas mieux qu'elle (test binomial unilatéral, p = 0,623)"),
    ],
)
def test_against_the_majority(matrix, sentence):
    assert sentence in said("metrics", holdout=counts(*matrix))


def test_only_an_exact_rate_takes_an_equals_sign():
    results = replace(lab().results, holdout=replace(lab().results.holdout, **counts(3, 1, 2, 2)))
    assert replace(lab(), results=results).document.findings.exact_rates == ["accuracy", "sensitivity"]  # not 2/3


@pytest.mark.parametrize(
    ("high", "low", "moves", "lesson"),
    [
        (
            (55, 5, 30, 10),
            (6, 54, 2, 38),
            "le rappel monte de 0,250 à 0,950 et la précision baisse de 0,667 à 0,413.",
            "92 lignes de test sur 100, contre 15 au seuil de 0,5. Il ne trie presque plus rien : sa précision, "
            "0,413, rejoint la proportion de positifs, 0,400,",
        ),
        (
            (55, 5, 30, 10),
            (55, 5, 20, 20),
            "le rappel monte de 0,250 à 0,500 et la précision monte de 0,667 à 0,800.",
            "25 lignes de test sur 100, contre 15 au seuil de 0,5. En répondant « Survie » à tout coup",
        ),
        (  # Nearly all are flagged, and rightly so.
            (15, 0, 5, 80),
            (15, 0, 0, 85),
            "et la précision reste à 1,000.",
            "85 lignes de test sur 100, contre 80 au seuil de 0,5. En répondant",
        ),
        (
            (60, 0, 40, 0),
            (60, 0, 40, 0),
            "le rappel reste à 0,000 et la précision reste à 0,000. Sans prédiction positive, elle vaut 0",
            "Aucune probabilité ne tombe entre les deux seuils",
        ),
        ((9, 1, 0, 0), (8, 2, 0, 0), "le rappel n'est pas défini et la précision reste à 0,000.", "2 lignes de test"),
    ],
)
def test_lowering_the_threshold(high, low, moves, lesson):
    cuts = Cut(*low, threshold=0.3), Cut(*high, threshold=0.5)
    text = said("metrics", holdout={"thresholds": cuts, **counts(*high)})
    assert moves in text
    assert lesson in text


@pytest.mark.parametrize(
    ("auc", "bounds", "sentence"),
    [
        (0.7, (0.6, 0.8), "au-dessus de 0,5 : le modèle ordonne les observations mieux que le hasard."),
        (0.3, (0.2, 0.4), "au-dessous de 0,5 : le modèle ordonne les observations à l'envers."),
        (0.6, (0.4, 0.8), "contient 0,5 : le modèle ne se distingue pas significativement du hasard."),
        (0.6, None, "L'AUC vaut 0,600. Les effectifs sont trop faibles"),
        (1, (1, 1), "ordonne ces observations parfaitement"),
        (0, (0, 0), "ordonne ces observations exactement à l'envers"),
    ],
)
def test_against_chance(auc, bounds, sentence):
    assert sentence in said("roc", holdout=roc(auc, bounds))


@pytest.mark.parametrize(
    ("matrix", "bounds", "explained"),
    [((4, 1, 2, 3), (0.6, 0.8), True), ((5, 0, 1, 4), (0.6, 0.8), False), ((4, 1, 2, 3), (0.4, 0.9), False)],
)
def test_a_good_auc_beside_a_poor_accuracy_is_explained(matrix, bounds, explained):
    assert ("pas de contradiction" in said("metrics roc", holdout=counts(*matrix) | roc(0.7, bounds))) == explained


@pytest.mark.parametrize(
    ("wins", "words"), [(0, "ne l'emporte jamais."), (3, "3 fois sur 10."), (10, "à chaque fois.")]
)
def test_the_folds_won(wins, words):
    assert words in said("cross-validation", cross_validation={"folds_above_majority": wins})


@pytest.mark.parametrize(
    ("lowest", "mean", "spread", "comparison"),
    [
        (0.5, 0.7, "l'exactitude va de 0,500 à 0,800.", "donne 0,700 et la validation croisée aussi. C'est une coïn"),
        (0.8, 0.8, "l'exactitude ne varie pas.", "donne 0,700 et la validation croisée 0,800. Un seul tirage"),
    ],
)
def test_the_folds_spread_and_the_two_estimates(lowest, mean, spread, comparison):
    validation = {"accuracy": mean, "metrics": {"accuracy": Spread(10, mean, 0.1, lowest, 0.8)}}
    text = said("cross-validation", holdout=counts(4, 1, 2, 3), cross_validation=validation)
    assert spread in text
    assert comparison in text


@pytest.mark.parametrize(
    ("crossed", "sentence"),
    [
        (0.01, "réduit la variance due au découpage : sur 20 graines, l'écart-type de son estimation est de 0,0100, "),
        (0.03, "ces 20 graines ne le montrent pas : l'écart-type de son estimation est de 0,0300, "),
    ],
)
def test_the_steadier_estimate(crossed, sentence):
    study = SeedStudy(*(Estimates([0.6, 0.7], Spread(2, 0.65, sd, 0.6, 0.7)) for sd in (0.02, crossed)))
    assert sentence + "contre 0,0200 pour le holdout." in said("cross-validation", seed_study=vars(study))


def test_without_other_seeds_the_question_is_answered_in_words():
    text = plain(Page(reportgen.analyse(seeds=0, sections=["cross-validation"]).html()).text)
    assert "devrait varier le moins" in text
    assert "réduit en général la variance" in text
    assert "écart-type" not in text


@pytest.mark.parametrize(
    ("fisher", "sentence"),
    [
        ({"criterion": 1.2}, "1,20 sur celui de Fisher et 1,00 sur celui de l'ACP. L'avantage de Fisher est mince"),
        ({"criterion": 1.3}, "1,30 sur celui de Fisher et 1,00 sur celui de l'ACP. L'axe de Fisher sépare donc"),
        ({"direction": {"Fare": 1.0}}, "Avec un seul terme, il n'existe qu'une direction"),
        ({"direction": None, "standardised": None, "criterion": None}, "L'axe de Fisher n'étant pas défini"),
        (
            {"direction": {"Fare": 0.6, "Fam": -0.8}, "standardised": {"Fare": 0.28, "Fam": -0.96}},
            "« Famille à bord » pèse le plus, avec un poids standardisé de −0,960. Les poids bruts désignaient le même",
        ),
    ],
)
def test_fishers_axis(fisher, sentence):
    assert sentence in said("fisher", fisher=fisher, pca={"criterion": 1.0})


@pytest.mark.parametrize(
    ("section", "sentences"),
    [
        ("preparation", ["« Survie » compte 341 observations, soit 38,9 % du total"]),
        ("holdout", ["701 lignes, dont 276 positives ; l'ensemble de test en compte 175, dont 65 positives"]),
        ("holdout", ["Tarif|0,0150|0,00256|5,84|< 0,001|", "Famille à bord|−0,125|0,0553|−2,26|0,024|"]),
        (
            "metrics",
            [
                "raison dans 66,9 % des cas. Il retrouve 21,5 %",
                "cette classe, il a raison dans 66,7 % des cas",
                "Sensitivity|0,2153846|",
                "Specificity|0,9363636|",
                "Balanced Accuracy|0,5758741|",
                "de [0,594 ; 0,738] ; la règle majoritaire obtient 0,629.",
                "« Survie » pour 160 lignes de test sur 175",
                "sa précision, 0,369, rejoint la proportion de positifs, 0,371,",
            ],
        ),
        ("roc", ["L'AUC vaut 0,702, avec un intervalle de confiance à 95 % de [0,614 ; 0,790]."]),
        ("cross-validation", ["elle vaut 0,669, contre 0,611 pour la règle", "holdout va de 0,623 à 0,737"]),
        (
            "fisher",
            [
                "Tarif|0,113|1,00|",
                "Tarif|0,113|0,965|",
                "« Tarif » pèse le plus",
                "Les poids bruts en désignaient un autre",
            ],
        ),
    ],
)
def test_the_labs_numbers_stand_in_their_places(section, sentences):
    """R prints these: see test_listings.py."""
    text = said(section)
    assert [each for each in sentences if each not in text] == []
