"""An evaluation's sections on the data and on the model: each conclusion in words, and each number in its place."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sections import built, changed, said
from support import patients

from reportgen.analysis.findings.model import model_findings
from reportgen.analysis.models.final import Effect
from reportgen.analysis.models.inference import Coefficient
from reportgen.notices.model import Aliased, Separation, SeparationInFolds


@cache
def fitted():
    table = patients().assign(sex=lambda table: np.where(table.index % 3, "f", "m"))
    return built(table, features=["age", "dose", "ward", "sex"])


def with_tests(**variables):
    """Each variable has its first term's estimate, and its own p-value."""
    changes = {}
    for name, (estimate, p_value) in variables.items():
        term = {"ward": "ward=Urgences", "sex": "sex=m"}.get(name, name)
        changes[f"model.coefficients.{term}.estimate"] = estimate
        changes[f"model.variables.{name}.p_value"] = p_value
    return changes


@pytest.mark.parametrize(
    ("tests", "row"),
    [
        (with_tests(age=(1, 0.01)), "augmente avec la valeur"),
        (with_tests(age=(-1, 0.049)), "diminue quand la valeur augmente"),
        (with_tests(age=(1, 0.05)), "n’a pas de lien démontré avec la valeur"),
        (with_tests(age=(1, None)), "a un lien qui ne peut pas être testé"),
        (with_tests(sex=(-1, 0.01)), "est la plus basse pour « m », la plus élevée pour « f »"),
        (with_tests(ward=(1, 0.01)), "est la plus basse pour « cardio », la plus élevée pour « Urgences »"),
        (with_tests(ward=(-9, 0.01)), "est la plus basse pour « Urgences », la plus élevée pour « Gériatrie »"),
    ],
)
def test_a_direction_follows_the_variables_one_test(tests, row):
    name = list(tests)[1].split(".")[2]
    assert f"|{name}|100|{row}|" in said(fitted(), "model", tests | {f"model.variables.{name}.importance": 9})


def test_variables_are_ranked_by_the_spread_of_their_share_of_the_log_odds():
    equation, table = fitted().results.model.equation, patients()
    ward = sum(equation[f"ward={level}"] * (table["ward"] == level) for level in ("Urgences", "cardio"))
    age = table["age"].clip(*np.sort(table["age"])[[4, -5]]) * equation["age"]
    weights = re.findall(r"\|(\w+)\|(\d+)\|[^|\d]{12}", said(fitted(), "model"))
    assert (weights[0], weights[-1][0]) == (("age", "100"), "sex")
    assert int(dict(weights)["ward"]) == round(100 * ward.std() / age.std())


def test_gaps_that_go_together_are_named_together_and_say_against_what():
    table = patients(900)
    is_missing = (table["y"] == 1) & (table.index % 2 == 0) | (table.index % 10 == 0)
    table = table.assign(ph=(table.index % 11).where(~is_missing), co2=(table.index % 13).where(~is_missing))
    text = said(built(table, features=["age", "ph", "co2"]), "model")
    assert "est plus élevée quand « ph » et « co2 » manquent ensemble|" in text
    assert f"|manquante (avec « co2 ») contre la médiane ({table['ph'].median():g})|" in text


def test_the_models_table_and_equation():
    estimates = {"(Intercept)": -2, "age": 0.05, "ward=Urgences": -1.25, "ward=cardio": 0.5, "sex=m": 1 / 3}
    effects = {term: Effect(1, 0.5, (0.25, 1.5)) for term in estimates} | {"age": Effect(10, 1.65, (1.2, 2.25))}
    changes = with_tests(age=(0, 0.002), dose=(0, None), ward=(0, 0.03)) | {"model.effects": effects}
    changes["model.coefficients"] = {term: Coefficient(value, 0.1) for term, value in estimates.items()}
    changes["model.equation"] = estimates
    changes = {path: new for path, new in changes.items() if not path.endswith(".estimate")}
    text = said(fitted(), "model", changes)
    assert "|age|+10|1,65|[1,20 ; 2,25]|0,002|dose||terme retiré||non définie|" in text
    assert "|ward|toutes les modalités|||0,030|ward|Urgences contre Gériatrie|0,50|[0,25 ; 1,50]||ward|cardio" in text
    assert (
        "z = −2,0000000 + 0,050000000 × age − 1,2500000 × [ward = Urgences] + 0,50000000 × [ward = cardio] "
        "+ 0,33333333 × [sex = m]|"
    ) in text


def test_the_equation_explains_its_brackets_only_if_it_has_some():
    assert "une condition entre crochets" in said(fitted(), "model")
    assert "crochets" not in said(built(patients(), features=["age"]), "model")


@pytest.mark.parametrize(("terms", "is_plotted"), [(60, True), (61, False)])
def test_odds_ratios_are_plotted_for_up_to_sixty_terms(terms, is_plotted):
    effects = {f"x{rank}": Effect(1, 2, (1, 4)) for rank in range(terms)}
    results = changed(fitted().results, "model.effects", effects | {"separated": Effect(1, None, None)})
    assert model_findings(results, fitted().dataset.variables).plotted_terms == (list(effects) if is_plotted else [])


def test_a_separated_model_has_no_equation():
    changes = {
        "model.coefficients.age": Coefficient(),
        "model.effects.age": Effect(1, None, None),
        "model.equation": None,
    }
    text = said(fitted(), "model", changes)
    assert "|age|+1|non défini|non défini|" in text
    assert "L’équation du modèle n’est pas donnée" in text


def test_the_descriptive_table_with_french_and_pooled_levels():
    table = pd.DataFrame(
        {
            "y": [0, 1] * 20 + [1],
            "x": [*range(1, 41), None],
            "ward": ["a"] * 10 + ["b"] * 23 + ["c"] * 4 + ["d"] * 4,
            "late": [0, 0, 0, 0, 0, 0, 1, 1] * 5 + [0],
        }
    )
    options = {
        "features": ["x", "ward"],
        "complete_rows": True,
        "columns": {"x": {"kind": "quantity"}, "ward": {"levels": {"a": "Aigu"}}},
    }
    text = said(built(table, **options), "data")
    assert "|Ensemble (n = 40)|y = 0 (n = 20)|y = 1 (n = 20)|Valeurs manquantes|" in text
    assert "|x|20,5 [10,8 ; 30,2]|20,0 [10,5 ; 29,5]|21,0 [11,5 ; 30,5]|1|" in text
    assert "|ward = Aigu|10 (25,0 %)|5 (25,0 %)|5 (25,0 %)|0|" in text
    assert "|ward = (autres)|7 (17,5 %)|3 (15,0 %)|4 (20,0 %)||" in text
    sides = said(built(table, **options, test_where="late=1"), "data")
    assert (
        "|Développement (n = 30)|Test (n = 10)|Valeurs manquantes|y = 1|20 (50,0 %)|15 (50,0 %)|5 (50,0 %)||" in sides
    )
    assert "|ward = Aigu|10 (25,0 %)|8 (26,7 %)|2 (20,0 %)|0|" in sides


@pytest.mark.parametrize(
    ("notice", "section", "words"),
    [
        (Separation(terms=["age"]), "summary", "Séparation des classes."),
        (SeparationInFolds(terms=["age"], folds=[2, 5]), "stability", "Dans le modèle ajusté pour les plis 2 et 5"),
        (Aliased(terms=["age"]), "model", "Terme redondant."),
    ],
)
def test_a_notice_on_a_fit_has_one_place(notice, section, words):
    changes = {"notices": [notice]}
    assert [name for name in ("summary", "model", "stability") if words in said(fitted(), name, changes)] == [section]
