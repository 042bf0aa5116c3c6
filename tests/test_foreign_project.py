"""A colleague's project reaches nothing outside its own folder and the current one, unless it is trusted."""

from pathlib import Path

import pytest
from PIL import Image
from support import patients, write


@pytest.fixture(autouse=True)
def in_the_colleagues_folder(in_empty_folder, monkeypatch):
    """The user's own files lie one folder up."""
    patients(seed=1).to_csv("private.csv", index=False)
    Image.new("RGB", (4, 4)).save("scan.png")
    write("notes/sections/own.md", "## Notes\n\n![Scan.](../scan.png)")
    Path("theirs").mkdir()
    patients().to_csv("theirs/t.csv", index=False)
    monkeypatch.chdir("theirs")
    Path("linked.csv").symlink_to("../private.csv")
    Path("linked.png").symlink_to("../scan.png")
    Path("linked").symlink_to("../notes")


def project(*lines):
    table = [] if lines[0].startswith("table") else ['table = "t.csv"']
    write("reportgen.toml", "\n".join([*table, 'target = "y"', 'format = ["html"]', "seeds = 0", *lines]))


@pytest.mark.parametrize(
    "lines",
    [
        ('table = "../private.csv"', 'edition = "statement"'),
        ('table = "linked.csv"', 'edition = "lab"'),
        ('table = "../private.csv"', "min_people = 1"),
        ('test = "../private.csv"', "min_people = 2"),
        ('logo = "../scan.png"',),
        ('logo = "linked.png"',),
        ('templates = "../notes"',),
        ('templates = "linked"',),
        ('templates = ".."',),
    ],
)
def test_nothing_from_outside_reaches_the_output(lines, cli):
    project(*lines)
    outcome = cli("build")
    assert (outcome.status, "--trust" in outcome.err, Path("output").exists()) == (2, True, False)
    if "templates" not in lines[0]:
        assert cli("build", "--trust").status == 0


@pytest.mark.parametrize("command", [("quiz", "--variants=1"), ("handouts", "class.csv", "--id=Nom")])
def test_nor_does_it_reach_a_quiz_or_handouts(command, cli):
    project('table = "../private.csv"')
    write("class.csv", "Nom\nUn\n")
    assert "--trust" in cli(*command).err


def test_a_marked_templates_folder_may_not_be_a_link_out(cli):
    project('title = "T"')
    write("../notes/.reportgen-templates", "")
    Path("linked").rename("templates")
    assert "--trust" in cli("build").err


@pytest.mark.parametrize("picture", ["../scan.png", "linked.png"])
def test_a_template_embeds_no_picture_from_outside(picture, cli):
    project('templates = "own"')
    write("own/sections/own.md", f"## Notes\n\n![Scan.]({picture})")
    assert "loads nothing from elsewhere" in cli("build").err


def test_an_outside_table_may_be_evaluated_and_is_named(cli):
    project('table = "../private.csv"')
    outcome = cli("build")
    assert (outcome.status, "private.csv, which lies outside" in outcome.out) == (0, True)


def test_a_path_that_is_typed_is_the_users_own(cli):
    project('edition = "statement"')
    assert cli("build", "../private.csv", "--logo", "../scan.png").status == 0
    assert "Gériatrie" in Path("output/donnees.csv").read_text("utf-8")


def test_another_tables_report_is_replaced_outside_only_by_force(cli):
    assert cli("build", "../private.csv", "--target=y", "--format=html", "--out=../mine").status == 0
    mine = Path("../mine/index.html").read_bytes()
    project('out = "../mine"')
    assert ("--force" in cli("build").err, Path("../mine/index.html").read_bytes()) == (True, mine)
    assert cli("build", "--force").status == 0
    patients(seed=2).to_csv("t.csv", index=False)
    assert cli("build").status == 0, "the project's own table may change"
