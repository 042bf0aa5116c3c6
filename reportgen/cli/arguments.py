"""The commands' arguments. An option that is not given is None, so that a project file can supply it."""

from argparse import ArgumentParser
from pathlib import Path

from reportgen import __version__


def add_analysis(command: ArgumentParser) -> None:
    add = command.add_argument_group("table").add_argument
    add("--target", metavar="COL", help="the column to predict, which has two values")
    add("--positive", metavar="VALUE", help="the positive class (known for 0/1, oui/non, yes/no, true/false)")
    add("--features", metavar="A,B", help="the predictors (default: every usable column)")
    add("--scores", metavar="A,B", help="evaluate these columns of scores instead of fitting a model")
    add("--sheet", metavar="NAME", help="a workbook's sheet (default: the first that holds the target)")
    add("--decimal", metavar="MARK", help="the decimal mark, . or , where a file leaves it in doubt")
    add("--missing", metavar="A,B", help="more cells that mean unknown, beside NA, N/A, #N/A and NaN")
    add("--not-missing", metavar="A,B", help="those of these markers that are levels in a text column, such as NA")
    add("--categorical", metavar="A,B", help="columns whose values are levels, exactly as written")

    add = command.add_argument_group("analysis").add_argument
    add("--seed", type=int, metavar="N", help="as in R's set.seed (default: 1234)")
    add("--split", type=float, metavar="F", help="the share of rows that train the model (default: 0.8)")
    add("--threshold", type=float, metavar="F", help="a score above it is predicted positive (default: 0.5)")
    add("--folds", type=int, metavar="K", help="the folds of the cross-validation (default: 10)")
    add("--sampling", metavar="HOW", help="simple (default), or stratified as in caret")
    add("--group", metavar="COL", help="keep the rows that share this column's value on one side")
    add("--seeds", type=int, metavar="N", help="compare holdout and cross-validation over N seeds (lab: 20)")


def add_report(command: ArgumentParser, formats: str, editions: bool = True) -> None:
    add = command.add_argument_group("report").add_argument
    if editions:
        add("--edition", metavar="NAME", help="lab, statement or evaluation (default for your own table)")
    add("--format", metavar="A,B", help=f"among html, pdf, json, r and py (default: {formats})")
    add("--listings", metavar="LANG", help="the language of the PDF's code: r (default) or python")
    add("--templates", metavar="DIR", help="a folder whose templates replace or add to the shipped ones")
    add("--title", metavar="TEXT", help="the report's title")
    add("--logo", metavar="FILE", help="a PNG, JPEG or SVG picture, shown above the title")
    add("--accent", metavar="COLOUR", help="the colour of headings and links, such as '#1f5f8b'")


def parser() -> ArgumentParser:
    top = ArgumentParser(prog="reportgen", description="French reports on a binary classifier, with R's numbers.")
    top.add_argument("--version", action="version", version=f"reportgen {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    source = "a CSV, TSV, XLSX or Parquet table, or a project file (default: ./reportgen.toml, else the built-in lab)"
    force = "also replace files that reportgen did not write, or that changed since"

    build = command("build", "Write the page, the PDF and results.json.")
    build.add_argument("source", nargs="?", type=Path, metavar="TABLE", help=source)
    build.add_argument("--out", metavar="DIR", help="where to write (default: output)")
    build.add_argument("--force", action="store_true", help=force)
    build.add_argument("--watch", action="store_true", help="build again whenever an input changes")
    add_analysis(build)
    add_report(build, "html,pdf,json")

    init = command("init", "Start a reportgen.toml in this folder.")
    init.add_argument("table", type=Path, metavar="TABLE", help="a CSV, TSV, XLSX or Parquet table")
    add_analysis(init)
    add_report(init, "html,pdf,json")

    check = command("check", "Compare a report's numbers with today's. Exit 0 if all agree, 1 if not, 2 on error.")
    check.add_argument("reference", type=Path, metavar="REFERENCE", help="a results.json, index.html or rapport.pdf")
    check.add_argument("source", nargs="?", type=Path, metavar="SOURCE", help=f"a second report, or {source}")
    check.add_argument("--update", action="store_true", help="rewrite a JSON reference with today's numbers")
    check.add_argument("--all", action="store_true", dest="every", help="list every difference")

    handouts = command("handouts", "Write a statement and a solution for each student, and the teacher's key.")
    handouts.add_argument("students", type=Path, metavar="STUDENTS", help="the class list")
    handouts.add_argument("source", nargs="?", type=Path, metavar="SOURCE", help=source)
    handouts.add_argument("--id", dest="id_columns", metavar="COLS", help="the columns that identify a student")
    handouts.add_argument("--students-sheet", metavar="NAME", help="the class list's sheet, in a workbook")
    handouts.add_argument("--out", default="handouts", metavar="DIR", help="where to write (default: handouts)")
    handouts.add_argument("--force", action="store_true", help=f"change seeds or answers that DIR holds, and {force}")
    add_analysis(handouts)
    add_report(handouts, "pdf", editions=False)

    templates = command("templates", "Copy a shipped template out to edit it, or list them.")
    templates.add_argument("name", nargs="?", metavar="NAME", help="such as introduction or custom.css")
    templates.add_argument(
        "--templates",
        "--out",
        dest="folder",
        type=Path,
        metavar="DIR",
        help="where to copy it (default: templates)",
    )
    return top
