"""The lab's table, saved as people save it."""

import io
import re
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from support import LAB_TABLE, flat, refusal, results_of, write

from reportgen.config.settings import Settings
from reportgen.table.load import load

OPTIONS = {"target": "Décès", "features": ["Tarif", "Sexe", "Âge", "Fam"], "folds": 3}
TABLE = (
    pd.read_csv(LAB_TABLE)
    .rename(columns={"Survived": "Décès", "Fare": "Tarif", "Sex": "Sexe", "Age": "Âge"})
    .replace({"Sexe": {"male": "homme", "female": "féminin"}})
    .assign(Décès=lambda t: t["Décès"].map({0: "Oui", 1: "Non"}), Tarif=lambda t: (t["Tarif"] * 100).round(2))
)
CSV = TABLE.to_csv(index=False, lineterminator="\n")
FRENCH = TABLE.to_csv(index=False, lineterminator="\n", sep=";", decimal=",")


def numbers(table, **options):
    found = results_of(table, **OPTIONS | options)
    return list(flat([found[part] for part in ("holdout", "cross_validation", "fisher")]).values()), found["data"][
        "rows_dropped"
    ]


CLEAN = numbers(TABLE)


def lines(text, change, first=0):
    return "".join(f"{change(line) if number >= first else line}\n" for number, line in enumerate(text.splitlines()))


def with_line(number, line, text=CSV):
    rows = text.splitlines()
    return "\n".join([*rows[: number - 1], line, *rows[number:]])


def grouped(space):
    return re.sub(r"(\d)(\d{3},)", rf"\1{space}\2", FRENCH)


SAME = {
    "utf-8 with a mark": CSV.encode("utf-8-sig"),
    "windows-1252": FRENCH.encode("cp1252"),
    "utf-16 with tabs": CSV.replace(",", "\t").encode("utf-16"),
    "decomposed accents": CSV.replace("é", "e\u0301"),
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "semicolons with points": CSV.replace(",", ";"),
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "spaces in thousands": grouped(" "),
    "no-break spaces": grouped("\u00a0"),
    "narrow spaces": grouped("\u202f"),
    "points in thousands": grouped("."),
    "title rows": "Décès\nÉtude; 2026, version 2\n\n" + FRENCH,
    "sep line": "sep=;\n" + FRENCH,
    "empty rows": with_line(5, "\n,,,,,,\n  \n" + CSV.splitlines()[4]) + "\n\n,,,,,,\n",
    "empty first column": lines(CSV, lambda line: f",{line}"),
    "trailing separator on data rows": lines(CSV, lambda line: f"{line},", first=1),
    "trailing separator on some rows": lines(CSV, lambda line: line + "," * (len(line) % 2)),
    "trailing separator on the header": with_line(1, CSV.splitlines()[0] + ","),
    "spaces and quotes": lines(CSV, lambda line: ", ".join(f'"{cell}" ' for cell in line.split(","))),
    "names in another case": with_line(1, " DÉCÈS ,Pclass,sexe,ÂGE ,tarif,Embarked,Fam"),
    "an unused name twice": with_line(1, "Décès,x,Sexe,Âge,Tarif,x,Fam"),
    "target in mixed case": CSV.replace("\nOui", "\nOUI ", 9).replace("\nNon", "\nnon", 5),
    "level in mixed case": CSV.replace("homme", "Homme", 3).replace("homme", "homme.", 1),
    "missing markers": CSV.replace(",,", ",NA,", 9).replace(",,", ",N/A,", 9).replace(",,", ",#N/A,", 9),
    "line break in an unused cell": CSV.replace(",S,", ',"S\nud",', 1),
}


def saved(content, name="table.csv"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


@pytest.mark.parametrize("form", SAME)
def test_a_text_file_gives_the_clean_numbers(form):
    assert numbers(saved(SAME[form])) == CLEAN


def test_accents_survive_every_encoding():
    for form in ("windows-1252", "utf-16 with tabs", "decomposed accents"):
        assert results_of(saved(SAME[form]), **OPTIONS)["data"]["variables"]["Sexe"]["levels"] == ["féminin", "homme"]


REFUSED = {
    "too many cells": (with_line(7, "Oui,3,homme,22,7,25,S,1"), "line 7: 8 cells where the header has 7"),
    "too few cells": ("Titre\n\n" + with_line(7, "Oui,3,homme"), "line 9: 3 cells"),
    "a shift that ends on an empty cell": (
        with_line(7, "Oui,3,homme,22,7,25,2,", with_line(3, "Oui,3,homme,22,7.25,S,")),
        "line 7: 8 cells",
    ),
    "an unclosed quote": (with_line(870, 'Oui,3,homme,22,7.25,S,"1'), "line 870: a quote"),
    "a stray word": (with_line(7, "Oui,3,homme,22,gratuit,S,1"), "line 7, column 'Tarif': 'gratuit' is not a number"),
    "infinity": (with_line(7, "Oui,3,homme,22,inf,S,1"), "line 7, column 'Tarif': 'inf' is infinite"),
    "two decimal marks": (with_line(7, "Oui;3;homme;22;7.25;S;1", FRENCH), "line 7, column 'Tarif': '7.25' does not"),
    "thousands or decimals": (with_line(7, "Oui;3;homme;22;1.234;S;1", FRENCH), "'1.234' can be read two ways"),
    "a spreadsheet error": (with_line(7, "Oui,3,#REF!,22,7,S,1"), "line 7, column 'Sexe': '#REF!'"),
    "an unknown name": (CSV.replace("Tarif", "Tarifs"), "no column 'Tarif'. The closest: 'Tarifs'"),
    "a used name twice": (CSV.replace("Pclass", "Fam"), "'Fam' is used twice (columns 2 and 7)"),
    "two names that fit": (CSV.replace("Fam", "fam").replace("Pclass", "FAM"), "used twice"),
    "three classes": (
        with_line(7, "Peut-être,3,homme,22,7,S,1"),
        "'Oui' (534 rows), 'Non' (341 rows), 'Peut-être' (1 row)",
    ),
    "one class": (CSV.replace("\nNon", "\nOui"), "has 1: 'Oui' (876 rows)"),
    "unknown classes": (CSV.replace("\nNon", "\n1").replace("\nOui", "\n2"), "--positive: '1', '2'"),
    "no rows": (CSV.splitlines()[0], "a header but no rows"),
    "nothing": ("", "is empty"),
    "not text": (bytes(range(256)) * 9, "table.csv is not"),
}


@pytest.mark.parametrize("form", REFUSED)
def test_a_doubtful_text_file_names_the_cause(form):
    content, message = REFUSED[form]
    assert message in refusal(saved(content), **OPTIONS)


def test_the_decimal_option_settles_a_doubt():
    path = write("t.csv", 'y,x\n0,"1,234"\n1,"2,500"\n0,12\n')
    with pytest.raises(Exception, match="'1,234' can be read two ways"):
        load(Settings(table=path, target="y"))
    assert load(Settings(table=path, target="y", decimal=","))[0].x.ravel().tolist() == [1.234, 2.5, 12]
    assert load(Settings(table=path, target="y", decimal="."))[0].x.ravel().tolist() == [1234, 2500, 12]


def test_parquet_gives_the_clean_numbers():
    TABLE.astype({"Sexe": "category", "Fam": "Int8"}).set_index("Pclass").to_parquet("t.parquet")
    assert numbers("t.parquet") == CLEAN
    assert "not a readable Parquet" in refusal(saved(CSV, "bad.parquet"), **OPTIONS)


def workbook(**cells):
    book = openpyxl.Workbook()
    book.active.title, book.active["A1"] = "Notes", "Lisez-moi"
    sheet = book.create_sheet("Données")
    for row in [["Titre"], [], [None, *TABLE], *([None, *row] for row in TABLE.replace(np.nan, None).to_numpy())]:
        sheet.append(row)
    for place, value in cells.items():
        sheet[place] = value
    book.save("t.xlsx")
    return "t.xlsx"


def test_a_workbook_gives_the_clean_numbers():
    # F5 is a fare, E9 an unknown age, and C4 is in an unused column.
    path = workbook(F5="7 128,33", H4="1", E9="#N/A", C4="=1+1")
    assert numbers(path) == numbers(path, sheet="données") == CLEAN
    assert "no column 'Décès'" in refusal(path, **OPTIONS, sheet="Notes")
    assert "Its sheets: 'Notes', 'Données'" in refusal(path, **OPTIONS, sheet="Feuil1")


def test_a_dictionary_or_a_hidden_sheet_is_not_taken_for_the_table():
    with pd.ExcelWriter("t.xlsx", engine="openpyxl") as book:
        pd.DataFrame({"Variable": list(TABLE), "Sens": "…"}).to_excel(book, sheet_name="Lexique", index=False)
        TABLE[:100].to_excel(book, sheet_name="Ancien", index=False)
        TABLE.to_excel(book, sheet_name="Données", index=False)
        book.sheets["Ancien"].sheet_state = "hidden"
    assert results_of("t.xlsx", target="Décès")["source"]["sheet"] == "Données"
    assert results_of("t.xlsx", target="Décès", sheet="Ancien")["data"]["rows_used"] < 100
    assert results_of(saved("Cible;Décès\n" + FRENCH), target="Décès")["data"]["rows_used"] > 600


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"F6": "=1+1"}, "row 6, column 'Tarif': a formula has no stored value"),
        ({"F6": "#DIV/0!"}, "row 6, column 'Tarif': '#DIV/0!'"),
        ({"F6": "1,234"}, "'1,234' can be read two ways"),
    ],
)
def test_a_doubtful_workbook_names_the_cause(cells, message):
    assert message in refusal(workbook(**cells), **OPTIONS)


@pytest.mark.parametrize("stored", [True, False])
def test_a_formula_counts_only_with_its_calculated_value(stored):
    with xlsxwriter.Workbook("f.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["y", "x"])
        for row in range(1, 5):
            sheet.write(row, 0, row % 2)
            sheet.write_formula(row, 1, f"={row}*2", None, row * 2 if stored else 0)
    if stored:
        assert load(Settings(table=Path("f.xlsx"), target="y"))[0].x.ravel().tolist() == [2, 4, 6, 8]
    else:
        assert "never calculated" in refusal("f.xlsx", target="y")


def test_a_file_that_is_not_a_workbook():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("other", "")
    for content in (CSV, buffer.getvalue()):
        assert "not a readable XLSX" in refusal(saved(content, "t.xlsx"), **OPTIONS)
    assert "Cannot read 'absent.csv'" in refusal("absent.csv", **OPTIONS)


@pytest.mark.parametrize("seed", range(80))
def test_a_small_table_in_a_random_form_reads_back(seed):
    random = np.random.default_rng(seed)

    def either(*choices):
        return choices[random.integers(len(choices))]

    size = random.integers(6, 15)
    truth, level = np.arange(size) % 2 == 1, np.arange(size) % 3 == 0
    values = random.normal(0, 10 ** random.uniform(0, 5), size).round(2)
    separator, mark, space = either(",", ";", "\t"), either(".", ","), either("", " ", "\u00a0")
    words, quoting = either(("Non", "Oui"), ("0", "1"), ("FAUX", "vrai")), either(True, False)
    rows = [["Décès", "Durée, en h", "Région"]]
    for flag, value, high in zip(truth.tolist(), values, level, strict=True):
        rows.append(
            [words[flag], f"{value:_.2f}".replace("_", space).replace(".", mark), "Île; l’été" if high else "Centre"]
        )
    order, before, after = random.permutation(3), either("", separator), either("", separator)
    cells = [[f'"{row[i]}"' if quoting or separator in row[i] else row[i] for i in order] for row in rows]
    text = [*either([], ["Relevé"], [f"sep={separator}", ""]), *(before + separator.join(row) + after for row in cells)]
    encoding = either("utf-8", "utf-8-sig", "cp1252", "utf-16")
    path = saved((either("\n", "\r\n").join(text) + either("", "\n", "\n\n")).encode(encoding))

    dataset, _ = load(Settings(table=Path(path), target="décès", features=("Durée, en h", "Région")))
    assert dataset.terms == ["Durée, en h", "Région=Île; l’été"]
    assert dataset.truth.tolist() == truth.tolist()
    assert dataset.x.tolist() == np.column_stack([values, level]).tolist()
