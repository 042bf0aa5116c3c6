import copy
import json
import re
import shutil
import sys
from pathlib import Path

import jsonschema
import pandas as pd
import pytest
from pypdf import PdfWriter
from support import LAB_TABLE, ROOT, flat, output_of, patients, predictions, released, results_of, write

import reportgen
from reportgen.check.compare import compare
from reportgen.config.rules import Rules, parse_rules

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
    assert re.search(r'a library changed \(.*numpy: "1.0"', outcome.out)


@pytest.mark.parametrize(
    ("change", "as_reference", "as_source"),
    [
        (lambda r: r["holdout"]["roc"].pop("auc"), "(absent)  0.7", "(absent)  changed"),
        (lambda r: r["holdout"]["roc"].update(auc=None), "null      0.7", "null      changed"),
        (lambda r: r["holdout"]["roc"].update(auc=float("nan")), "nan", "nan"),
        (lambda r: r["holdout"]["confusion"].update(tp=True), "changed", "changed"),
        (lambda r: r["notices"].append({"code": "separation"}), '"separation"  (absent)', '(absent)  "separation"'),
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
        Path(f"cut-{name}").write_bytes(content[: max(content.find(b'"cross_validation"'), 9000)])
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
        (patients().assign(patient_id=lambda t: t.index // 2), ["--by", "ward", "--exclude", "dose"]),
        (patients().assign(patient_id=lambda t: t.index // 2), ["--no-group", "--test-where", "dose=1"]),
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


def test_update_says_that_it_leaves_the_page_behind(cli):
    patients().to_csv("t.csv", index=False)
    write("reportgen.toml", 'table = "t.csv"\ntarget = "y"\nformat = "html,json"')
    cli("build")
    assert cli("check", "output/results.json", "--update").err == ""
    patients(seed=1).to_csv("t.csv", index=False)
    assert "still shows the earlier results" in cli("check", "output/results.json", "--update").err
    assert cli("build", "--seed", 2, "--format", "json").status == 0  # the updated file is not taken for an edit


def test_a_references_other_files_are_found_beside_the_table(cli):
    Path("data").mkdir()
    patients().to_csv("data/t.csv", index=False)
    patients(seed=1).to_csv("data/later.csv", index=False)
    project = 'table = "data/t.csv"\ntest = "data/later.csv"\ntarget = "y"\nformat = "json"\n'
    cli("build", write("p.toml", project + '[columns.ward]\nreference = "cardio"\n[columns.age]\nunit = 10'))
    command = "check", "output/results.json", "data/t.csv"
    assert cli(*command).status == 0
    patients(seed=2).to_csv("data/later.csv", index=False)
    assert "the test data changed" in cli(*command).out
    Path("data/later.csv").unlink()
    outcome = cli(*command)
    assert (outcome.status, "later.csv" in outcome.err, "give a project file" in outcome.err) == (2, True, True)


def test_a_reference_validated_on_a_second_frame_asks_for_a_report():
    report = reportgen.analyse(patients(), target="y", test=patients(seed=1))
    reportgen.assert_unchanged(write("ref.json", report.json()), report)
    with pytest.raises(reportgen.ReportgenError, match="validated on a second DataFrame"):
        reportgen.assert_unchanged("ref.json", patients())


def test_declaring_what_would_be_found_is_no_difference(cli):
    patients().to_csv("t.csv", index=False)
    cli("build", "t.csv", "--target", "y", "--format", "json")
    for kind, status in (("quantity", 0), ("levels", 1)):
        write("p.toml", f'table = "t.csv"\ntarget = "y"\n[columns.dose]\nkind = "{kind}"')
        assert cli("check", "output/results.json", "p.toml").status == status


def test_the_code_that_a_reference_names_runs_only_with_trust(cli):
    write("mine.py", "open('ran', 'w').close()")
    reference = stored(change=lambda results: results["settings"].update(code="mine.py"))
    outcome = cli("check", reference)
    assert (outcome.status, "--trust" in outcome.err, Path("ran").exists()) == (2, True, False)
    cli("check", reference, "--trust")
    assert Path("ran").exists()


def differing(before, after, **rules):
    return [each.path for each in compare({"m": before}, {"m": after}, parse_rules(rules)).differences]


@pytest.mark.parametrize(
    ("bounds", "before", "after", "passes"),
    [
        ({"max_fall": 0.02}, 0.8, 0.99, True),
        ({"max_fall": 0.02}, 0.8, 0.78, True),  # 0.8 - 0.78 is a hair over 0.02
        ({"max_fall": 0.02}, 0.8, 0.779, False),
        ({"max_fall": 0}, 0.8, 0.8, True),
        ({"max_fall": 0.02}, 0.8, None, False),
        ({"max_fall": 0.02}, 0.8, float("nan"), False),
        ({"max_fall": 0.02}, None, 0.5, True),
        ({"max_fall": 0.02}, None, None, True),
        ({"max_fall": 0.02, "min": 0.79}, 0.8, 0.785, False),
        ({"max_rise": 0.01}, 0.2, 0.05, True),
        ({"max_rise": 0.01}, 0.2, 0.211, False),
        ({"min": 0.5}, None, None, False),
    ],
)
def test_a_value_may_improve_and_worsen_only_so_far(bounds, before, after, passes):
    assert (differing(before, after, bounds={"m": bounds}) == []) == passes


def test_a_fall_cannot_pass_for_want_of_a_reference_value():
    assert differing({"a": 1}, {"a": 1, "b": 0.5}, bounds={"m.b": {"max_fall": 0.1}}) == ["m.b"]


@pytest.mark.parametrize(
    ("before", "after", "paths"),
    [
        ({"intercept": -4e-15}, {"intercept": -8e-15}, []),
        ({"intercept": 0.0}, {"intercept": 3e-13}, []),
        ({"intercept": 1e-9}, {"intercept": 2e-9}, ["m.intercept"]),
        ({"calibration": {"intercept": 1.1e-6}}, {"calibration": {"intercept": 1.10002e-6}}, []),
        ({"calibration": {"intercept": 1.1e-6}}, {"calibration": {"intercept": 1.11e-6}}, ["m.calibration.intercept"]),
        ({"p_value": 1e-20}, {"p_value": 2e-20}, ["m.p_value"]),
        ({"estimate": 4e-14, "std_error": 1e-14}, {"estimate": 8e-14, "std_error": 1e-14}, ["m.estimate"]),
        ({"estimate": 4e-9, "std_error": 1e6}, {"estimate": 8e-9, "std_error": 1e6}, []),
    ],
)
def test_rounding_noise_is_told_from_a_value_that_is_truly_small(before, after, paths):
    assert differing(before, after) == paths


def test_a_report_passes_under_another_blas_kernel():
    half = patients(60)[["age", "dose", "y"]]
    tables = {
        "mirrored": pd.concat([half, half.assign(dose=-half["dose"])]),  # so its coefficient is zero in theory
        "separated": patients(60).assign(sign=lambda t: t["y"] * (t["dose"] > 1)),
    }
    for name, table in tables.items():
        table.to_csv(f"{name}.csv", index=False)
        write(f"{name}.json", reportgen.analyse(f"{name}.csv", target="y").json())
    code = (
        "import sys, reportgen, threadpoolctl\n"
        "for name in sys.argv[1:]: reportgen.assert_unchanged(f'{name}.json', f'{name}.csv')\n"
        "print(threadpoolctl.threadpool_info())"
    )
    if "Nehalem" not in output_of([sys.executable, "-c", code, *tables], OPENBLAS_CORETYPE="Nehalem"):
        pytest.skip("this BLAS has no Nehalem kernel")


def test_a_notice_that_comes_does_not_shift_the_others():
    old, new = {"code": "rows_dropped", "rows": 3}, {"code": "aliased"}
    found = compare({"notices": [old]}, {"notices": [new, old]}, Rules())
    assert [(each.path, each.obtained) for each in found.differences] == [("notices.1.code", "aliased")]


def test_against_format_1_what_changed_is_listed_and_all_else_is_compared(cli):
    released()
    Path("reportgen.toml").unlink()
    outcome = cli("check", "evaluation.json", "patients.csv")
    assert outcome.status == 0
    assert re.search(r"(?s)added: .*model,.*validation.*retired: fisher, holdout, .*pca", outcome.out)

    assert cli("check", shutil.copy("evaluation.json", "new.json"), "patients.csv", "--update").status == 0
    assert cli("check", "new.json", "evaluation.json").status == 0
    old = json.loads(Path("evaluation.json").read_bytes())
    old["cross_validation"]["accuracy"] += 0.01
    outcome = cli("check", write("old.json", json.dumps(old)), "new.json")
    assert (outcome.status, "1 of" in outcome.out, "cross_validation.accuracy" in outcome.out) == (1, True, True)


@pytest.mark.parametrize(
    ("bounds", "paths"),
    [({"*.auc": {"min": 0.7}}, []), ({"*.auc": {"max_fall": 0}}, []), ({"new.auc": {"min": 0.7}}, ["new.auc"])],
)
def test_an_old_bound_does_not_spread_to_added_values(bounds, paths):
    old = {"format_version": 1, "old": {"auc": 0.8}}
    found = compare(old, old | {"format_version": 2, "new": {"auc": 0.6}}, parse_rules({"bounds": bounds}))
    assert [each.path for each in found.differences] == paths


def test_a_number_that_a_mended_fault_moved_is_a_difference_with_its_cause():
    table = predictions().assign(marker=lambda t: -t["marker"])
    old = results_of(table, target="y", scores=["marker"])
    roc = old["scores"]["marker"]["roc"]
    roc["auc"], old["format_version"], old["notices"] = 1 - roc["auc"], 1, []
    with pytest.raises(AssertionError, match=r"(?s)from an earlier release .* mended faults.*scores\.marker\.roc\.auc"):
        reportgen.assert_unchanged(write("old.json", json.dumps(old)), table)


RETRAINED = """
table = "t.csv"
target = "y"
scores = ["marker"]
format = "json"
[check]
ignore = ["*"]
bounds = { "scores.marker.roc.auc" = { max_fall = 0.02 } }
"""


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("source", ["reportgen.toml", "t.csv", "today/results.json", "DataFrame", "Report"])
def test_a_marker_whose_sign_has_flipped_fails_whatever_the_source(cli, sign, source):
    def assert_unchanged(table):
        table.to_csv("t.csv", index=False)
        report = reportgen.analyse("reportgen.toml")
        report.save("today")
        reportgen.assert_unchanged("ref.json", {"DataFrame": table, "Report": report}.get(source, source))

    table = predictions().assign(marker=lambda t: sign * t["marker"])
    write("reportgen.toml", RETRAINED)
    write("ref.json", reportgen.analyse(table, target="y", scores=["marker"]).json())
    assert_unchanged(table)
    with pytest.raises(AssertionError, match=r"(?s)points the other way.*scores\.marker\.direction"):
        assert_unchanged(table.assign(marker=-table["marker"]))


@pytest.mark.parametrize(
    ("bounds", "before", "after", "passes"),
    [
        ({"equals": True}, False, True, True),
        ({"equals": True}, False, False, False),
        ({"equals": True}, True, 1, False),
        ({"equals": "good"}, "good", None, False),
        ({"one_of": ["good", "unknown"]}, "good", "unknown", True),
        ({"one_of": ["good", "unknown"]}, "good", "poor", False),
        ({"equals": []}, [], ["centre"], False),
        ({"equals": []}, ["centre"], ["centre"], False),
        ({"equals": []}, ["centre"], [], True),
        ({"equals": []}, [], [], True),
    ],
)
def test_a_bound_can_hold_a_verdict(bounds, before, after, passes):
    assert (differing(before, after, bounds={"m": bounds}, ignore=["*"]) == []) == passes


@pytest.mark.parametrize("bounds", [{"equals": 1, "min": 0}, {"one_of": []}, {"one_of": "a"}, {"min": "a"}, {"is": 1}])
def test_a_malformed_bound_is_refused(bounds):
    with pytest.raises(ValueError, match="bounds read"):
        parse_rules({"bounds": {"m": bounds}})


def test_a_pages_results_are_found_whatever_its_markup(cli):
    block = REFERENCE.read_text(encoding="utf-8")
    decoy = '<!-- <script id="reportgen-results">{}</script> -->'
    page = f'{decoy}<SCRIPT title="a>b" ID=reportgen-results>{block}</SCRIPT>'
    assert cli("check", write("page.html", page), REFERENCE).status == 0


def test_results_follow_the_published_schema(lab_results):
    schema = json.loads((ROOT / "docs" / "results.schema.json").read_bytes())
    separated = patients(40).assign(leak=lambda t: t["y"], same=1)
    scored = results_of(predictions(), target="y", scores=["forest", "marker"])
    for results in (lab_results, results_of(separated, target="y"), scored):
        jsonschema.validate(results, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(lab_results | {"data": {"rows_used": "many"}}, schema)
