import json
import re
from pathlib import Path

import openpyxl
import pytest
from support import Page, pdf_text, write

from reportgen.teaching.roster import Student, read_roster

LIST = "Inscrits\nL3;2027\n\nNuméro;Nom;Courriel\n00123;Lefèvre;a@example.org\n00456;=Dupont/../NA;b@example.org\n"
ID = ("--id", "numéro,Nom", "--seeds", 0)


def key(folder="handouts"):
    header, *rows = openpyxl.load_workbook(f"{folder}/teacher/key.xlsx").active.rows
    return [{name.value: cell for name, cell in zip(header, row, strict=True)} for row in rows]


def test_each_student_gets_a_statement_and_the_teacher_the_matching_answers(cli, pango):
    Path("list.csv").write_bytes(LIST.encode("cp1252"))
    assert cli("handouts", "list.csv", *ID).status == 0
    first, second = key()
    assert list(first)[:7] == ["Numéro", "Nom", "seed", "tn", "fp", "fn", "tp"]
    assert (first["Numéro"].value, second["Nom"].value, second["Nom"].data_type) == ("00123", "=Dupont/../NA", "s")
    for row, other in ((first, second), (second, first)):
        own = Path("handouts/students", row["folder"].value)
        assert sorted(path.name for path in own.iterdir()) == ["donnees.csv", "rapport.pdf"]
        text = pdf_text(own / "rapport.pdf")
        assert all(str(row[name].value) in text and str(other[name].value) not in text for name in ("Nom", "seed"))
        assert "example.org" not in text
        assert "Résultat final" not in text

        cli("build", "--seed", row["seed"].value, "--seeds", 0, "--format", "json,r")
        built = json.loads(Path("output/results.json").read_bytes())
        assert {name: row[name].value for name in ("tn", "fp", "fn", "tp")} == built["holdout"]["confusion"]
        assert row["cv_accuracy"].value == pytest.approx(built["cross_validation"]["accuracy"])
        assert row["fisher:Fare"].value == pytest.approx(built["fisher"]["direction"]["Fare"])
        assert (own / "donnees.csv").read_bytes() == Path("output/donnees.csv").read_bytes()
        assert cli("check", f"handouts/teacher/{own.name}/rapport.pdf", "output/results.json").status == 0


def test_a_latecomer_changes_nobody_else_and_a_new_seed_needs_force(cli):
    def handouts(text, *options):
        outcome = cli("handouts", write("list.csv", text), *ID, "--format", "html", *options)
        return outcome, {row["Numéro"].value: row["seed"].value for row in key()}

    _, before = handouts("Numéro,Nom\n00123,Lefèvre\n")
    _, after = handouts("Nom\tNuméro\nNouveau\t7\n LEFE\u0300VRE \t00123\n")
    assert after["00123"] == before["00123"] != after["7"]
    (folder,) = Path("handouts/students").glob("7-nouveau-*")
    assert "Nouveau" in Page.at(folder).text
    assert "every student's identity" in handouts("Numéro,Nom\n123,Lefèvre\n")[0].err
    for change in (("--seed", 5), ("--id", "Numéro"), ("--threshold", 0.3), ("--features", "Fare")):
        refused, seeds = handouts("Numéro,Nom\n00123,Lefèvre\n", *change)
        assert (refused.status, "--force" in refused.err, seeds) == (2, True, after)
    assert handouts("Numéro,Nom\n00123,Lefèvre\n", "--seed", 5, "--force")[1]["00123"] != before["00123"]
    assert not folder.exists()


def test_the_recipe_of_a_seed_never_changes():
    # printf %s '[1234, "00123", "lef\u00e8vre"]' | sha256sum
    assert Student(("00123", "Lefèvre")).seed(1234) == 0x5AFBF67DD64DB440 % (2**31 - 1) + 1


def test_folders_are_safe_and_distinct():
    names = ["Léa", "Lea", "Le a", "Le/a", "..", "CON", "nul.txt", "a:b*?", "李", "x" * 300, "x" * 301, "???"]
    folders = [Student((name,)).folder for name in names]
    assert len({folder.casefold() for folder in folders}) == len(names)
    assert all(re.fullmatch(r"(\w[\w-]{0,47}-)?[0-9a-f]{8}", folder) for folder in folders)


def test_every_cell_is_text():
    assert read_roster(write("l.csv", "Nom\nNA\n1.50\nnull\n"), ["nom"]) == (
        ["Nom"],
        [Student(("NA",)), Student(("1.50",)), Student(("null",))],
    )


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (LIST, (), "'Numéro', 'Nom', 'Courriel'. Name them with --id"),
        (LIST + "\n00123;LEFÈVRE ;c@example.org\n", ID, "lines 5 and 8"),
        (LIST + "Total : 2 étudiants;;\n", ID, "is not a student"),
        (LIST + ";;c@example.org\n", ID, "line 7: the --id columns are empty"),
    ],
)
def test_a_doubtful_list_is_refused(cli, text, options, message):
    outcome = cli("handouts", write("list.csv", text), *options)
    assert (outcome.status, message in outcome.err, Path("handouts").exists()) == (2, True, False), outcome.err
