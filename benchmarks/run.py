"""Time reportgen beside its peers, and print Markdown tables."""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tables
from timing import ENVIRONMENT, run_once, side_by_side

HERE = Path(__file__).resolve().parent
REPORTGEN = Path(sys.executable).with_name("reportgen")
API = "import sys, pandas, reportgen; reportgen.analyse(pandas.read_parquet(sys.argv[1]), target='y').results"
CLASS_SIZE = 30


def build(*arguments, format="json"):
    return [REPORTGEN, "build", *arguments, "--format", format, "--out", "{out}"]


def heading(*columns):
    print("\n|", " | ".join(columns), "|\n" + "| --- " * len(columns) + "|")


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


class Bench:
    def __init__(self, folder, runs):
        self.folder, self.runs = folder, runs
        shutil.copytree(HERE / "peers", folder, dirs_exist_ok=True)
        shutil.copy(HERE.parent / "data" / "titanic.csv", folder)
        for header, name in (("quarto.yml", "lab.qmd"), ("rmarkdown.yml", "lab.Rmd")):
            (folder / name).write_bytes((folder / header).read_bytes() + (folder / "body.md").read_bytes())

    def table(self, name, make, *arguments):
        if not (self.folder / name).exists():
            tables.save(make(*arguments), self.folder / name)
        return name

    def mixed(self, rows, suffix=".csv"):
        return self.table(f"{rows}{suffix}", tables.mixed, rows)

    def time(self, *commands, status=0):
        return side_by_side(commands, self.folder, self.runs, status)

    def lab(self):
        heading("The lab", "reportgen", "Peer", "Peer's cost", "Times as fast")
        knit = ["Rscript", "-e", "rmarkdown::render('lab.Rmd', quiet = TRUE)"]
        for work, format, name, peer in (
            ("HTML and PDF", "html,pdf,json", "Quarto with R", ["quarto", "render", "lab.qmd", "--quiet"]),
            ("HTML", "html", "R Markdown", knit),
            ("Numbers only", "json", "R with caret, pROC and MASS", ["Rscript", "lab.R"]),
        ):
            ours, theirs = self.time(build(format=format), peer)
            row(work, ours, name, theirs, f"{theirs.seconds / ours.seconds:.1f}")

    def large(self):
        heading("Large tables", "reportgen", "Compared with", "Its cost", "Outcome")
        million = (self.mixed(1_000_000), "--target", "y")
        commands = build(*million), [sys.executable, "sklearn_model.py", million[0]], build(*million, format="html,pdf")
        ours, theirs, whole = self.time(*commands)
        row("1,000,000 rows, numbers", ours, "scikit-learn", theirs, f"{theirs.seconds / ours.seconds:.1f}× as fast")
        row("The same, whole report", whole, "numbers only", ours, f"{whole.seconds - ours.seconds:.1f} s more")

        scored = self.table("scores.csv", tables.scores, 1_000_000)
        commands = build(scored, "--target", "y", "--scores", "a,b"), [sys.executable, "sklearn_scores.py", scored]
        ours, theirs = self.time(*commands)
        ratio = f"{theirs.seconds / ours.seconds:.1f}× as fast"
        row("1,000,000 rows, two scores", ours, "scikit-learn, two AUCs only", theirs, ratio)

        big, small = self.time(*(build(self.mixed(rows), "--target", "y") for rows in (5_000_000, 500_000)))
        growth = f"{big.seconds / small.seconds:.1f}× the time, {big.megabytes / small.megabytes:.1f}× the memory"
        row("5,000,000 rows", big, "500,000 rows", small, growth)

    def formats(self):
        sizes = (1_000, 100_000, 1_000_000)
        heading("Numbers only, from", *(f"{rows:,} rows" for rows in sizes))
        forms = {"CSV": ".csv", "TSV": ".tsv", "French CSV": ".fr.csv", "Parquet": ".parquet", "XLSX": ".xlsx"}
        for name, suffix in forms.items():
            files = [self.mixed(rows, suffix) for rows in sizes if suffix != ".xlsx" or rows <= 100_000]
            measures = self.time(*(build(file, "--target", "y") for file in files))
            row(name, *measures, *["not run"] * (len(sizes) - len(files)))
        row(
            "A DataFrame, in Python",
            *self.time(*([sys.executable, "-c", API, self.mixed(n, ".parquet")] for n in sizes)),
        )

    def awkward(self):
        heading("Awkward input", "Numbers only", "Whole report")
        for work, arguments in {
            "300 terms, 20,000 rows": [self.table("wide.csv", tables.mixed, 20_000, 297)],
            "100 levels, some separated, 50,000 rows": [self.table("levels.csv", tables.many_levels, 50_000)],
            "Leave-one-out, 1,000 rows": [self.mixed(1_000), "--folds", "1000"],
            "Complete separation, 100,000 rows": [self.table("separated.csv", tables.separated, 100_000)],
        }.items():
            row(work, *self.time(*(build(*arguments, "--target", "y", format=f) for f in ("json", "html,pdf,json"))))

    def commands(self):
        heading("Other commands", "Cost")
        run_once([REPORTGEN, "build", "--out", "stored"], self.folder)
        check = [REPORTGEN, "check", "stored/results.json"]
        work = {
            "`--help`": [REPORTGEN, "--help"],
            "`build --format json`": build(),
            "`check`, recomputing the lab": check,
            "`check`, two stored JSON files": [*check, "stored/results.json"],
            "`check`, a PDF against a JSON file": [*check, "stored/rapport.pdf"],
            "The lab's three files, in Python": [
                sys.executable,
                "-c",
                "import reportgen as r; r.analyse().save('{out}')",
            ],
        }
        for name, measure in zip(work, self.time(*work.values()), strict=True):
            row(name, measure)
        row("A usage error", *self.time(build("--split", "2"), status=2))
        row("`--watch`, from a template edit to the page, at worst", f"{self.watch_delay():.2f} s")

    def watch_delay(self):
        section, page = self.folder / "own" / "sections" / "added.html", self.folder / "watched" / "index.html"
        section.parent.mkdir(parents=True, exist_ok=True)
        command = [REPORTGEN, "build", "--watch", "--templates", "own", "--out", "watched"]
        delays = []
        with subprocess.Popen(command, cwd=self.folder, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as watcher:
            next(line for line in watcher.stdout if line.startswith("Watching"))
            for edit in range(self.runs):  # each but the first comes while the PDF is being made
                start = time.perf_counter()
                section.write_text(f"<p>edit {edit}</p>")
                while f"edit {edit}".encode() not in page.read_bytes():
                    time.sleep(0.005)
                delays.append(time.perf_counter() - start)
                time.sleep(0.3)
            watcher.terminate()
            watcher.communicate()
        return max(delays)

    def handouts(self):
        heading("Handouts", "reportgen", "Quarto, one PDF", f"Quarto, {2 * CLASS_SIZE} PDFs", "Times as fast")
        students = self.table("class.csv", tables.class_list, CLASS_SIZE)
        (ours,) = side_by_side([[REPORTGEN, "handouts", students, "--id", "Numéro", "--out", "{out}"]], self.folder, 1)
        (one,) = side_by_side([["quarto", "render", "lab.qmd", "--to", "typst", "--quiet"]], self.folder, 5)
        estimate = 2 * CLASS_SIZE * one.seconds
        row(f"{CLASS_SIZE} students", ours, one, f"{estimate:.0f} s, estimated", f"{estimate / ours.seconds:.1f}")


def main():
    suites = ["lab", "large", "formats", "awkward", "commands", "handouts"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"among {', '.join(suites)} (default: all)")
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each command (default: 5)")
    parser.add_argument("--folder", type=Path, help="keep the generated tables here, for the next time")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(suites):
        parser.error(f"unknown suite {unknown.pop()}")
    chosen = arguments.suites or suites
    if {"lab", "handouts"} & set(chosen) and not (shutil.which("quarto") and shutil.which("Rscript")):
        parser.error("these suites need quarto and Rscript on PATH: run `make benchmark`")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench((arguments.folder or Path(scratch)).resolve(), arguments.runs)
        for suite in chosen:
            getattr(bench, suite)()


if __name__ == "__main__":
    main()
