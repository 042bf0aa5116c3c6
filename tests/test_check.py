import copy
import json
import shutil
from pathlib import Path

import jsonschema
import pytest
from pypdf import PdfWriter
from support import LAB_TABLE, ROOT, flat, patients, predictions, results_of, write

import reportgen
from reportgen.check.compare import compare
from reportgen.config.rules import Rules

REFERENCE = ROOT / "tests" / "lab-reference.json"


def stored(name="ref.json", change=lambda results: None):
    results = json.loads(REFERENCE.read_bytes())
    change(results)
    return write(name, json.dumps(results))


def test_the_lab_still_gives_its_reference():
    reportgen.assert_unchanged(REFERENCE)


def places(node, path=()):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        if isinstance(value, dict | list):
            yield from places(value, (*path, key))
        elif type(value) in (int, float):
            yield node, key, (*path, key)


def test_a_change_to_any_number_is_caught_and_named():
    reference, count = json.loads(REFERENCE.read_bytes()), 0
    # Part by part, since comparing the whole for each of its numbers would take minutes.
    parts = [
        {name: {key: value}}
        for name, part in reference.items()
        if isinstance(part, dict)
        for key, value in part.items()
    ]
    for part in parts:
        changed = copy.deepcopy(part)
        for holder, key, path in places(changed):
            value = holder[key]
            holder[key] = value + 1 if isinstance(value, int) else value * 1.0001 or 0.0001
            assert [each.path for each in compare(changed, part, Rules()).differences] == [".".join(map(str, path))]
            holder[key], count = value, count + 1
    assert count == sum(type(value) in (int, float) for value in flat(reference).values()) - 1  # format_version


def test_a_page_and_a_pdf_are_references_and_sources(cli, lab):
    for reference, source in (("index.html", "rapport.pdf"), ("rapport.pdf", LAB_TABLE)):
        assert cli("check", lab / reference, lab / source).status == 0
    assert list(Path().iterdir()) == []


def test_an_edited_cell(cli):
    write("t.csv", LAB_TABLE.read_text().replace("71.2833", "17.2833"))
    outcome = cli("check", REFERENCE, "t.csv")
    assert outcome.status == 1
    assert outcome.out.startswith("Likely cause: the data changed")
    assert ["path", "expected", "obtained", "difference"] in map(str.split, outcome.out.splitlines())
    assert "holdout.coefficients.Fare.estimate" in outcome.out


def test_a_changed_setting_or_library_is_named(cli):
    write("reportgen.toml", f'table = "{LAB_TABLE.as_posix()}"\ntarget = "Survived"\nseed = 5')
    outcome = cli("check", stored(change=lambda results: results["versions"].update(numpy="1.0")))
    assert outcome.status == 1
    assert "seed: 1234 → 5" in outcome.out
    assert 'a library changed (numpy: "1.0"' in outcome.out


@pytest.mark.parametrize(
    ("change", "as_reference", "as_source"),
    [
        (lambda r: r["holdout"]["roc"].pop("auc"), "extra", "missing"),
        (lambda r: r["holdout"]["roc"].update(auc=None), "changed", "now undefined"),
        (lambda r: r["holdout"]["roc"].update(auc=float("nan")), "nan", "nan"),
        (lambda r: r["holdout"]["confusion"].update(tp=True), "changed", "changed"),
        (lambda r: r["notices"].append({"code": "separation"}), "missing", "extra"),
    ],
)
def test_a_missing_extra_or_undefined_value_differs(cli, change, as_reference, as_source):
    for files, word in (((stored(change=change), REFERENCE), as_reference), ((REFERENCE, "ref.json"), as_source)):
        outcome = cli("check", *files)
        assert (outcome.status, word in outcome.out) == (1, True)


def test_versions_and_the_hash_never_fail_and_excuse_only_extra_values(cli):
    def older(results):
        results["versions"]["reportgen"], results["source"]["sha256"] = "0.0.1", "0"
        del results["holdout"]["aic"]

    outcome = cli("check", stored(change=older))
    assert (outcome.status, "holdout.aic" in outcome.out) == (0, True)
    assert cli("check", "ref.json", stored("new.json", lambda results: results["holdout"].pop("deviance"))).status == 1


def test_what_cannot_be_compared_exits_2(cli, lab):
    other = PdfWriter()
    other.add_blank_page(9, 9)
    other.write("other.pdf")
    for name in ("results.json", "index.html", "rapport.pdf"):
        content = (lab / name).read_bytes()
        Path(f"cut-{name}").write_bytes(content[: len(content) - 9000])
    files = {
        "other.pdf": "holds no reportgen results",
        write("other.html", "<p>1</p>"): "holds no reportgen results",
        "cut-results.json": "truncated",
        "cut-index.html": "truncated",
        "cut-rapport.pdf": "truncated",
        write("empty.json", '{"format_version": 1, "settings": {"seed": 1}}'): "holds no results",
        write("list.json", "[1]"): "no valid format_version",
        stored("new.json", lambda results: results.update(format_version=99)): "format_version 99, newer",
        stored("own.json", lambda results: results["source"].update(builtin=False)): "Give a table",
        "absent.json": "Cannot read",
    }
    for file, message in files.items():
        outcome = cli("check", file)
        assert (outcome.status, outcome.out, message in outcome.err) == (2, "", True), outcome.err


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (patients().assign(id=range(300), g=lambda t: t.index // 2), ["--group", "g", "--seed", "3", "--missing", ""]),
        (predictions(), ["--scores", "forest,marker"]),
    ],
)
def test_a_table_is_recomputed_with_the_references_settings(cli, table, options):
    table.to_csv("t.csv", index=False)
    cli("build", "t.csv", "--target", "y", "--format", "json", *options)
    assert cli("check", "output/results.json", "t.csv").status == 0
    reportgen.assert_unchanged("output/results.json", table)
    with pytest.raises(AssertionError, match=r"data\.rows_used +300 +299 +-1"):
        reportgen.assert_unchanged("output/results.json", table[1:])


@pytest.mark.parametrize(
    ("rules", "status", "message"),
    [
        ("", 1, "holdout.roc.auc"),
        ('[check.tolerance]\n"holdout.*.auc" = 0.01', 0, "agree"),
        ("[check.tolerance]\nholdout = 0.01\nholdout.roc.auc = 0", 2, "not valid TOML"),
        ('[check.tolerance]\nholdout = 0.01\n"holdout.roc" = 1e-4', 1, "holdout.roc.auc"),
        ("[check.bounds]\nholdout.roc.auc = { min = 0.7 }", 0, "agree"),
        ('[check]\nignore = ["*"]\nbounds = { "holdout.roc.auc" = { min = 0.75 } }', 1, "≥ 0.75"),
        ('[check]\nignore = ["*"]\ntolerance = { "holdout.roc.auc" = 1e-4 }', 1, "holdout.roc.auc"),
        ('[check]\nignore = ["*"]', 2, "ignores every value"),
        ('[check.tolerance]\n"holdout.rock.auc" = 1', 2, "matches nothing. The nearest is 'holdout.roc.auc'"),
        ("[check.tolerence]", 2, "nearest valid key is 'tolerance'"),
        ('[check.bounds]\n"holdout.roc.auc" = 0.7', 2, "min = 0.7"),
    ],
)
def test_tolerances_and_bounds(cli, rules, status, message):
    write("reportgen.toml", rules)
    outcome = cli("check", stored(change=lambda results: results["holdout"]["roc"].update(auc=0.7)), REFERENCE)
    assert (outcome.status, message in outcome.out + outcome.err) == (status, True)


def test_update_rewrites_json_alone_and_shows_what_changed(cli, lab):
    outcome = cli("check", stored(change=lambda results: results["holdout"].update(aic=1.0)), "--update")
    assert (outcome.status, "holdout.aic" in outcome.out) == (0, True)
    assert Path("ref.json").read_bytes() == (lab / "results.json").read_bytes()
    shutil.copy(lab / "index.html", ".")
    assert cli("check", "index.html", "--update").status == 2
    write("reportgen.toml", "[check.bounds]\nholdout.roc.auc = { min = 0.9 }")
    before = stored().read_bytes()
    assert cli("check", "ref.json", REFERENCE, "--update").status == 1
    assert Path("ref.json").read_bytes() == before


def test_results_follow_the_published_schema(lab_results):
    schema = json.loads((ROOT / "docs" / "results.schema.json").read_bytes())
    separated = patients(40).assign(leak=lambda t: t["y"], same=1)
    scored = results_of(predictions(), target="y", scores=["forest", "marker"])
    for results in (lab_results, results_of(separated, target="y"), scored):
        jsonschema.validate(results, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(lab_results | {"data": {"rows_used": "many"}}, schema)
