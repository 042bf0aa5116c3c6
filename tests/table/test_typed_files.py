"""Workbooks, files of statistics packages, Parquet and DataFrames."""

import datetime
import re
import sys
import zipfile
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlsxwriter
import xlwt
from odf import opendocument, table, text
from reading import as_read, levels_of, saved, stop, told, values_of
from support import patients, refusal, results_of

from reportgen import limits
from reportgen.config.settings import Settings
from reportgen.errors import TableError
from reportgen.table.columns.dates import DATE
from reportgen.table.formats import survey
from reportgen.table.formats.labelled import SAS, apply_format
from reportgen.table.formats.source import open_file, open_frame
from reportgen.table.load import load
from reportgen.teaching.roster import read_roster


def write_xls(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Feuil1")
    for row, cells in enumerate([list(frame), *frame.itertuples(index=False)]):
        for column, cell in enumerate(cells):
            if not pd.isna(cell):
                sheet.write(row, column, cell)
    book.save(path)


WRITERS = {
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "ods": lambda frame, path: frame.to_excel(path, index=False),
    "xls": write_xls,
    "sav": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
    "parquet": lambda frame, path: frame.to_parquet(path),
}


def written(frame, suffix):
    WRITERS[suffix](frame, f"t.{suffix}")
    return Path(f"t.{suffix}")


def opened(path, *wanted):
    return open_file(Path(path), wanted or ["y"])[0]


def cells_of(grid):
    return {name: grid.cells(index).to_pylist() for index, name in enumerate(grid.names) if name}


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("seed", range(4))
def test_a_small_random_table_reads_back(suffix, seed):
    random = np.random.default_rng(seed)
    size = random.integers(12, 30)
    frame = pd.DataFrame(
        {
            "y": np.arange(size) % 2,
            "dose": random.normal(0, 10 ** random.uniform(0, 5), size).round(2),
            "site": np.where(np.arange(size) % 3, "Centre", "Île; l’été"),
        }
    ).iloc[:, random.permutation(3)]
    frame.loc[random.integers(size), "dose"] = np.nan
    dataset, _ = load(Settings(table=written(frame, suffix), target="Y", features=("dose", "site"), complete_rows=True))
    complete = frame.dropna()
    assert (dataset.terms, dataset.dropped.rows) == (["dose", "site=Île; l’été"], 1)
    assert dataset.truth.tolist() == complete["y"].astype(bool).tolist()
    assert dataset.x.tolist() == np.column_stack([complete["dose"], complete["site"] != "Centre"]).tolist()


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_class_list_reads_in_each_format(suffix):
    frame = pd.DataFrame({"num": [22001234567, 22001234568], "nom": ["Éluard", "Sand"]})
    students = read_roster(written(frame, suffix), ["num", "nom"]).students
    assert [student.name for student in students] == ["22001234567 Éluard", "22001234568 Sand"]


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("limit", ["ROWS", "COLUMNS"])
def test_the_limits_hold_in_each_format(suffix, limit, monkeypatch):
    monkeypatch.setattr(limits, limit, replace(getattr(limits, limit), most=3))
    with pytest.raises(TableError, match=f"limit of 3 {limit.lower()}"):
        opened(written(patients(8), suffix))


def test_a_text_file_named_xls_is_read():
    Path("t.xls").write_text("y\tx\n1\t2\n")
    assert cells_of(opened("t.xls")) == {"y": ["1"], "x": ["2"]}


def ods(*rows):
    """Each row is its attributes, then its cells: a value, or a cell's attributes."""
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Feuille1")
    for attributes, *cells in rows:
        sheet.addElement(row := table.TableRow(**attributes))
        for cell in cells:
            options = dict(cell) if isinstance(cell, dict) else {"text": cell}
            content = options.pop("text", None)
            element = table.CoveredTableCell() if cell is None else table.TableCell(**options)
            if content is not None:
                element.setAttribute("valuetype", "string")
                element.addElement(text.P(text=content))
            row.addElement(element)
    book.spreadsheet.addElement(sheet)
    book.save("t.ods")
    return "t.ods"


def test_a_merged_value_fills_its_range():
    expected = {"site": ["est", "est", "sud"], "y": ["a", "b", "a"]}
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B1:C1", "y")
        sheet.write_column("B3", ["site", None, None, "sud"])
        sheet.write_column("C3", "yaba")
        sheet.merge_range("B4:B5", "est")
    old = xlwt.Workbook()
    sheet = old.add_sheet("Feuil1")
    sheet.write_merge(1, 2, 0, 0, "est")
    for row, column, value in [(0, 0, "site"), (3, 0, "sud"), *((row, 1, y) for row, y in enumerate("yaba"))]:
        sheet.write(row, column, value)
    old.save("t.xls")
    ods([{}, "site", "y"], [{}, {"text": "est", "numberrowsspanned": 2}, "a"], [{}, None, "b"], [{}, "sud", "a"])
    assert [cells_of(opened(path)) for path in ("t.xlsx", "t.xls", "t.ods")] == [expected] * 3


def test_a_header_on_two_merged_rows():
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:A2", "y")
        sheet.merge_range("B1:C1", "Tension")
        sheet.write_row("B2", ["haute", "basse"])
        sheet.write_row("A3", [1, 12, 8])
        sheet.write("A4", 0)
        sheet.merge_range("B4:C4", 9)
    assert cells_of(opened("t.xlsx")) == {"y": [1, 0], "haute": [12, 9], "basse": [8, 9]}


def test_merged_captions_and_notes_are_not_data():
    with pd.ExcelWriter("t.xlsx", engine="xlsxwriter") as book:
        patients(8).to_excel(book, index=False)
        book.sheets["Sheet1"].merge_range("A11:D11", "Source : enquête de 2024", book.book.add_format())
        book.sheets["Sheet1"].merge_range("F1:G3", "À relire", book.book.add_format())
    grid = opened("t.xlsx")
    assert (grid.lines.tolist(), grid.notices[0]["lines"]) == (list(range(2, 10)), [11])


def test_a_text_table_pasted_into_one_column_is_named():
    frame = pd.DataFrame({"age;dose;y": ["41;2;0", "52;3;1"]})
    assert "has no column 'y'. The closest: 'age;dose;y'" in refusal(written(frame, "xlsx"), target="y")


def test_a_password_is_named():
    Path("t.xlsx").write_bytes(b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"))
    with zipfile.ZipFile("t.ods", "w") as archive:
        archive.writestr("META-INF/manifest.xml", "<manifest><file-entry><encryption-data/></file-entry></manifest>")
    assert all("without a password" in refusal(path, target="y") for path in ("t.xlsx", "t.ods"))


def test_ods_errors_and_durations_keep_their_meaning():
    hours = [{"valuetype": "time", "timevalue": f"PT{count}H00M00S"} for count in (36, 6)]
    with zipfile.ZipFile(ods([{}, *"yxt"], [{}, "a", "b", hours[0]], [{}, "a", "#DIV/0!", hours[1]])) as plain:
        parts = {name: plain.read(name) for name in plain.namelist()}
    error = f'office:string-value="" xmlns:c="{survey.CALC[1:-1]}" c:value-type="error"><text:p>#DIV'
    with zipfile.ZipFile("t.ods", "w") as as_libreoffice_writes:
        for name, content in parts.items():
            as_libreoffice_writes.writestr(name, content.replace(b"><text:p>#DIV", f" {error}".encode()))
    with pytest.raises(TableError, match="row 3, column 'x': '#DIV/0!' is a spreadsheet error"):
        opened("t.ods").cells(1)
    assert all(re.match(DATE, cell) for cell in opened("t.ods").cells(2).to_pylist())


def test_hidden_rows_are_read_and_counted(monkeypatch):
    monkeypatch.setattr(survey, "LARGE_XML_BYTES", 0)
    with pd.ExcelWriter("t.xlsx", engine="xlsxwriter") as book:
        patients(4).to_excel(book, index=False)
        for row in (2, 3, 9):
            book.sheets["Sheet1"].set_row(row, options={"hidden": True})
    ods(
        [{}, "y", "x"],
        [{"numberrowsrepeated": 2}, "a", "b"],
        [{"visibility": "filter", "numberrowsrepeated": 2}, "a", "c"],
    )
    for grid in map(opened, ["t.xlsx", "t.ods"]):
        assert (len(grid.lines), grid.notices) == (4, ({"code": "hidden_rows", "rows": 2},))


def test_a_row_of_units_in_a_sheet_is_skipped():
    frame = pd.concat([pd.DataFrame({"age": ["ans"], "dose": ["mg"]}), patients(20)])
    grid = opened(written(frame, "xlsx"))
    assert (grid.lines[0], grid.notices) == (3, ({"code": "lines_skipped", "lines": [2], "unit": "row"},))


def test_a_far_cell_is_refused_at_once(monkeypatch):
    """The whole rectangle would not fit in memory."""
    monkeypatch.setattr(survey, "LARGE_XML_BYTES", 0)
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("C4", [None] * 3, book.add_format({"bold": True}))
        for place, cells in {"C2": "yx", "C3": "ab", "C900000": "cd", "XFD1048576": "!"}.items():
            sheet.write_row(place, cells)
    far = [{"numbercolumnsrepeated": 16_000}, "!"]
    ods([{}, {}], [{}, *"yx"], [{}, *"ab"], [{"numberrowsrepeated": 899_996}, {}], [{}, *"cd"], [{}, *far])
    assert all("Delete stray cells" in refusal(path, target="y") for path in ("t.xlsx", "t.ods"))


def test_a_small_ods_file_cannot_unfold_past_the_limit():
    ods([{}, *"yx"], [{"numberrowsrepeated": 1_000_000}, {"text": "a", "numbercolumnsrepeated": 1_000}])
    assert "limit of 30,000,000 cells" in refusal("t.ods", target="y")


def test_an_ods_formula_needs_its_value():
    ods([{}, *"yx"], [{}, "1", "2"], [{}, "0", {"formula": "of:=1+1"}])
    with pytest.raises(TableError, match="row 3, column 'x': a formula has no stored value"):
        opened("t.ods").cells(1)


def test_a_workbook_may_keep_its_parts_anywhere():
    with zipfile.ZipFile(written(patients(8), "xlsx")) as usual, zipfile.ZipFile("moved.xlsx", "w") as moved:
        for name in usual.namelist():
            moved.writestr(name.removeprefix("xl/"), usual.read(name).replace(b"xl/", b""))
    assert cells_of(opened("moved.xlsx")) == patients(8).to_dict("list")


def test_durations_and_periods_are_times():
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet, hours = book.add_worksheet(), book.add_format({"num_format": "[h]:mm"})
        sheet.write_row("A1", ["y", "attente"])
        sheet.write_column("B2", [1.5, 0.25], hours)
    assert cells_of(opened("t.xlsx"))["attente"] == [datetime.timedelta(hours=36), datetime.timedelta(hours=6)]
    frame = pd.DataFrame({"y": [0, 1], "mois": pd.period_range("2024-01", periods=2, freq="M")})
    for grid in (opened(written(frame, "parquet")), open_frame(frame)[0]):
        assert pa.types.is_temporal(grid.cells(1).type)


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_labelled_values_are_levels_in_the_order_of_their_codes(suffix):
    frame = pd.DataFrame(
        {
            "y": [0, 1, 1, 0, 1, 0],
            "stade": [3, 1, 2, 1, 4, 2],
            "eva": [0, 2, 4, 6, 8, 10],
            "age": [20, 21, 23, 25, 26, 99],
        }
    )
    labels = {
        "y": {0: "Vivant", 1: "Décédé"},
        "stade": {1: "nul", 2: "faible", 3: "fort"},
        "eva": {0: "aucune", 10: "extrême"},
        "age": {99: "Refus"},
    }
    WRITERS[suffix](frame, f"t.{suffix}", variable_value_labels=labels)
    grid = opened(f"t.{suffix}")
    assert cells_of(grid) == {
        "y": ["Vivant", "Décédé", "Décédé", "Vivant", "Décédé", "Vivant"],
        "stade": ["fort", "nul", "faible", "nul", "4", "faible"],
        "eva": [0, 2, 4, 6, 8, 10],
        "age": ["20", "21", "23", "25", "26", "Refus"],
    }
    assert grid.cells(1).chunk(0).dictionary.to_pylist() == ["nul", "faible", "fort", "4"]
    assert grid.codes[0] == {"Vivant": "0", "Décédé": "1"}


def test_declared_missing_values_are_missing():
    frame = pd.DataFrame({"y": [0, 1, 9], "age": [998, 40, 999]})
    pyreadstat.write_sav(frame, "t.sav", missing_ranges={"y": [9], "age": [{"lo": 990, "hi": 999}]})
    assert cells_of(opened("t.sav")) == {"y": [0, 1, None], "age": [None, 40, None]}
    pyreadstat.write_dta(pd.DataFrame({"y": [0.0, "a", 1.0]}), "t.dta", missing_user_values={"y": ["a"]})
    assert cells_of(opened("t.dta")) == {"y": [0, None, 1]}


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_file_cut_short_is_refused(suffix):
    path = written(patients(20), suffix)
    path.write_bytes(path.read_bytes()[:300])
    assert "is not a readable" in refusal(path, target="y")


def test_a_missing_reader_is_named(monkeypatch):
    path = written(patients(8), "sav")
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    assert "pip install pyreadstat" in refusal(path, target="y")


def test_a_dataframe_and_its_parquet_give_the_same_report():
    frame = patients(120)
    frame = frame.assign(
        y=[Decimal(y).quantize(Decimal("1e-18")) for y in frame["y"]],
        dose=pd.Categorical(frame["dose"]),
        ward=pd.Categorical(frame["ward"], ["cardio", "Urgences", "Gériatrie"], ordered=True),
        notes=[["a", "b"]] * 120,
    ).set_index(pd.Index(np.arange(120) % 7 * 1.5, name="séjour"))
    from_frame, from_file = results_of(frame, target="y"), results_of(written(frame, "parquet"), target="y")
    assert from_frame["data"] == from_file["data"]
    assert from_frame["model"] == from_file["model"]
    assert list(from_file["data"]["variables"]) == ["age", "dose", "ward"]
    assert opened("t.parquet").cells(2).chunk(0).dictionary.to_pylist() == ["cardio", "Urgences", "Gériatrie"]
    assert "séjour" in opened("t.parquet", "y", "séjour").names


@pytest.mark.parametrize(
    "column",
    [
        pd.array([[1, 2]] * 60, pd.ArrowDtype(pa.list_(pa.int64()))),
        pd.array([{"a": 1}] * 60, pd.ArrowDtype(pa.struct([("a", pa.int64())]))),
        [np.arange(3)] * 60,
        [b"\xff"] * 60,
    ],
    ids=["lists", "records", "arrays", "bytes"],
)
def test_an_unused_column_of_any_type_does_no_harm(column):
    variables = results_of(patients(60).assign(other=column), target="y")["data"]["variables"]
    assert list(variables) == ["age", "dose", "ward"]


def test_a_portable_spss_file_is_read():
    pyreadstat.write_por(patients(40).drop(columns="ward"), "t.por", variable_format={"dose": "F8.0"})
    assert values_of(as_read("t.por"), "AGE") == pytest.approx(list(patients(40)["age"]))


def test_a_sas_table_takes_its_labels_from_its_catalogue_whatever_the_format_s_width():
    """pyreadstat writes neither file, so ReadStat wrote them once. The formats are SEXE8. and FRADFDE9."""
    with zipfile.ZipFile(Path(__file__).parent / "files" / "sas.zip") as archive:
        archive.extractall()
    assert cells_of(opened("t.sas7bdat")) == {
        "y": [0, 1, 1, 0],
        "sexe": ["Homme", "Femme", "Homme", "Femme"],
        "entree": [datetime.date(2020, month, day) for month, day in [(1, 1), (1, 2), (2, 1), (3, 1)]],
        "dose": [1.5, 2.25, None, 4],
        "service": ["Pédiatrie", "ORL", "ORL", "Pédiatrie"],
    }


@pytest.mark.parametrize(
    ("suffix", "display_format", "is_a_date"),
    [
        ("dta", "%tdDD/NN/CCYY", True),
        ("dta", "%tm", True),
        ("dta", "%ty", False),
        ("dta", "%9.0g", False),
        ("sav", "MOYR8", True),
        ("sav", "DTIME11", True),
        ("sav", "DOLLAR8", False),
        ("xpt", "DDMMYYS10.", True),
        ("xpt", "DATETIME20.", True),
        ("xpt", "BEST12.", False),
    ],
)
def test_a_column_s_format_tells_a_date(suffix, display_format, is_a_date):
    WRITERS[suffix](
        patients().assign(x=2000.0 + np.arange(300) % 9), f"t.{suffix}", variable_format={"x": display_format}
    )
    left_out = told(as_read(f"t.{suffix}"), "columns_left_out")
    assert left_out == [{"reason": "date", "columns": ["x"]}] * is_a_date


def test_an_impossible_date_is_missing():
    frame = pd.DataFrame(
        {"y": [0, 1], "day": [(datetime.date(2020, 1, 1) - datetime.date(1582, 10, 14)).days * 86400, 1e30]}
    )
    pyreadstat.write_sav(frame, "t.sav", variable_format={"day": "EDATE10"})
    assert cells_of(opened("t.sav"))["day"] == [datetime.date(2020, 1, 1), None]


def test_a_transport_file_may_be_in_windows_1252():
    path = written(pd.DataFrame({"y": [0, 1], "x": ["PXdiatrie", "cYur"]}), "xpt")
    path.write_bytes(path.read_bytes().replace(b"PXd", b"P\xe9d").replace(b"cYu", b"c\x9cu"))
    assert cells_of(opened(path))["x"] == ["Pédiatrie", "cœur"]


@pytest.mark.parametrize("form", ["dta", "parquet", "pandas", "arrow", "half"])
def test_single_precision_gives_the_numbers_that_were_typed(form):
    typed = [0.3, 0.1, 99.9, 0.7] * 5
    frame = pd.DataFrame({"y": [0, 1] * 10, "p": np.array(typed, np.float16 if form == "half" else np.float32)})
    if form == "dta":
        frame.to_stata("t.dta", write_index=False)
    elif form == "parquet":
        frame.to_parquet("t.parquet")
    table = {"pandas": frame, "half": frame, "arrow": pa.table(frame)}.get(form, f"t.{form}")
    assert values_of(as_read(table, scores="p", missing="99.9"), "p") == [0.3, 0.1, 0.7] * 5


def test_arrow_s_other_types_of_text_and_bytes():
    frame = patients(60)
    ward = pa.array(frame["ward"].tolist(), pa.string_view())
    table = pa.table(
        {
            "y": pa.array(frame["y"].astype(str).tolist(), pa.string_view()),
            "view": ward,
            "levels": pa.DictionaryArray.from_arrays(
                pa.array(np.arange(60) % 2, pa.uint8()), pa.array("ba", pa.string_view())
            ),
            "runs": pa.RunEndEncodedArray.from_arrays([30, 60], [1.5, 2.5]),
            "bytes": pa.array([b"\xff"] * 60, pa.binary_view()),
            "id": pa.array([bytes([row] * 16) for row in range(60)], pa.binary(16)),
            "lists": pa.array([[1]] * 60, pa.list_view(pa.int8())),
            "nothing": pa.nulls(60),
        }
    )
    dataset = as_read(table)
    assert levels_of(dataset) == {"view": ("Gériatrie", "Urgences", "cardio"), "levels": ("b", "a"), "runs": ()}
    assert told(dataset, "columns_left_out")[0] == {"reason": "unsupported", "columns": ["bytes", "id", "lists"]}
    pq.write_table(table.select(["y", "view", "bytes"]), "t.parquet")
    assert values_of(as_read("t.parquet"), "view") == frame["ward"].tolist()


def test_a_polars_table_is_read_as_its_csv_is():
    frame = patients(60).assign(grade=["low", "high"] * 30)
    table = pl.DataFrame(frame.to_dict("list")).with_columns(
        pl.col("ward").cast(pl.Categorical),
        pl.col("grade").cast(pl.Enum(["low", "high"])),
        pl.col("age").cast(pl.Float32),
    )
    table.write_parquet("t.parquet")
    expected = as_read(saved(frame), columns={"grade": {"reference": "low"}})
    for dataset in (as_read(pl.concat([table[:20], table[20:]], rechunk=False)), as_read("t.parquet")):
        assert dataset.variables == expected.variables
        assert dataset.x.tolist() == expected.x.tolist()
    hashes = [open_frame(each)[1].sha256 for each in (table, table.clone(), table.reverse())]
    assert hashes[0] == hashes[1] != hashes[2]
    assert "must be a path, a pandas or polars DataFrame or an Arrow table, not list" in stop([1, 2])


@pytest.mark.parametrize("lacks_unsigned", [False, True])
def test_an_integer_too_wide_for_arrow_refuses_nothing(lacks_unsigned, monkeypatch):
    if lacks_unsigned:  # as polars 1.30 does
        monkeypatch.delattr(pl, "UInt128")
    frame = pl.DataFrame({"y": [0, 1], "wide": pl.Series([2**100, 7], dtype=pl.Int128)})
    assert cells_of(open_frame(frame)[0]) == {"y": [0, 1], "wide": [str(2**100), "7"]}


@pytest.mark.parametrize("name", ["DTWKDATX", "QTR", "WEEKV", "DOWNAME"])
def test_more_of_sas_formats_are_dates(name):
    assert pa.types.is_temporal(apply_format(pa.chunked_array([[20_000.0]]), name, SAS).type)
