"""Compare a report's numbers with today's. Exit 0 if all agree, 1 if not, 2 on error."""

from argparse import ArgumentParser
from pathlib import Path

from reportgen.cli.arguments import SOURCE, add_source, add_trust
from reportgen.cli.terminal import print_note
from reportgen.errors import CheckError
from reportgen.output import rewrite_file


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("reference", type=Path, metavar="REFERENCE", help="a results.json, index.html or rapport.pdf")
    add_source(command, f"a second report, or {SOURCE}")
    command.add_argument("--update", action="store_true", help="rewrite a JSON reference with today's numbers")
    command.add_argument("--all", action="store_true", dest="every", help="list every difference")
    add_trust(command)


def run(reference: Path, source: Path | None, update: bool, every: bool, trust: bool) -> int:
    from reportgen.check.run import check
    from reportgen.snapshot import dumps

    if update and reference.suffix.lower() != ".json":
        raise CheckError(f"--update rewrites a JSON reference only. To renew {reference}, run reportgen build.")
    outcome = check(reference, source, trust)
    print(outcome.describe(every), flush=True)  # If the changes cannot be shown, nothing is updated.
    if not update:
        return 0 if outcome.passed else 1
    if not outcome.within_bounds:
        print(f"{reference} was not updated, since a value is out of its bounds. To accept that, build it again.")
        return 1
    rewrite_file(reference, dumps(outcome.current).encode())
    print(f"Updated {reference}.", flush=True)
    if not outcome.passed:
        print_note("a page or a PDF that was built with it still shows the earlier results. Build it again.")
    return 0
