"""Time reportgen beside its peers, and print Markdown tables. Each suite takes about two minutes."""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import accuracy
import tables
from timing import ENVIRONMENT, heading, row, run_once, side_by_side

HERE = Path(__file__).resolve().parent
REPORTGEN = Path(sys.executable).with_name("reportgen")
PREVIOUS_COMMIT, PREVIOUS_NAME = "94e3bc6", "0.3.0"
REPORT = "html,pdf,json"
LAB = "html,pdf,json,r,py"
SEEDED_LAB = ["--edition", "lab", "--seeds", "20"]
CLASS_SIZE = 30
RATIO_COLUMNS = ("Work", "reportgen", "Peer", "Peer's cost", "Times as fast")
NEED_QUARTO = {"lab", "evaluation", "quiz"}
SUITES = (
    *("lab", "evaluation", "quiz", "million", "predict", "accuracy", "api", "previous", "features"),
    *("large", "formats", "awkward", "commands", "teaching", "tricks"),
)


def build(*arguments, format="json"):
    return [REPORTGEN, "build", *arguments, "--format", format, "--out", "{out}"]


def python(code):
    return [sys.executable, "-c", f"import reportgen; {code}"]


def quarto(document):
    return ["quarto", "render", document, "--quiet"]


def ratio_row(work, ours, peer, theirs):
    row(work, ours, peer, theirs, f"{theirs.seconds / ours.seconds:.2f}")


class Bench:
    """Each suite is a method. Commands run in `folder`, which holds the peers' files and the generated tables."""

    def __init__(self, folder, runs, support, previous):
        self.folder, self.runs, self.support, self.previous_command = folder, runs, support, previous
        shutil.copytree(HERE / "peers", folder, dirs_exist_ok=True)
        shutil.copy(HERE.parent / "data" / "titanic.csv", folder)
        for header, name in (("quarto.yml", "lab.qmd"), ("rmarkdown.yml", "lab.Rmd"), ("quarto.yml", "evaluation.qmd")):
            body = (folder / name).with_suffix(".md")
            (folder / name).write_bytes((folder / header).read_bytes() + body.read_bytes())

    def in_previous_release(self, command):
        """The same command for the previous release, which is installed from this repository's history if need be."""
        venv = self.folder / "release"
        if not self.previous_command and not venv.exists():
            subprocess.run([sys.executable, "-m", "venv", venv], check=True)
            source = f"git+{HERE.parent.as_uri()}@{PREVIOUS_COMMIT}"
            subprocess.run([venv / "bin" / "pip", "install", "-q", source], check=True)
        return [self.previous_command or venv / "bin" / "reportgen", *command[1:]]

    def table(self, name, make, *arguments):
        """Generate a table unless the folder has it, and return its name."""
        if not (self.folder / name).exists():
            tables.save(make(*arguments), self.folder / name)
        return name

    def mixed(self, rows, suffix=".csv"):
        return self.table(f"{rows}{suffix}", tables.mixed, rows)

    def intensive_care(self, rows=9_105):
        return self.table(f"care-{rows}.csv", tables.intensive_care, rows)

    def cohort(self):
        """The SUPPORT study if it was given, else a table of its shape: its name, and the command that evaluates it."""
        shutil.copyfile(self.support or self.folder / self.intensive_care(), self.folder / "cohort.csv")
        work = f"Evaluation of {self.support.name if self.support else 'a generated table like SUPPORT'}"
        return work, build("cohort.csv", "--target", "hospdead", format=REPORT)

    def time(self, *commands, status=0, runs=None):
        return side_by_side(commands, self.folder, runs or self.runs, status)

    def race(self, work, command, peer, peers_command):
        ours, theirs = self.time(command, peers_command)
        ratio_row(work, ours, peer, theirs)

    def lab(self):
        heading(*RATIO_COLUMNS)
        knit = ["Rscript", "-e", "rmarkdown::render('lab.Rmd', quiet = TRUE)"]
        self.race("Lab, HTML and PDF", build(format=LAB), "Quarto", quarto("lab.qmd"))
        self.race("Lab, HTML", build(format="html"), "R Markdown", knit)
        self.race("Lab, numbers only", build(), "R with caret, pROC and MASS", ["Rscript", "lab.R"])

    def evaluation(self):
        heading(*RATIO_COLUMNS)
        self.race(*self.cohort(), "Quarto with rms and pROC", quarto("evaluation.qmd"))

    def quiz(self):
        heading(*RATIO_COLUMNS)
        command = [REPORTGEN, "quiz", "--variants", "200", "--out", "{out}"]
        self.race("200 quiz variants", command, "Quarto, one lab", quarto("lab.qmd"))

    def million(self):
        """scikit-learn is timed with its defaults, and with whichever of its other settings is fastest in a trial."""
        heading(*RATIO_COLUMNS)
        table = self.mixed(1_000_000)
        peer = [sys.executable, "sklearn_model.py", table]
        trials = [[solver, jobs, "pyarrow"] for solver in ("lbfgs", "newton-cholesky") for jobs in ("1", "2")]
        fastest = min(trials, key=lambda setting: run_once(peer + setting, self.folder).seconds)
        ours, usual, tuned = self.time(build(table, "--target", "y"), [*peer, "lbfgs", "1", "c"], peer + fastest)
        ratio_row("1,000,000 rows, numbers", ours, "scikit-learn on one BLAS thread", usual)
        ratio_row("The same", ours, "scikit-learn with {}, {} fold(s) at once and {}".format(*fastest), tuned)

    def predict(self):
        """Each side reads a million rows, scores them with a stored model, and writes them back with a probability."""
        heading(*RATIO_COLUMNS)
        small, large = self.mixed(5_000), self.mixed(1_000_000)
        run_once([REPORTGEN, "build", small, "--target", "y", "--format", "json", "--out", "model"], self.folder)
        run_once([sys.executable, "sklearn_predict.py", small], self.folder)
        command = [REPORTGEN, "predict", "model/results.json", large, "--out", "{out}/scored.csv"]
        for writer in ("pandas", "pyarrow"):
            peer = [sys.executable, "sklearn_predict.py", large, "{out}/scored.csv", writer]
            self.race("1,000,000 rows, predicted", command, f"A stored pipeline, written by {writer}", peer)

    def accuracy(self):
        accuracy.compare(self.folder)

    def api(self):
        heading("Page, PDF and JSON", "Command", "Python API", "Multiple of the command's time")
        table = self.intensive_care()
        for work, arguments, given in (
            ("Lab", [], ""),
            ("Evaluation", [table, "--target", "hospdead"], f"'{table}', target='hospdead'"),
        ):
            code = f"reportgen.analyse({given}).save('{{out}}', format='{REPORT}')"
            command, api = self.time(build(*arguments, format=REPORT), python(code))
            row(work, command, api, f"{api.seconds / command.seconds:.2f}")

    def previous(self):
        heading(*RATIO_COLUMNS)
        for work, command in (
            ("Lab, HTML and PDF", build(format=LAB)),
            self.cohort(),
            ("Evaluation of 300 rows", build(self.intensive_care(300), "--target", "hospdead", format=REPORT)),
            ("1,000,000 rows, numbers", build(self.mixed(1_000_000), "--target", "y")),
        ):
            self.race(work, command, PREVIOUS_NAME, self.in_previous_release(command))

    def features(self):
        """Through the command and the API, at the usual size and at ten times that."""
        heading("Work", "Rows", "Command", "Python API")
        for rows in (300, 9_105, 91_050):
            table = self.intensive_care(rows)
            for work, flags, options, format in (
                ("The default model, numbers", [], "", "json"),
                ("The same, with --added", ["--added", "alb,bili"], "added='alb,bili'", "json"),
                ("Figures and tables", [], "", "figures,tables"),
            ):
                command = build(table, "--target", "hospdead", *flags, format=format)
                code = f"reportgen.analyse('{table}', target='hospdead', format='{format}', {options}).save('{{out}}')"
                row(work, f"{rows:,}", *self.time(command, python(code), runs=1))
            page = f"page-{rows}/index.html"
            run_once([REPORTGEN, "build", table, "--target", "hospdead", "--out", Path(page).parent], self.folder)
            command = [REPORTGEN, "predict", page, table, "--out", "{out}/scored.csv"]
            measures = self.time(command, python(f"reportgen.predict('{page}', '{table}')"), runs=1)
            row("Predicting from the page", f"{rows:,}", *measures)
        code = "reportgen.analyse(edition='statement', format='ipynb,qmd').save('{out}')"
        command = build("--edition", "statement", format="ipynb,qmd")
        row("The statement's two notebooks", "876", *self.time(command, python(code), runs=1))

    def large(self):
        heading("Large tables", "reportgen", "Compared with", "Its cost", "Outcome")
        million = self.mixed(1_000_000), "--target", "y"
        whole, numbers = self.time(build(*million, format=REPORT), build(*million), runs=1)
        row("1,000,000 rows, whole report", whole, "numbers only", numbers, f"{whole.seconds - numbers.seconds:+.1f} s")

        curved = build(self.intensive_care(1_000_000), "--target", "hospdead")
        row("1,000,000 rows with gaps and curves, numbers", *self.time(curved, runs=1), "", "", "")

        scored = self.table("scores.csv", tables.scores, 1_000_000)
        commands = build(scored, "--target", "y", "--scores", "a,b"), [sys.executable, "sklearn_scores.py", scored]
        ours, theirs = self.time(*commands, runs=1)
        ratio = f"{theirs.seconds / ours.seconds:.1f}× as fast"
        row("1,000,000 rows, two scores", ours, "scikit-learn, two AUCs only", theirs, ratio)

        big, small = self.time(*(build(self.mixed(rows), "--target", "y") for rows in (5_000_000, 500_000)), runs=1)
        growth = f"{big.seconds / small.seconds:.1f}× the time, {big.megabytes / small.megabytes:.1f}× the memory"
        row("5,000,000 rows", big, "500,000 rows", small, growth)

    def formats(self):
        sizes = (20_000, 200_000)
        heading("Numbers only, from", *(f"{rows:,} rows" for rows in sizes))
        forms = {"CSV": ".csv", "French CSV": ".fr.csv", "R's write.table": ".txt", "Parquet": ".parquet"}
        forms |= {"SPSS": ".sav", "Stata": ".dta", "SAS transport": ".xpt"}
        workbooks = {"XLSX": ".xlsx", "XLS": ".xls", "ODS": ".ods"}
        for name, suffix in (forms | workbooks).items():
            files = [self.mixed(rows, suffix) for rows in (sizes[:1] if name in workbooks else sizes)]
            measures = self.time(*(build(file, "--target", "y") for file in files), runs=1)
            row(name, *measures, *["not run"] * (len(sizes) - len(files)))
        code = "import pandas; reportgen.analyse(pandas.read_parquet('{}'), target='y', format='json')"
        frames = [python(code.format(self.mixed(rows, ".parquet"))) for rows in sizes]
        row("A DataFrame, in Python", *self.time(*frames, runs=1))

    def awkward(self):
        heading("Large or awkward input", "Page, PDF and JSON")
        by_centre = self.table("visits.csv", tables.cohort, 200_000), "--by", "centre"
        levels = self.table("levels.csv", tables.many_levels, 50_000)
        pure = self.table("pure.csv", tables.with_pure_level, 200_000)
        twelve = self.table("twelve.csv", tables.scores, 100_000, 12), "--scores", ",".join("abcdefghijkl")
        for work, arguments in {
            "300 terms, 20,000 rows": [self.table("wide.csv", tables.mixed, 20_000, 297)],
            "100 levels, some separated, 50,000 rows": [levels, "--categorical", "site"],
            "Leave-one-out, 1,000 rows": [self.mixed(1_000), "--folds", "1000"],
            "Complete separation, 100,000 rows": [self.table("separated.csv", tables.separated, 100_000)],
            "50,000 patients of four rows, by 20 centres": by_centre,
            "The same, with a given test set": [*by_centre, "--test-where", "year=2026"],
            "12 scores, 100,000 rows": twelve,
            "A lab of 200,000 rows with 20 seeds": [self.table("plain.csv", tables.mixed, 200_000, 2, 4), *SEEDED_LAB],
            "The same, with an all-positive level of four rows": [pure, *SEEDED_LAB],
        }.items():
            row(work, *self.time(build(*arguments, "--target", "y", format=REPORT), runs=1))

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
        """The longest time from an edit to the new page. Each but the first comes while a PDF is being made."""
        section, page = self.folder / "own" / "sections" / "added.html", self.folder / "watched" / "index.html"
        section.parent.mkdir(parents=True, exist_ok=True)
        section.write_text("<p>start</p>")
        command = [REPORTGEN, "build", "--watch", "--templates", "own", "--out", "watched"]
        delays = []
        with subprocess.Popen(command, cwd=self.folder, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as watcher:
            next(line for line in watcher.stdout if line.startswith("Watching"))
            for edit in range(self.runs):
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
        heading("For a class", "Cost")
        students = self.table("class.csv", tables.class_list, CLASS_SIZE)
        handouts = [REPORTGEN, "handouts", students, "--id", "Numéro", "--out", "{out}"]
        quiz = [REPORTGEN, "quiz", "--variants", "1000", "--out", "{out}"]
        for work, command in ((f"Handouts for {CLASS_SIZE}", handouts), ("1,000 quiz variants", quiz)):
            row(work, run_once(command, self.folder, watch_memory=True))  # They are too long to run twice.

    def tricks(self):
        heading("Trick", "Work", "With it", "Without", "Time saved")
        on_the_lab = "render_worker", "rare_garbage_collection", "exit_at_once", "one_blas_thread"
        million = build(self.mixed(1_000_000), "--target", "y")
        for work, (program, *arguments), tricks in (
            ("The lab", build(format=LAB), on_the_lab),
            ("1,000,000 rows", million, ("importing_while_reading",)),
        ):
            plain_ways = ([sys.executable, HERE / "without.py", trick, *arguments] for trick in tricks)
            usual, *others = self.time([program, *arguments], *plain_ways)
            for trick, without in zip(tricks, others, strict=True):
                row(f"`{trick}`", work, usual, without, f"{100 * (1 - usual.seconds / without.seconds):.0f} %")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"among {', '.join(SUITES)} (default: all)")
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each command (default: 3)")
    parser.add_argument("--folder", type=Path, help="keep the generated tables here, for the next time")
    parser.add_argument("--support", type=Path, help="a CSV of the SUPPORT study: hospdead, and the predictors to use")
    parser.add_argument("--previous", type=Path, help=f"the command of {PREVIOUS_NAME}, if it is already installed")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"unknown suite {unknown.pop()}")
    chosen = arguments.suites or SUITES
    if NEED_QUARTO.intersection(chosen) and not (shutil.which("quarto") and shutil.which("Rscript")):
        parser.error("these suites need quarto and Rscript on PATH: run `make benchmark`")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.folder or Path(scratch)).resolve()
        bench = Bench(folder, arguments.runs, arguments.support, arguments.previous and arguments.previous.absolute())
        for suite in chosen:
            getattr(bench, suite)()


if __name__ == "__main__":
    main()
