"""Scripts that run, and print the numbers that the solution states."""

import html
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from moodle import read_quiz
from support import Page, awkward_patients, output_of, patients, plain, program, rscript, write

import reportgen
from reportgen.analysis.sampling.partition import simple
from reportgen.config.settings import LAB_SECTIONS
from reportgen.render.program import make_identifiers, needs_reading_as_text
from reportgen.render.templating.listings import answer

SCRIPTS = {"r": "tp.R", "py": "tp.py"}
NUMBER = r"(?<![\w.])-?\d+(?:\.\d*)?(?:e[-+]?\d+)?(?![\w.])"
GAP = re.compile(r"(?m)(?:^ *# .*\n)*^(.*)\.\.\.(?:  # .*)?$")


def with_gaps():
    table = patients()
    return table.assign(age=table["age"].mask(table.index % 17 == 0), ward=table["ward"].mask(table.index % 23 == 0))


def in_two_units():
    table = patients().rename(columns={"age": "kg"})
    table.insert(1, "lb", (table["kg"] * 2.20462).round(3))
    return table


def like_formulas():
    table = patients().replace({"ward": {"cardio": "=1+1", "Urgences": "'=1+1", "Gériatrie": "+65 ans"}})
    return table.assign(y=table["y"].map({0: "-non", 1: "@oui"})).rename(columns={"ward": "=A1"})


def with_rare(level, rows):
    """Three rows have this level. The names are valid in R alone."""
    table = patients().assign(sex=np.resize(["F", "H"], 300)).rename(columns={"age": "wt.loss", "dose": "class"})
    table.loc[np.flatnonzero(rows)[:3], ["ward", "y"]] = [[level, 0], [level, 1], [level, 0]]
    return table


TRAIN = simple(300, 1234, 0.8, 4).train
RARE = {"target": "y", "folds": 4, "seeds": 2}
AWKWARD = {"positive": "$oui$ & {{ y }}", "seed": -3, "split": 0.7, "threshold": 0.4, "sampling": "stratified"}
QUICK = {"target": "y", "folds": 4, "seeds": 2}
LABS = {
    "the lab": (None, {}),
    "a factor and gaps": (with_gaps(), QUICK),
    "awkward names, stratified": (awkward_patients(), QUICK | AWKWARD),
    "text like formulas": (like_formulas(), QUICK | {"positive": "@oui"}),
    "groups and redundant terms": (
        patients().assign(g=lambda t: t.index // 3, pli=lambda t: 2 * t["age"], same="a", X=7),
        QUICK | {"group": "g", "positive": 0},
    ),
    "one weight in two units": (in_two_units(), QUICK),
    "wild units, coded levels": (
        patients().assign(age=lambda t: t["age"] * 1e-9, size=lambda t: t.index % 7 * 1e7),
        QUICK | {"columns": {"dose": {"kind": "levels", "reference": "2"}}},
    ),
    "a sample, more columns": (with_gaps(), QUICK | {"sample": 0.8, "features": ["dose"], "also": ["age", "ward"]}),
    "a sample of groups": (patients().assign(g=lambda t: t.index // 3), QUICK | {"group": "g", "sample": 0.7}),
    "a rare level, in the test rows": (with_rare("zona", ~TRAIN), RARE),
    "a rare reference, in the test rows": (with_rare("Autre", ~TRAIN), RARE),
    "a level that another column gives": (
        patients().assign(unit=lambda t: t["ward"].where(t["ward"] == "cardio", np.resize(["a", "b"], 300))),
        QUICK,
    ),
    "one predictor": (patients(), QUICK | {"features": ["age"]}),
}


def run(language, folder="."):
    if language == "r":
        return rscript("tp.R", folder=folder)
    return output_of([sys.executable, "tp.py"], folder, MPLBACKEND="agg")


def script(language, table=None, **options):
    reportgen.analyse(table, **options).save(options["edition"], [language])
    return Path(options["edition"], SCRIPTS[language]).read_text(encoding="utf-8")


def filled_in(starter, solution):
    """The starter's own code, with what the solution has in each gap."""
    starter, solution = (text.split("\n\n", 1)[1] for text in (starter, solution))  # their headings differ
    between = GAP.sub(r"\1\0", starter).split("\0")
    comments = r"(?m)^ *#.*\n"
    between, solution = [re.sub(comments, "", code) for code in between], re.sub(comments, "", solution)
    found = re.fullmatch("(.+?)".join(map(re.escape, between)), solution, re.DOTALL)
    assert found, "outside its gaps, the starter is not the solution"
    assert len(found.groups()) > 25
    return "".join(code + gap for code, gap in zip(between, [*found.groups(), ""], strict=True))


def assert_prints_the_solution(printed, results, language):
    def after(label, *expected, tolerance=1e-4):
        found = re.findall(NUMBER, printed[printed.index(label) + len(label) :])[: len(expected)]
        assert list(map(float, found)) == pytest.approx(expected, rel=tolerance, abs=1e-30), label

    def in_a_row(*expected, tolerance=1e-4):
        rows = (re.findall(NUMBER, line)[-len(expected) :] for line in printed.splitlines())
        assert pytest.approx(expected, rel=tolerance, abs=1e-30) in [list(map(float, row)) for row in rows]

    data, holdout, validation = results.data, results.holdout, results.cross_validation
    counts, metrics = holdout.confusion, holdout.metrics
    assert {str(data.positives), str(data.negatives)} <= set(printed.partition("Proportion")[0].split())
    after("Proportion de positifs :", data.prevalence)
    after("Plus forte probabilité :", results.lesson.highest_probability)
    after("Apprentissage :", holdout.train_rows, holdout.train_positives)
    after("Test :", holdout.test_rows, counts.positives)
    for each in holdout.coefficients.values():
        in_a_row(each.estimate, each.std_error, each.z, each.p_value, tolerance=5e-3)  # glm stops a step earlier
    after("Exactitude :", metrics.accuracy, metrics.sensitivity, metrics.precision)
    assert f" 0 {counts.tn} {counts.fn} 1 {counts.fp} {counts.tp} " in plain(printed)
    after(
        re.search("Sensi(tivity|bilité)", printed)[0],
        metrics.sensitivity,
        metrics.specificity,
        counts.balanced_accuracy,
    )
    after("Intervalle de l'exactitude :", *metrics.accuracy_ci, metrics.no_information_rate, metrics.accuracy_p_value)
    for cut in map(holdout.at, (0.5, 0.3)):
        after(f"Seuil {cut.threshold} :", cut.flagged, cut.sensitivity, cut.precision_or_zero)
    after("dans le test :", counts.positives / counts.rows)
    after("AUC :", holdout.roc.auc, *holdout.roc.auc_ci)
    spread = validation.metrics["accuracy"]
    after("Validation croisée :", validation.accuracy, spread.min, spread.max)
    after("en moyenne :", validation.majority_accuracy, validation.folds_above_majority)
    if not data.groups:
        single, crossed = results.seed_study.holdout.spread, results.seed_study.cross_validation.spread
        if language == "r":
            for name in ("min", "max", "sd"):
                in_a_row(getattr(single, name), getattr(crossed, name), tolerance=1e-3)
        elif single.count >= 20:  # numpy draws other rows, which must lead to the same conclusion
            after("\nstd", single.sd, crossed.sd, tolerance=0.6)
    for term, weight in results.fisher.direction.items():
        in_a_row(weight, results.pca.direction[term])
    after("Critère J :", results.fisher.criterion, results.pca.criterion)
    if len(results.fisher.direction) > 1:
        for weight in results.fisher.standardised.values():
            in_a_row(weight)


@pytest.mark.parametrize("language", SCRIPTS)
@pytest.mark.parametrize("name", LABS)
def test_the_starter_filled_in_from_the_solution_prints_every_stated_number(name, language):
    table, options = LABS[name]
    starter = script(language, table, **options, edition="statement")
    solution = script(language, table, **options, edition="lab")
    assert "reportgen" not in solution
    write(Path("statement", SCRIPTS[language]), filled_in(starter, solution))
    results = reportgen.analyse(table, **options, edition="lab").results
    assert_prints_the_solution(run(language, "statement"), results, language)
    assert "lb" not in results.holdout.coefficients


@pytest.mark.parametrize("language", SCRIPTS)
def test_the_one_script_serves_a_variant_of_the_quiz(language, cli):
    script(language, edition="lab")
    assert cli("quiz", "--variants", 1).status == 0
    (variant,) = read_quiz()[1]
    Path("lab/donnees.csv").write_bytes(variant.files["donnees.csv"])
    results = reportgen.analyse(seed=variant.seed, sample=0.8).results
    assert_prints_the_solution(run(language, "lab"), results, language)


def test_a_clean_table_gets_the_code_that_one_teaches():
    in_r, in_python = (script(language, edition="lab") for language in SCRIPTS)
    assert 'donnees <- read.csv("donnees.csv")\n' in in_r
    assert "formule <- Survived ~ Fare + Fam\n" in in_r
    assert '  predict(modele, newdata = lignes, type = "response")\n' in in_r
    assert 'donnees = pd.read_csv("donnees.csv")\n' in in_python
    assert 'formule = "Survived ~ Fare + Fam"\n' in in_python
    assert "contrasts" not in in_r


def test_a_rare_level_touches_only_its_own_column_and_the_terminal_says_how_to_avoid_it(cli):
    with_rare("zona", TRAIN).to_csv("t.csv", index=False)
    outcome = cli("build", "t.csv", "--target", "y", "--edition", "lab", "--seeds", 2, "--format", "r", "--out", ".")
    assert "'ward' has the rare level(s) 'zona'" in outcome.err
    code = Path("tp.R").read_text(encoding="utf-8")
    assert "formule <- y ~ wt.loss + class + ward + sex\n" in code
    assert re.findall(r"contrasts\((.*?)\)", code) == ["donnees$ward"]
    write("tp.R", code + 'for (f in c(. ~ . - sex, . ~ . - ward)) cat(" df", update(modele, f)$df.residual)')
    assert run("r").endswith(" df 234 df 236")  # 240 rows, less seven coefficients, plus those that were taken out


# Each slip is made in the solution's script, and must stop it at the check whose hint has these words.
SLIPS = {
    "r": [
        ("proportion <- mean(", "proportion <- 100 * mean(", "La proportion"),
        ("family = binomial, ", "", "pas une régression logistique"),
        ("glm(formule,", "glm(Survived ~ Fare,", "la formule"),
        ("y_pred <- classer(modele, test)", "y_pred <- classer(essai, test)", "essai"),
        ("data = app)", "data = donnees)", "des lignes app"),
        ("newdata = lignes, ", "", "chacune des lignes"),
        (', type = "response"', "", "pas des probabilités"),
        ("as.numeric(probabilites(modele, lignes) > seuil)", "probabilites(modele, lignes) > seuil", "des nombres"),
        ("lignes) > seuil", "lignes) >= seuil", "strictement"),
        ("lignes) > seuil", "lignes) > 0.5", "seuil"),
        ("round(part * n))", "part * n)", "41 numéros"),
        ("round(part * n))", "round(part * n), TRUE)", "41 numéros"),
        ("  set.seed(graine)\n  sample(n,", "  sample(n,", "graine"),
        ('== "test", ]', '!= "test", ]', "selon sa partie"),
        ("modele <- ajuster(app)", "modele <- ajuster(donnees)", "apprentissage seulement"),
        ("y_pred <- classer(modele, test)", "y_pred <- probabilites(modele, test)", "y_pred"),
        ("coef(summary(modele))", "coef(summary(ajuster(donnees)))", "coefficients de modele"),
        ("mean(y_pred == y)", "mean(y_pred != y)", "3 prédictions sur 7"),
        ("mean(y_pred[y == 1] == 1)", "mean(y[y_pred == 1] == 1)", "2 positifs sur 3"),
        (" else 0\n", " else NA\n", "précision vaut 0"),
        (', positive = "1"', "", "classe positive"),
        ("(predite, reelle,", "(reelle, predite,", "deux arguments"),
        (', alternative = "greater"', "", "unilatéral"),
        ("classer(modele, test, seuil)", "classer(modele, test)", "donner le seuil"),
        ('direction = "<"', 'direction = ">"', "direction"),
        (', levels = 0:1, direction = "<"', "", "direction"),
        ("sample(rep_len(1:k, n))", "sample(k, n, TRUE)", "8 plis"),
        ("sample(rep_len(1:k, n))", "rep_len(1:k, n)", "graine"),
        ("ajuster(donnees[pli != i, ])", "ajuster(donnees)", "sauf celles du pli"),
        ("test <- donnees[pli == i, ]", "test <- donnees[pli != i, ]", "retrouver le holdout"),
        ("exactitude(test$Survived, classer(modele, test))", "exactitude(y_test, y_pred)", "lignes de son pli"),
        ("== majoritaire, pli", "!= majoritaire, pli", "classe majoritaire"),
        ("colMeans(X1) - colMeans(X2)", "colMeans(X2) - colMeans(X1)", "un écart par terme"),
        (", scale = FALSE", "", "sans les réduire"),
        ("sum(v * d)^2", "sum(v * d)", "J vaut"),
        ("prcomp(X)", "prcomp(X, scale. = TRUE)", "sans réduire X"),
        ("solve(S_W, ecart)", "c(S_W %*% ecart)", "colinéaire"),
        ("fisher * apply", "fisher / apply", "poids brut"),
    ],
    "py": [
        ("proportion = donnees", "proportion = 1 - donnees", "La proportion"),
        (", family=sm.families.Binomial()", "", "pas une régression logistique"),
        ("Binomial()).fit()", "Binomial())", "méthode fit"),
        ("smf.glm(formule,", 'smf.glm("Survived ~ Fare",', "la formule"),
        ("data=app", "data=donnees", "des lignes app"),
        ("modele.predict(lignes)", "modele.predict()", "chacune des lignes"),
        ("modele.predict(lignes)", 'modele.predict(lignes, which="linear")', "pas les probabilités"),
        ("> seuil).astype(int)", "> seuil)", "des entiers"),
        ("lignes) > seuil", "lignes) >= seuil", "strictement"),
        (", replace=False", "", "41 rangs"),
        ("default_rng(graine)\n    return hasard.choice", "default_rng()\n    return hasard.choice", "graine"),
        ("modele = ajuster(app)", "modele = ajuster(donnees)", "apprentissage seulement"),
        ("coefficients = modele.params", "coefficients = np.exp(modele.params)", "coefficients de modele"),
        ("(y_pred[y == 1] == 1)", "(y[y_pred == 1] == 1)", "2 positifs sur 3"),
        (" if y_pred.any() else 0", "", "précision vaut 0"),
        ("crosstab(y_pred, y_test)", "crosstab(y_test, y_pred)", "en lignes"),
        ("matrice[0].sum()", "matrice.loc[0].sum()", "spécificité"),
        (', method="beta"', "", "0,44 à 0,97"),
        ("(p[y == 0] > seuil)", "(p[y == 0] < seuil)", "les points"),
        ("(p[y == 1] > seuil)", "(p[y == 1] <= seuil)", "les points"),
        ("return positifs.mean()", "return negatifs.mean()", "une paire sur quatre"),
        ("% k + 1", "% k", "8 plis"),
        ("ajuster(donnees[pli != i])", "ajuster(donnees[pli == i])", "sauf celles du pli"),
        ("(A - A.mean()).T @ (A - A.mean())", "((A - A.mean()) / A.std()).T @ (A / A.std())", "sans les réduire"),
        ("(A - A.mean()).T @ (A - A.mean())", "A.cov()", "une somme"),
        ("eigenvectors[:, -1]", "eigenvectors[:, 0]", "plus forte variance"),
        ("fisher * X.std()", "fisher * X.var()", "poids brut"),
    ],
}
# Each of these runs every script of the folder in one process, and prints the error that stops it.
RUN_ALL = {
    "r": "for (f in Sys.glob('slip*')) tryCatch({ capture.output(source(f, local = new.env(), encoding = 'UTF-8')); "
    "cat('passed\\n') }, error = function(e) cat(conditionMessage(e), '\\n'))",
    "py": "import contextlib, glob, io, runpy\nfor f in sorted(glob.glob('slip*')):\n"
    "  try:\n    with contextlib.redirect_stdout(io.StringIO()): runpy.run_path(f)\n    print('passed')\n"
    "  except AssertionError as error: print(error)",
}


@pytest.mark.parametrize("language", SCRIPTS)
def test_each_usual_slip_is_stopped_where_it_is_made(language):
    solution = script(language, edition="lab", seeds=0)
    for number, (right, wrong, _) in enumerate(SLIPS[language]):
        assert solution.count(right) == 1, right
        write(f"lab/slip{number:02}", solution.replace(right, wrong))
    command = [program("Rscript"), "-e"] if language == "r" else [sys.executable, "-c"]
    hints = output_of([*command, RUN_ALL[language]], "lab", MPLBACKEND="agg", LC_ALL="C.UTF-8").splitlines()
    assert [
        (wrong, hint) for (_, wrong, words), hint in zip(SLIPS[language], hints, strict=True) if words not in hint
    ] == []


@pytest.mark.parametrize(("language", "cell"), [("r", "# Question {} ----\n"), ("py", "# %% Question {}\n")])
def test_a_starter_has_a_cell_for_each_question_with_its_text(language, cell):
    starter = script(language, edition="statement")
    assert all(cell.format(number) in starter for number in range(1, 14))
    assert cell.format(1) + "# Chargez les données. Combien" in starter
    assert max(map(len, starter.splitlines())) <= 79


def test_the_scripts_are_the_pages_listings():
    reportgen.analyse().save(".", ["html", "r", "py"])
    page = Path("index.html").read_text(encoding="utf-8")
    listings = re.findall(r'(?s)data-language="(\w+)".*?<code>(.*?)</code>', page)
    assert len(listings) == 2 * 15
    for language, code in listings:
        source = Path("tp.R" if language == "R" else "tp.py").read_text(encoding="utf-8")
        assert html.unescape(re.sub("<[^>]*>", "", code)) in source


@pytest.mark.parametrize("section", LAB_SECTIONS)
def test_a_section_stands_alone(section):
    report = reportgen.analyse(sections=[section], seeds=2, folds=2)
    report.save(".", ["html", "r", "py"])
    headings = [tag for tag, _ in Page.at(".").tags if tag == "h2"]
    assert len(headings) == 1
    assert not re.search(r"\b([Ll][ae] +[.,)]|\(\))", Page.at(".").prose)
    assert ("AUC :" in run("py")) == (section == "roc")


def test_the_code_of_a_section_that_is_left_out_is_supplied():
    options = {"sections": ["introduction", "roc", "fisher"]}
    starter = script("r", edition="statement", **options)
    assert "glm(formule, family = binomial, data = app)" in starter
    assert "roc(y, p" not in starter
    assert "Question 4" not in starter
    assert script("r", edition="lab", **options).count("read.csv") == 1
    assert "AUC : 0.702" in run("r", "lab")
    text = plain(Page(reportgen.analyse(**options).html()).text)
    assert "juger tous les seuils" in text
    assert "validation croisée ;" not in text
    assert "règle majoritaire" not in text


def test_the_notices_of_a_section_that_is_left_out_are_kept():
    table = in_two_units().assign(dose=lambda t: t["dose"].mask(t.index < 3))
    text = plain(Page(reportgen.analyse(table, **QUICK, edition="lab", sections=["roc"]).html()).text)
    assert "3 lignes incomplètes" in text
    assert "Terme redondant" in text


def test_an_own_listing_in_one_language_reaches_that_script():
    section = '<h2>Suite</h2>{% call question() %}Et l\'AIC ?{% endcall %}{{ listing("aic", needs="holdout") }}'
    write("own/sections/suite.html", section)
    write("own/listings/aic.py.jinja", 'print("AIC :", modele.aic)\n')
    report = reportgen.analyse(templates="own", sections=["preparation"])
    report.save(".", ["html", "r", "py"])
    assert float(run("py").partition("AIC :")[2]) == pytest.approx(report.results.holdout.aic)
    assert "modele.aic" in Page.at(".").text
    assert "modele.aic" not in Path("tp.R").read_text(encoding="utf-8")
    assert "modifié" not in Page.at(".").text


def test_a_binary_predictor_is_described_by_its_count_and_share():
    table = patients().assign(smoker=[0, 0, 0, 1] * 75)
    text = plain(Page(reportgen.analyse(table, **QUICK, edition="lab", sections=["preparation"]).html()).text)
    assert "smoker|binaire (0 ou 1) ; vaut 1 pour 75 observations (25,0 %)|" in text


def test_a_listing_that_exists_in_no_language_is_an_error():
    write("own/sections/suite.html", '{{ listing("absent") }}')
    with pytest.raises(reportgen.ReportgenError, match=r"suite\.html, line 1.*listings/absent\.R\.jinja"):
        reportgen.analyse(templates="own", seeds=0).html()


def test_an_overridden_listing_gets_a_notice(cli):
    write("own/listings/roc.R.jinja", 'cat("autre")\n')
    outcome = cli("build", "--templates", "own", "--format", "html,r", "--sections", "roc")
    assert "listings/roc.R.jinja replaces a shipped listing" in outcome.out + outcome.err
    text = plain(Page.at("output").text)
    assert text.count("Les nombres de ce document ne proviennent pas de ce code") == 1
    assert "Code R modifié" in text
    assert 'cat("autre")' in Path("output/tp.R").read_text(encoding="utf-8")


def test_the_report_says_when_the_listings_may_differ():
    table = patients().assign(y=lambda t: t["age"] > 60)
    assert "Limite du code" in reportgen.analyse(table, target="y", edition="lab", seeds=0).html()


@pytest.mark.parametrize(
    ("code", "gap"),
    [
        ("x <- f(1,\n       2)\n", "x <- ...  # hint\n"),
        ("J <- function(v) v\n", "J <- function(v) ...  # hint\n"),
        ("    return x\n", "    return ...  # hint\n"),
        ("    a = 1\n    b = 2\n", "    ...  # hint\n"),
        ("  glm(f, family = binomial)\n", "  ...  # hint\n"),
    ],
)
def test_a_gap_keeps_only_the_start_of_a_lone_statement(code, gap):
    assert answer({"solution": False}, code, "hint") == gap


def test_names_become_distinct_identifiers_and_valid_ones_are_kept():
    names = ["Âge (ans)", "Age_ans", "class", "2020", "é", "名", "Sepal.Length", "pli ", "Fare"]
    found = make_identifiers(names, taken=["pli"])
    assert [found[name] for name in names] == [
        *("Age_ans_", "Age_ans", "class", "x2020", "e", "x", "Sepal.Length", "pli_", "Fare")
    ]


@pytest.mark.parametrize(
    ("levels", "as_text"),
    [("F M", False), ("oui non", False), ("1 2 aucun", False), ("06 6", True), ("T F", True), ("EU NA", True)],
)
def test_only_levels_that_a_reader_would_convert_are_read_as_text(levels, as_text):
    assert needs_reading_as_text(levels.split()) == as_text
