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
API_LAB = "import reportgen; reportgen.analyse().save('{out}')"
RELEASE = "a688546"  # 0.1.0
SEEDED_LAB = ["--edition", "lab", "--seeds", "20"]
CLASS_SIZE = 30


def build(*arguments, format="json"):
    return [REPORTGEN, "build", *arguments, "--format", format, "--out", "{out}"]


def quarto(document):
    return ["quarto", "render", document, "--quiet"]


def heading(*columns):
    print("\n|", " | ".join(columns), "|\n" + "| --- " * len(columns) + "|")


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


class Bench:
    def __init__(self, folder, runs):
        self.folder, self.runs = folder, runs
        shutil.copytree(HERE / "peers", folder, dirs_exist_ok=True)
        shutil.copy(HERE.parent / "data" / "titanic.csv", folder)
        for header, name in (("quarto.yml", "lab.qmd"), ("rmarkdown.yml", "lab.Rmd"), ("quarto.yml", "evaluation.qmd")):
            body = (folder / name).with_suffix(".md")
            (folder / name).write_bytes((folder / header).read_bytes() + body.read_bytes())

    def release(self):
        """The command of 0.1.0, installed from this repository's history."""
        venv = self.folder / "release"
        if not venv.exists():
            subprocess.run([sys.executable, "-m", "venv", venv], check=True)
            subprocess.run([venv / "bin" / "pip", "install", "-q", f"git+{HERE.parent.as_uri()}@{RELEASE}"], check=True)
        return venv / "bin" / "reportgen"

    def table(self, name, make, *arguments):
        if not (self.folder / name).exists():
            tables.save(make(*arguments), self.folder / name)
        return name

    def mixed(self, rows, suffix=".csv"):
        return self.table(f"{rows}{suffix}", tables.mixed, rows)

    def time(self, *commands, status=0):
        return side_by_side(commands, self.folder, self.runs, status)

    def reports(self):
        heading("Report", "reportgen", "Peer", "Peer's cost", "Times as fast")
        knit = ["Rscript", "-e", "rmarkdown::render('lab.Rmd', quiet = TRUE)"]
        evaluation = build(self.mixed(5_000), "--target", "y", format="html,pdf,json")
        quiz = [REPORTGEN, "quiz", "--variants", "200", "--out", "{out}"]
        for work, command, name, peer in (
            ("Lab, HTML and PDF", build(format="html,pdf,json,r,py"), "Quarto", quarto("lab.qmd")),
            ("Lab, HTML", build(format="html"), "R Markdown", knit),
            ("Lab, numbers only", build(), "R with caret, pROC and MASS", ["Rscript", "lab.R"]),
            ("Evaluation of 5,000 rows", evaluation, "Quarto with rms and pROC", quarto("evaluation.qmd")),
            ("200 quiz variants", quiz, "Quarto, one lab", quarto("lab.qmd")),
        ):
            ours, theirs = self.time(command, peer)
            row(work, ours, name, theirs, f"{theirs.seconds / ours.seconds:.1f}")

    def api(self):
        heading("Page, PDF and JSON", "Command", "Python API", "Multiple of the command's time")
        table = self.mixed(5_000)
        evaluation = f"import reportgen; reportgen.analyse('{table}', target='y').save('{{out}}')"
        for work, arguments, code in (("Lab", [], API_LAB), ("Evaluation", [table, "--target", "y"], evaluation)):
            command, api = self.time([REPORTGEN, "build", *arguments, "--out", "{out}"], [sys.executable, "-c", code])
            row(work, command, api, f"{api.seconds / command.seconds:.2f}")

    def large(self):
        heading("Large tables", "reportgen", "Compared with", "Its cost", "Outcome")
        million = (self.mixed(1_000_000), "--target", "y")
        commands = build(*million), [sys.executable, "sklearn_model.py", million[0]], build(*million, format="html,pdf")
        ours, theirs, whole = self.time(*commands)
        row("1,000,000 rows, numbers", ours, "scikit-learn", theirs, f"{theirs.seconds / ours.seconds:.1f}× as fast")
        row("The same, whole report", whole, "numbers only", ours, f"{whole.seconds - ours.seconds:.1f} s more")

        ours, before = self.time(*([program, *build(*million)[1:]] for program in (REPORTGEN, self.release())))
        row(
            "1,000,000 rows, numbers",
            ours,
            "0.1.0, with no validation",
            before,
            f"{ours.seconds / before.seconds:.2f}× the time",
        )

        scored = self.table("scores.csv", tables.scores, 1_000_000)
        commands = build(scored, "--target", "y", "--scores", "a,b"), [sys.executable, "sklearn_scores.py", scored]
        ours, theirs = self.time(*commands)
        ratio = f"{theirs.seconds / ours.seconds:.1f}× as fast"
        row("1,000,000 rows, two scores", ours, "scikit-learn, two AUCs only", theirs, ratio)

        big, small = self.time(*(build(self.mixed(rows), "--target", "y") for rows in (5_000_000, 500_000)))
        growth = f"{big.seconds / small.seconds:.1f}× the time, {big.megabytes / small.megabytes:.1f}× the memory"
        row("5,000,000 rows", big, "500,000 rows", small, growth)

    def formats(self):
        sizes = (1_000, 20_000, 1_000_000)
        heading("Numbers only, from", *(f"{rows:,} rows" for rows in sizes))
        forms = {"CSV": ".csv", "French CSV": ".fr.csv", "R's write.table": ".txt", "Parquet": ".parquet"}
        forms |= {"SPSS": ".sav", "Stata": ".dta", "SAS transport": ".xpt"}
        workbooks = {"XLSX": ".xlsx", "XLS": ".xls", "ODS": ".ods"}
        for name, suffix in (forms | workbooks).items():
            files = [self.mixed(rows, suffix) for rows in (sizes[:2] if name in workbooks else sizes)]
            measures = self.time(*(build(file, "--target", "y") for file in files))
            row(name, *measures, *["not run"] * (len(sizes) - len(files)))
        frames = ([sys.executable, "-c", API, self.mixed(rows, ".parquet")] for rows in sizes)
        row("A DataFrame, in Python", *self.time(*frames))

        heading("Reading alone", "reportgen", "0.1.0")
        pythons = sys.executable, self.release().with_name("python")
        row(
            "A CSV of 1,000,000 rows",
            *self.time(*([python, HERE / "read.py", self.mixed(sizes[-1])] for python in pythons)),
        )

    def awkward(self):
        heading("Large or awkward input", "Numbers only", "Whole report")
        cohort = self.table("cohort.csv", tables.cohort, 200_000)
        pure = self.table("pure.csv", tables.with_pure_level, 200_000)
        twelve = self.table("twelve.csv", tables.scores, 100_000, 12), "--scores", ",".join("abcdefghijkl")
        for work, arguments in {
            "300 terms, 20,000 rows": [self.table("wide.csv", tables.mixed, 20_000, 297)],
            "100 levels, some separated, 50,000 rows": [self.table("levels.csv", tables.many_levels, 50_000)],
            "Leave-one-out, 1,000 rows": [self.mixed(1_000), "--folds", "1000"],
            "Complete separation, 100,000 rows": [self.table("separated.csv", tables.separated, 100_000)],
            "50,000 patients of four rows, by 20 centres": [cohort, "--by", "centre"],
            "The same, with a given test set": [cohort, "--by", "centre", "--test-where", "year=2026"],
            "12 scores, 100,000 rows": twelve,
            "A lab of 200,000 rows with 20 seeds": [self.table("plain.csv", tables.mixed, 200_000, 2, 4), *SEEDED_LAB],
            "The same, with an all-positive level of four rows": [pure, *SEEDED_LAB],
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
        }
        for name, measure in zip(work, self.time(*work.values()), strict=True):
            row(name, measure)
        row("A usage error", *self.time(build("--split", "2"), status=2))
        too_wide = self.table("too-wide.csv", tables.too_wide, 53_000)
        row("Refusing a 290 MB file of 600 columns", *self.time(build(too_wide, "--target", "y"), status=2))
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

    def teaching(self):
        heading("For a class", "reportgen", "Compared with", "Its cost", "Outcome")
        students = self.table("class.csv", tables.class_list, CLASS_SIZE)
        handouts = ["handouts", students, "--id", "Numéro", "--out", "{out}"]
        ours, before = side_by_side([[REPORTGEN, *handouts], [self.release(), *handouts]], self.folder, 1)
        row(f"Handouts for {CLASS_SIZE}", ours, "0.1.0", before, f"{before.seconds / ours.seconds:.1f}× as fast")
        quizzes = [[REPORTGEN, "quiz", "--variants", count, "--out", "{out}"] for count in (1_000, 100)]
        many, few = side_by_side(quizzes, self.folder, 1)
        row("1,000 quiz variants", many, "100 variants", few, f"{many.seconds / few.seconds:.1f}× the time")

    def tricks(self):
        heading("Trick", "The lab, through", "With", "Without", "Time saved")
        for way, (program, *arguments), tricks in (
            ("the command", build(format="html,pdf,json,r,py"), ("SecondProcess", "exit_at_once", "relax_collector")),
            ("the API", [sys.executable, "-c", API_LAB], ("pdf_maker",)),
        ):
            plain_ways = ([sys.executable, HERE / "without.py", trick, *arguments] for trick in tricks)
            usual, *slower = (each.seconds for each in self.time([program, *arguments], *plain_ways))
            for trick, without in zip(tricks, slower, strict=True):
                row(f"`{trick}`", way, f"{usual:.2f} s", f"{without:.2f} s", f"{100 * (1 - usual / without):.0f} %")


def main():
    suites = ["reports", "api", "large", "formats", "awkward", "commands", "teaching", "tricks"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"among {', '.join(suites)} (default: all)")
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each command (default: 5)")
    parser.add_argument("--folder", type=Path, help="keep the generated tables here, for the next time")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(suites):
        parser.error(f"unknown suite {unknown.pop()}")
    chosen = arguments.suites or suites
    if "reports" in chosen and not (shutil.which("quarto") and shutil.which("Rscript")):
        parser.error("the reports suite needs quarto and Rscript on PATH: run `make benchmark`")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench((arguments.folder or Path(scratch)).resolve(), arguments.runs)
        for suite in chosen:
            getattr(bench, suite)()


if __name__ == "__main__":
    main()
