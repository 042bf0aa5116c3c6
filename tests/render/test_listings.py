"""Scripts that run, and print the numbers that the solution states."""

import html
import re
import sys
from pathlib import Path

import pytest
from moodle import read_quiz
from support import Page, awkward_patients, output_of, patients, plain, rscript, write

import reportgen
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
    after("Moyenne des probabilités :", data.prevalence)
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
    assert "termes_utiles" not in in_r + in_python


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
    assert len(listings) == 2 * 13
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
    assert "courbe <- ..." in starter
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
        *("Age_ans_", "Age_ans", "class_", "x2020", "e", "x", "Sepal_Length", "pli_", "Fare")
    ]


@pytest.mark.parametrize(
    ("levels", "as_text"),
    [("F M", False), ("oui non", False), ("1 2 aucun", False), ("06 6", True), ("T F", True), ("EU NA", True)],
)
def test_only_levels_that_a_reader_would_convert_are_read_as_text(levels, as_text):
    assert needs_reading_as_text(levels.split()) == as_text
