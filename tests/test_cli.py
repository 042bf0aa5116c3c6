import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import COMMAND, ROOT, Page, output_of, patients, write


def settings(folder="output"):
    return json.loads(Path(folder, "results.json").read_bytes())["settings"]


@pytest.fixture
def table():
    patients().to_csv("t.csv", index=False)
    return "t.csv"


def test_the_summary_gives_the_main_figures_and_the_files(cli):
    outcome = cli("build", "--format", "json,html")
    assert (outcome.status, outcome.err) == (0, "")
    for words in ("tn 103, fp 7, fn 51, tp 14", "AUC 0.702", "(10 folds): 0.669", f"Wrote {Path('output/index.html')}"):
        assert words in outcome.out
    assert "Version PDF" not in Page.at("output").text


def test_a_notice_is_on_the_terminal_in_the_report_and_in_the_results(cli):
    patients().assign(twin=lambda t: t["age"]).to_csv("t.csv", index=False)
    assert "[aliased]" in cli("build", "t.csv", "--target", "y", "--format", "json,html", "--no-penalty").err
    assert "Terme redondant" in Page.at("output").text
    assert "aliased" in Path("output/results.json").read_text(encoding="utf-8")


def test_the_answers_never_take_the_place_of_a_statement_in_its_own_folder(cli):
    statement, solution = (
        ["build", "--format", "html", "--seeds", "0", "--edition", x] for x in ("statement", "solution")
    )
    assert [cli(*words).status for words in (statement, solution)] == [0, 0]
    assert [cli(*statement, "--out", "enonce").status for _ in range(2)] == [0, 0]
    page = Path("enonce/index.html").read_bytes()
    outcome = cli(*solution, "--out", "enonce")
    assert (outcome.status, "enonce holds a statement" in outcome.err) == (2, True)
    assert Path("enonce/index.html").read_bytes() == page
    assert cli(*solution, "--out", "enonce", "--force").status == 0
    assert Path("enonce/index.html").read_bytes() == Path("output/index.html").read_bytes()


def test_a_new_build_says_what_it_replaces_and_removes(cli):
    cli("build", "--format", "json,py")
    outcome = cli("build", "--format", "html", "--edition", "statement")
    assert "Removed from an earlier build" in outcome.out
    assert "0.669" not in outcome.out
    assert sorted(path.name for path in Path("output").glob("[!.]*")) == ["donnees.csv", "index.html"]


def test_exported_figures_and_tables_belong_to_their_build(cli, table):
    command = "build", table, "--target", "y", "--format"
    assert cli(*command, "figures,tables").status == 0
    exported = [Path("output/tableaux.xlsx"), Path("output/figures/figure-1.svg")]
    assert cli(*command, "json").status == 0
    assert all(path.exists() for path in exported)
    assert cli(*command, "json", "--seed", 2).status == 0
    assert [path.name for path in Path("output").glob("[!.]*")] == ["results.json"]


def test_an_unknown_report_left_beside_a_statement_is_pointed_out(cli):
    write("output/results.json", "{}")
    assert "results.json is not from this build" in cli("build", "--format", "html", "--edition", "statement").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("t.csv", "--target"),
        ("t.csv --target y --format r", "--edition lab"),
        ("t.csv --target y --scores age --features dose", "cannot go with"),
        ("--format docx", "--format must be one or more of"),
        ("--threshold 1.5", "from 0 to 1"),
        ("--threshold nan", "must be a number"),
        ("--split 80", "between 0 and 1"),
        ("--features Fair", "The closest: 'Fare'"),
        ("--accent red;}", "a colour such as"),
        ("--templates absent", "does not exist"),
        (". --target y", "Cannot read"),
    ],
)
def test_bad_usage_exits_2_and_writes_nothing(cli, table, arguments, message):
    outcome = cli("build", *arguments.split())
    assert (outcome.status, message in outcome.err, Path("output").exists()) == (2, True, False), outcome.err


def test_init_writes_a_project_that_builds_and_never_overwrites(cli, table):
    assert cli("init", table, "--target", "Y", "--seed", 7, "--templates", ".").status == 0
    written = Path("reportgen.toml").read_text(encoding="utf-8")
    assert cli("init", table, "--target", "dose").status == 2
    assert Path("reportgen.toml").read_text(encoding="utf-8") == written
    write("reportgen.toml", written.partition("\n")[2].replace("\n# ", "\n"))  # every suggestion is valid too
    for _ in range(2):
        assert cli("build", "--folds", 4, "--format", "json").status == 0
    assert (settings()["seed"], settings()["folds"], settings()["target"]) == (7, 4, "y")


def test_a_project_file_labels_the_report_and_anchors_its_paths(cli, table):
    project = 'table = "../t.csv"\ntarget = "y"\nformat = ["html"]\ntitle = "Étude"\ndate = 2027-01-15\n'
    Path("p").mkdir()
    Path("p/a.toml").write_bytes((project + '[labels]\nAGE = "Âge"\n[classes]\n1 = "Décès"').encode("cp1252"))
    assert cli("build", "p/a.toml").status == 0
    assert all(words in Page.at("p/output").text for words in ("Étude", "15 janvier 2027", "Âge", "Décès"))


def test_the_folders_project_serves_another_table_only_without_its_own_target(cli, table):
    write("reportgen.toml", 'table = "old.csv"\ntarget = "y"\nseed = 9\nformat = "json"')
    cli("build", table)
    assert settings()["seed"] == 9
    cli("build", table, "--target", "y", "--format", "json")
    assert settings()["seed"] == 1234


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("treshold = 0.3", "Unknown key 'treshold'. The nearest valid key is 'threshold'"),
        ('seed = "7"', "reportgen.toml: seed must be a whole number"),
        ("folds = true", "folds must be a whole number"),
        ("features = [1]", "features must be a list"),
        ("split = 0,7", "line 3"),
        ('[labels]\nages = "Âge"', "The nearest valid key is 'age'"),
        ("[classes]\nseed = 3", "classes must be a table"),
    ],
)
def test_a_mistake_in_a_project_file_is_named(cli, table, line, message):
    write("reportgen.toml", f'table = "t.csv"\ntarget = "y"\n{line}')
    outcome = cli("build", "--format", "json")
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err


def test_a_threshold_typed_under_an_unused_column_is_pointed_out(cli, table):
    write("reportgen.toml", 'table = "t.csv"\ntarget = "y"\nfeatures = ["age"]\n[columns.dose]\nthreshold = 0.3')
    assert "the threshold under [columns.dose] is not used" in cli("build", "--format", "json").err
    outcome = cli("build", "--format", "json", "--scores", "dose")
    assert (outcome.status, "is not used" in outcome.err) == (0, False)


def test_help_and_usage_errors_load_no_heavy_library():
    code = "import sys, reportgen.cli as c; c.main(['build', '--split', '2']); print(*sys.modules)"
    assert not {"numpy", "pandas", "jinja2"} & set(output_of([sys.executable, "-c", code]).split())


def test_a_project_may_not_take_its_templates_from_a_folder_above_it(cli):
    patients().to_csv("t.csv", index=False)
    write("sent/reportgen.toml", 'table = "../t.csv"\ntarget = "y"\ntemplates = ".."\nformat = "json"')
    outcome = cli("build", "sent/reportgen.toml")
    assert (outcome.status, "lies outside" in outcome.err) == (2, True)
    assert cli("build", "sent/reportgen.toml", "--templates", ".").status == 0


def test_an_unused_templates_folder_beside_the_project_is_named(cli, table):
    write("p/a.toml", 'table = "../t.csv"\ntarget = "y"\nformat = "json"')
    write("p/templates/sections/mine.md", "## Titre")
    assert "mine.md is not used" in cli("build", "p/a.toml").err
    assert "not used" not in cli("build", "p/a.toml", "--templates", "p/templates").err


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_shows_progress_and_ctrl_c_stops_cleanly():
    ours, theirs = os.openpty()
    command = [*COMMAND, "build", "--folds", "876", "--seeds", "200"]
    process, shown = subprocess.Popen(command, stderr=theirs, start_new_session=True), b""
    os.close(theirs)
    while b"Cross-validating: fold" not in shown:
        shown += os.read(ours, 1000)
    os.killpg(process.pid, signal.SIGINT)
    while b"interrupted" not in shown:
        shown += os.read(ours, 1000)
    assert (process.wait(30), b"Traceback" in shown, Path("output").exists()) == (130, False, False)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_build_on_a_terminal_makes_no_semaphore_for_a_newer_python_to_warn_about():
    ours, theirs = os.openpty()
    code = "import sys, reportgen.cli as c; c.main(['build', '--format', 'json']); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=theirs).stdout.split()
    os.close(ours), os.close(theirs)
    assert (b"tqdm" in modules, b"multiprocessing.synchronize" in modules) == (True, False)


INTERRUPTED_FINALIZER = """
import signal, time, reportgen.process
signal.signal(signal.SIGINT, signal.SIG_IGN)
reportgen.process.stop_as_on_ctrl_c()
class Fonts:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)
try:
    Fonts()
    for _ in range(1000):
        time.sleep(0.01)
except KeyboardInterrupt:
    print("stopped")
"""


def test_a_stop_that_lands_in_a_finalizer_is_not_lost():
    assert output_of([sys.executable, "-c", INTERRUPTED_FINALIZER]) == "stopped\n"


def test_a_list_given_twice_adds_up_and_a_value_may_start_with_a_minus(cli):
    table = patients()
    table.loc[:2, "age"], table.loc[3:6, "dose"] = -9, -99
    table.to_csv("t.csv", index=False)
    options = "--features age --features dose --missing -9,-5 --missing -99 --seed -7 --format json --complete-rows"
    outcome = cli("build", "t.csv", "--target", "y", *options.split())
    assert "293 rows" in outcome.out
    assert [settings()[key] for key in ("features", "missing", "seed")] == [["age", "dose"], ["-9", "-5", "-99"], -7]


def test_a_path_may_start_with_a_tilde_and_a_list_may_span_lines(cli, table):
    options = "--target", "y", "--format", "json", "--out", "~rapport", "--features", "age,\r\ndose"
    assert cli("build", table, *options).status == 0
    assert settings("~rapport")["features"] == ["age", "dose"]


def test_a_page_built_alone_links_to_the_files_that_are_kept_and_to_no_other(cli):
    def links():
        return {attributes.get("href") for _, attributes in Page.at("output").tags} & {"tp.R", "tp.py"}

    cli("build", "--format", "r")
    cli("build", "--format", "html")
    assert links() == {"tp.R"}
    cli("build", "--format", "html", "--seed", 2)
    assert links() == set()


@pytest.mark.parametrize("project", [None, 'table = "t.csv"\ntarget = "y"'])
def test_a_plain_build_uses_a_template_that_was_copied_out(cli, table, project):
    if project:
        write("reportgen.toml", project)
    assert cli("templates", "introduction").out.endswith("then: reportgen build\n")
    write("templates/sections/introduction.html", "<p>Mon introduction</p>")
    assert cli("build", "--format", "html", "--edition", "statement").status == 0
    assert "Mon introduction" in Page.at("output").text


def test_another_tools_templates_are_not_used_and_the_build_says_so(cli):
    write("templates/base.html", "{% block of_another_tool %}")
    outcome = cli("build", "--format", "html", "--edition", "statement")
    assert (outcome.status, "base.html is not used" in outcome.err) == (0, True)


def test_a_listing_that_replaces_a_shipped_one_is_pointed_out(cli):
    write("own/listings/roc.R.jinja", "plot(1)")
    assert "roc.R.jinja replaces a shipped listing" in cli("build", "--format", "json", "--templates", "own").err


def test_control_characters_reach_the_terminal_as_codes(cli):
    name = "y\x1b]0;title\x07\x9b2J\u202e"
    patients().rename(columns={"y": name}).to_csv("t.csv", index=False)
    write("reportgen.toml", 'table = "t.csv"\nformat = "json"\ntarget = ' + json.dumps(name))
    for outcome in (cli("build"), cli("check", f"{name}.json"), cli("build", f"--{name}")):
        assert (outcome.out + outcome.err).replace("\n", "").isprintable()
    assert r"y\x1b]0;title\x07\x9b2J\u202e" in outcome.err


@pytest.mark.parametrize("out", ["a" * 300, "a/" * 3000, "t.csv/below"], ids=["name", "path", "file"])
def test_a_folder_that_cannot_be_made_exits_2(cli, table, out):
    outcome = cli("build", "--format", "r", "--out", out)
    assert (outcome.status, "Cannot write" in outcome.err, [*Path().iterdir()]) == (2, True, [Path(table)])


def run_with(*arguments, **streams):
    return subprocess.run([*COMMAND, *map(str, arguments)], text=True, **{"stderr": subprocess.PIPE} | streams)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_or_closed_stream_exits_2_without_a_traceback():
    reference = ROOT / "tests" / "lab-reference.json"
    with Path("/dev/full").open("w") as full:
        for arguments in (["check", reference, reference], ["templates"], ["--help"]):
            done = run_with(*arguments, stdout=full)
            assert (done.returncode, done.stderr.count("\n"), "standard output" in done.stderr) == (2, 1, True)
        assert run_with("check", "absent.json", stderr=full).returncode == 2
    reader, writer = os.pipe()
    os.close(reader)
    done = run_with("check", reference, reference, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (2, "")


def test_running_out_of_memory_is_said_plainly(cli, monkeypatch):
    def exhaust(*_, **__):
        raise MemoryError

    monkeypatch.setattr("reportgen.build.analyse", exhaust)
    outcome = cli("build", "--format=json")
    assert (outcome.status, outcome.err.startswith("reportgen: error: Out of memory")) == (2, True)


def test_a_character_that_xml_forbids_does_not_stop_the_figures(cli, pango):
    patients().replace("cardio", "car\ufffedio").to_csv("t.csv", index=False)
    assert cli("build", "t.csv", "--target=y", "--format=html,pdf").status == 0
    assert "cardio" in Page.at("output").text
