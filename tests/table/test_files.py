"""The lab's table, saved as people save it."""

import csv
import gzip
import io
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from support import LAB_TABLE, flat, refusal, results_of, write

from reportgen import limits
from reportgen.config.settings import Settings
from reportgen.errors import TableError
from reportgen.table.formats import body
from reportgen.table.formats.source import open_file
from reportgen.table.load import load
from reportgen.text import tidy

OPTIONS = {"target": "Décès", "features": ["Tarif", "Sexe", "Âge", "Fam"], "folds": 3, "edition": "lab", "seeds": 0}
TABLE = (
    pd.read_csv(LAB_TABLE)
    .rename(columns={"Survived": "Décès", "Fare": "Tarif", "Sex": "Sexe", "Age": "Âge"})
    .replace({"Sexe": {"male": "homme", "female": "féminin"}})
    .assign(Décès=lambda t: t["Décès"].map({0: "Oui", 1: "Non"}), Tarif=lambda t: (t["Tarif"] * 100).round(2))
)
CSV = TABLE.to_csv(index=False, lineterminator="\n")
FRENCH = TABLE.to_csv(index=False, lineterminator="\n", sep=";", decimal=",")
SPACED = TABLE.to_csv(index=False, lineterminator="\n", sep=" ", na_rep="NA")
MIDDLE = CSV.index("\n", len(CSV) // 2) + 1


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
    "many comment lines": "% essai \r\n" * 60 + CSV,
    "sep line": "sep=;\n" + FRENCH,
    "empty rows": with_line(5, "\n,,,,,,\n  \n" + CSV.splitlines()[4]) + "\n\n,,,,,,\n",
    "empty first column": lines(CSV, lambda line: f",{line}"),
    "trailing separator on data rows": lines(CSV, lambda line: f"{line},", first=1),
    "trailing separator on some rows": lines(CSV, lambda line: line + "," * (len(line) % 2)),
    "trailing separator on the header": with_line(1, CSV.splitlines()[0] + ","),
    "semicolons that pad each line": lines(CSV, lambda line: line + ";" * 5),
    "commas that pad each line": lines(FRENCH, lambda line: line + "," * (4 - line.count(","))),
    "wordy notes above spaces": "Décès Tarif Sexe Âge et Fam sont décrits dans le lexique\n\n" + SPACED,
    "spaces and quotes": lines(CSV, lambda line: ", ".join(f'"{cell}" ' for cell in line.split(","))),
    "names in another case": with_line(1, " DÉCÈS ,Pclass,sexe,ÂGE ,tarif,Embarked,Fam"),
    "an unused name twice": with_line(1, "Décès,x,Sexe,Âge,Tarif,x,Fam"),
    "target in mixed case": CSV.replace("\nOui", "\nOUI ", 9).replace("\nNon", "\nnon.", 5),
    "level in mixed case": CSV.replace("homme", "Homme", 3).replace("homme", "homme.", 1),
    "missing markers": CSV.replace(",,", ",NA,", 9).replace(",,", ",N/A,", 9).replace(",,", ",#N/A,", 9),
    "excel's macintosh csv": FRENCH.replace("\n", "\r").encode("mac-roman"),
    "doubled carriage returns": CSV.replace("\n", "\r\r\n"),
    "two encodings end to end": CSV[:MIDDLE].encode("cp1252") + CSV[MIDDLE:].encode(),
    "zero-width characters": CSV.replace("homme", "hom\u200bme\ufeff", 99).replace("Tarif", "\u200eTarif\u00ad"),
    "names without accents": with_line(1, "deces,Pclass,Sexe,age,Tarif,Embarked,Fam"),
    "bars": CSV.replace(",", "|"),
    "spaces": SPACED,
    "aligned columns": lines(SPACED, lambda line: "".join(f"{cell:>9}\t" for cell in line.split())),
    "write.table": TABLE.to_csv(sep=" ", na_rep="NA", index_label=False, quoting=csv.QUOTE_NONNUMERIC),
    "write.table's escaped quotes": SPACED.replace(" S ", ' "le \\"Sud\\" bis" '),
    "row names before semicolons": TABLE.to_csv(sep=";", decimal=",", index_label=False),
    "row names before commas": TABLE.to_csv(index_label=False),
    "a cell of ten megabytes": CSV.replace(",Q,", ",X,", 40).replace(",Q,", f',"{"Queens town" * 900_000}",', 1),
    "a long cell in the first row": CSV.replace(",S,", f",{'S' * 200_000},", 1),
    "a header of two megabytes": CSV.replace("Pclass", "P" * 2**21),
    "an address on two lines": CSV.replace(",S,", ',"12, rue A, B\nParis, France",', 3),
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
        "{'Oui': 534, 'Non': 341, 'Peut-être': 1}",
    ),
    "one class": (CSV.replace("\nNon", "\nOui"), "has 1, with these numbers of rows: {'Oui': 876}"),
    "unknown classes": (CSV.replace("\nNon", "\n1").replace("\nOui", "\n2"), "--positive: '1', '2'"),
    "ditto marks": (
        with_line(60, 'Oui,3,homme,22,7,",1', with_line(9, 'Oui,3,homme,22,7,",1')),
        'line 9: a quote (") opens a cell',
    ),
    "ditto marks in a row": (
        with_line(10, 'Oui;3;homme;22;7;S;"', with_line(9, 'Oui;3;homme;22;7;S;"', FRENCH)),
        "line 9: a quote",
    ),
    "a quote closed in another column": (
        with_line(60, 'Oui,3,homme",22,7,S,1', with_line(9, 'Oui,3,homme,22,7,"S,1')),
        "line 9: a quote",
    ),
    "a word after a cell on two lines": (
        with_line(9, "Oui,3,homme,22,gratuit,S,1", CSV.replace(",S,", ',"S\nud",', 1)),
        "line 9, column 'Tarif'",
    ),
    "a note at the end": (CSV + "Source : INSEE", "line 878: 1 cell where the header has 7. If it is a note"),
    "a short row between spaces": (with_line(7, "Oui 3 homme 7 S 1", SPACED), "line 7: 6 cells"),
    "no header": (CSV.partition("\n")[2], "has no header: its first row ('Oui', '3', 'homme', '22.0' and 3 more)"),
    "utf-16 cut short": (CSV.encode("utf-16")[:-1], "damaged or cut short"),
    "no rows": (CSV.splitlines()[0], "a header but no rows"),
    "nothing": ("", "is empty"),
    "not text": (bytes(range(256)) * 9, "table.csv is not"),
}


@pytest.mark.parametrize("form", REFUSED)
def test_a_doubtful_text_file_names_the_cause(form):
    content, message = REFUSED[form]
    assert message in refusal(saved(content), **OPTIONS)


def grid_of(content, *wanted, name="table.csv"):
    return open_file(Path(saved(content, name)), wanted)[0]


def cells_of(grid):
    return {name: grid.cells(index).to_pylist() for index, name in enumerate(grid.names)}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("word", ["DÉCÉDÉ", "18 à 25", "Œil « gauche »"])
def test_a_few_accents_are_enough(word, encoding):
    grid = grid_of(f"{word};y\n{word} ;1\n".encode(encoding), "y")
    assert cells_of(grid) == {word: [f"{word} "], "y": ["1"]}


def test_joiners_stay_only_where_they_mean_something():
    assert tidy("\u200dRé\u200ca\u200d") == "Réa"
    assert tidy("👩\u200d🔧") == "👩\u200d🔧"


def test_a_name_is_found_as_typed_but_an_exact_one_comes_first():
    grid = grid_of(",Côte,Cote,Durée d’arrêt,Œdème\n1,2,3,4,5\n2,3,4,5,6\n", "duree d'arret")
    assert [grid.find(name) for name in ("côte", "COTE", "duree d'arret", "oedeme")] == [1, 2, 3, 4]
    with pytest.raises(TableError, match="used twice"):
        grid.find("coté")


def test_a_value_is_not_taken_for_a_name():
    assert "has no column 'Non'" in refusal(saved(CSV), target="Non", positive="Non")
    once = with_line(50, "Oui,3,enfant,4,7,S,1")
    assert "has no column 'enfant'" in refusal(saved(once), target="enfant")
    assert "has no header" in refusal(saved(TABLE.iloc[:, [1, 4, 6]].to_csv(index=False, header=False)), target="0")
    assert "Its columns: 'Décès', 'Pclass'" in refusal(saved(TABLE.to_csv()), target="Survie")


@pytest.mark.parametrize(
    ("header", "target"), [("malade,âge,dose", "malade"), ("0,1,2", "0"), ("statut,2019,2020", "statut")]
)
def test_a_header_may_look_like_values(header, target):
    words = ("0", "1") if target == "0" else ("malade", "sain")
    grid = grid_of(header + "".join(f"\n{words[row % 2]},{row},{row / 4}" for row in range(20)), target)
    assert (grid.names, len(grid.lines)) == (header.split(","), 20)


def test_a_mistyped_name_is_told_whatever_the_separator():
    thousands = "an effectif y\n" + "".join(f"{1990 + row} 10{row},827 {row % 2}\n" for row in range(9))
    assert "Its columns: 'an', 'effectif', 'y'" in refusal(saved(thousands), target="z")
    assert "no column 'Survie'" in refusal(saved(CSV + "Source : INSEE"), target="Survie")


def test_decimal_commas_are_not_taken_for_row_names():
    text = "id,dose,y\n" + "".join(f"{row},4,{row},{row % 2}\n" for row in range(20))
    assert "line 2: 4 cells where the header has 3" in refusal(saved(text), target="y")


def test_further_header_rows_are_skipped_and_named():
    header, _, rows = CSV.partition("\n")
    text = f"{header}\nIssue,Classe,Genre,Votre âge,Prix,Port,Famille\n,,,ans,£,,\n{rows}"
    assert grid_of(text, "Décès").notices == ({"code": "lines_skipped", "lines": [2, 3], "unit": "line"},)
    assert numbers(saved(text)) == CLEAN
    twice = f"{CSV[:MIDDLE]}\ufeff{header}\n{CSV[MIDDLE:]}"
    assert grid_of(twice, "Décès").notices[0]["lines"] == [CSV[:MIDDLE].count("\n") + 1]
    assert numbers(saved(twice)) == CLEAN


def test_a_second_header_may_hold_the_text_of_tick_boxes():
    rows = "".join(f"{20 + row},{'Oui' if row % 2 else 'Non'},{'Vélo' * (row % 3 == 0)}\n" for row in range(30))
    grid = grid_of("age,y,Transport\nRéponse libre,Réponse,Vélo\n" + rows, "y")
    assert (grid.notices[0]["lines"], len(grid.lines)) == ([2], 30)


def test_the_first_student_is_never_taken_for_a_header():
    others = "".join(f"Nom{letter};12;14\n" for letter in "ABCDEFGH")
    assert cells_of(grid_of(f"Nom;TP1;TP2\nZola;ABS;ABJ\n{others}", "Nom"))["Nom"][0] == "Zola"
    assert grid_of("Nom complet\nÉmile Zola\nGeorge Sand\n", "nom complet").names == ["Nom complet"]


def test_line_breaks_in_cells_do_not_count_as_rows(monkeypatch):
    monkeypatch.setattr(limits, "ROWS", replace(limits.ROWS, most=30))
    row = '1,"a\nb\nc"\n'
    assert grid_of("y,note\n" + row * 30, "y").lines.tolist() == list(range(2, 92, 3))
    with pytest.raises(TableError, match=r"limit of 30 rows \(31\)"):
        grid_of("y,note\n" + row * 31, "y")


@pytest.mark.parametrize("ending", ["", "\n\n", "\n" + "," * 29, "\n  \n"])
def test_a_wide_file_gives_the_same_cells_when_read_lazily(ending, monkeypatch):
    monkeypatch.setattr(body, "LARGE_BYTES", 0)
    table = pd.DataFrame(np.arange(1500 * 30).reshape(-1, 30)).add_prefix("x").astype(str)
    grid = grid_of(table.to_csv(index=False).strip() + ending, "x3", "x7")
    assert cells_of(grid.head()) == table[:1000].to_dict("list")
    grid.preload([9])
    if not ending.strip("\n"):
        assert sorted(grid.cells.loaded) == [0, 3, 7, 9]
    assert cells_of(grid) == table.to_dict("list")
    assert grid.lines.tolist() == list(range(2, 1502))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "t.RData",
            gzip.compress(b"RDX3\n"),
            "an R workspace, which reportgen does not read. In R: write.csv(get(load(",
        ),
        ("t.rds", gzip.compress(b"X\n"), "write.csv(readRDS('t.rds')"),
        ("t.txt", "% essai\n@RELATION essai\n@data\n1,2", "a Weka ARFF file"),
        ("t.csv", gzip.compress(b"y,x"), "a compressed file"),
        ("t.xls", "<html><table><tr><td>y", "a web page"),
        ("t.csv", '[{"y": 1}]', "is JSON"),
        ("t.sav", CSV, "not a readable SPSS file"),
        ("t.xls", b"\xd0\xcf\x11\xe0 cut short", "not a readable XLSX, XLS or ODS"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_another_format_is_named(name, content, message):
    assert message in refusal(saved(content, name), target="y")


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
    book.active.title, book.active["A1"], book.active["A2"] = "Notes", "Lisez-moi", "Version 2"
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
    assert results_of("t.xlsx", target="Décès", sheet="Ancien")["data"]["rows_used"] == 100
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


@pytest.mark.parametrize("seed", range(120))
def test_a_small_table_in_a_random_form_reads_back(seed):
    random = np.random.default_rng(seed)

    def either(*choices):
        return choices[random.integers(len(choices))]

    size = random.integers(15, 30)
    truth, level = np.arange(size) % 2 == 1, np.arange(size) % 3 == 0
    values = random.normal(0, 10 ** random.uniform(0, 5), size).round(2)
    separator, mark, space = either(",", ";", "\t", " ", "|"), either(".", ","), either("", " ", "\u00a0")
    words, quoting = either(("Non", "Oui"), ("0", "1"), ("FAUX", "vrai")), either(True, False)
    rows = [["Décès", "Durée, en h", "Région"]]
    for flag, value, high in zip(truth.tolist(), values, level, strict=True):
        rows.append(
            [words[flag], f"{value:_.2f}".replace("_", space).replace(".", mark), "Île; l’été" if high else "Centre"]
        )
    order, before, after = random.permutation(3), either("", separator), either("", separator)
    cells = [[f'"{row[i]}"' if quoting or separator in row[i] else row[i] for i in order] for row in rows]
    if not before + after and either(True, False):
        cells[1:] = [[f'"{number}"', *row] for number, row in enumerate(cells[1:])]
    text = [*either([], ["Relevé"], [f"sep={separator}", ""]), *(before + separator.join(row) + after for row in cells)]
    encoding = either("utf-8", "utf-8-sig", "cp1252", "utf-16", "mac-roman")
    end = "\r" if encoding == "mac-roman" else either("\n", "\r\n")
    path = saved((end.join(text) + end * either(0, 1, 2)).encode(encoding))

    dataset, _ = load(Settings(table=Path(path), target=either("décès", "DECES"), features=("Durée, en h", "Région")))
    assert dataset.terms == ["Durée, en h", "Région=Île; l’été"]
    assert dataset.truth.tolist() == truth.tolist()
    assert dataset.x.tolist() == np.column_stack([values, level]).tolist()
