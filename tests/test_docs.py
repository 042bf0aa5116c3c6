"""The manual's examples run, and its tables are true."""

import json
import re
import runpy
import shlex

import pytest
import yaml
from support import ROOT, Page, flat, patients, plain, predictions, program, write

import reportgen
from reportgen import limits
from reportgen.config.settings import ColumnSettings, Settings, declared_options

PAGES = {path.name: path for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
LANGUAGES = "text(?= file=)|sh|console|python|r|yaml|toml|html|markdown|jinja"
BLOCK = re.compile(rf"^```({LANGUAGES})(?: file=(\S+))?\n(.*?)^```", re.M | re.S)


def page(name):
    return PAGES[name].read_text(encoding="utf-8")


def assert_session_is_true(session, cli):
    """In a ```console block, each "$ reportgen" line must print the lines below it, where … stands for any text."""
    for part in re.split(r"^\$ ", session, flags=re.M)[1:]:
        command, _, quoted = part.partition("\n")
        outcome = cli(*shlex.split(command, comments=True)[1:])
        pattern = ".*".join(re.escape(plain(piece)) for piece in quoted.split("…"))
        assert re.fullmatch(pattern, plain(outcome.out + outcome.err)), f"{command} prints:\n{outcome.out}{outcome.err}"


@pytest.mark.parametrize("name", PAGES)
def test_terminal_output_is_quoted_only_where_it_is_checked(name):
    printed = r"^(Note \[|Note: |reportgen: error|Likely cause|Wrote |All [\d,]+ values|[\d,]+ rows; )"
    for block in re.findall(r"^```text\n(.*?)^```", page(name), re.M | re.S):
        assert not re.search(printed, block, re.M), "use a ```console block, which starts with `$ reportgen …`"


# Quotations that hold a user's own words, which no shipped template can contain.
NOT_THE_REPORTS_WORDS = {"Fare", "F ou autre", "5 $ ou 6 $", "Q9. AUC"}


@pytest.mark.parametrize("name", [name for name in PAGES if "«" in page(name)])
def test_the_french_that_the_manual_quotes_is_the_products(name):
    def words(text):
        return plain(text).replace("’", "'").casefold()

    sources = [path for folder in ("templates", "tests/approved") for path in (ROOT / folder).rglob("*.*")]
    said = words(" ".join(path.read_text("utf-8") for path in sources if path.suffix in (".html", ".toml", ".txt")))
    prose = re.sub(r"(?s)```.*?```", "", page(name))
    quotes = {plain(quote) for quote in re.findall(r"«([^«»]*)»", prose)} - NOT_THE_REPORTS_WORDS
    # Numbers and … stand for what a template computes, so the words between them are looked for.
    unsaid = [quote for quote in quotes if any(words(part) not in said for part in re.split(r"…|\d[\d,]*", quote))]
    assert unsaid == []


@pytest.mark.parametrize("name", [name for name in PAGES if BLOCK.search(page(name))])
def test_the_examples_run(name, cli, pango):
    table = patients(600).rename(columns={"age": "Âge", "dose": "Dose", "ward": "Service", "y": "Décès"})
    table.assign(Décès=table["Décès"].map({0: "Non", 1: "Oui"}), Dossier=table.index // 2).to_excel(
        "patients.xlsx", index=False
    )
    predictions().to_csv("predictions.csv", index=False)
    write("etudiants.csv", "Numéro;Nom\n0012;Lefèvre\n")
    for language, file, text in BLOCK.findall(page(name)):
        if language == "r":
            program("Rscript")  # The page's commands will run this file.
        if file:
            write(file, text)
        elif language == "console":
            assert_session_is_true(text, cli)
        elif language == "python":
            defined = runpy.run_path(write("example.py", text))
            for test in (value for key, value in defined.items() if key.startswith("test_")):
                test()
        else:
            lines = flat(yaml.safe_load(text)).values() if language == "yaml" else text.splitlines()
            commands = [shlex.split(line, comments=True) for line in map(str, lines) if line.startswith("reportgen ")]
            assert commands, f"nothing runs in:\n{text}"
            for _, *arguments in commands:
                outcome = cli(*arguments)
                assert outcome.status == 0, (arguments, outcome)


def test_the_documented_filters_give_what_is_shown():
    rows = re.findall(r"^\| `(.* \\\| .*)` \| (.*) \|$", page("templates.md"), re.M)
    assert len(rows) > 10
    write("own/sections/zz.html", "".join("<p>{{ " + use.replace("\\|", "|") + " }}</p>" for use, _ in rows))
    text = plain(Page(reportgen.analyse(edition="statement", templates="own").html()).text)
    assert "|".join(shown for _, shown in rows) in text


def test_the_manuals_options_are_the_declared_ones():
    declared = set()
    for settings in (Settings, ColumnSettings):
        for key, option in declared_options(settings).items():
            default = getattr(settings, key, None)
            shown = ",".join(default) if isinstance(default, tuple) else str(default or "")
            declared.add((key, shown, option.meaning[0].upper() + option.meaning[1:]))
    assert set(re.findall(r"^\| `(\w+)` \|(?: `(.*?)`)? \| (.*) \|$", page("options.md"), re.M)) == declared


def test_every_limit_is_documented():
    stated = [f"{limit.most:,} {limit.unit}" for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
    assert [each for each in stated if each not in page("limits.md")] == []


def test_the_published_schema_is_current():
    made = runpy.run_path(ROOT / "docs" / "make_schema.py")["schema"]()
    assert made == json.loads((ROOT / "docs" / "results.schema.json").read_bytes()), "run `make schema`"
    assert [path for path, text in flat(made).items() if path.endswith("description") and not text] == []


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page(name))
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)(?:#([^)]*))?\)", prose):
        path = PAGES[name].parent / target if target else PAGES[name]
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
