"""Give each row of a table its probability, from a report alone."""

from argparse import ArgumentParser
from pathlib import Path

from reportgen.cli.terminal import print_note, print_notices
from reportgen.errors import OutputError
from reportgen.output import is_input, write_file


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("report", type=Path, metavar="REPORT", help="a results.json, index.html or rapport.pdf")
    command.add_argument("table", type=Path, metavar="TABLE", help="the new rows, which need no target")
    command.add_argument("--out", type=Path, required=True, metavar="FILE", help="the CSV file to write")
    command.add_argument("--force", action="store_true", help="replace that file if it exists")
    command.add_argument("--sheet", metavar="NAME", help="a workbook's sheet")
    command.add_argument("--decimal", metavar="MARK", help="the decimal mark, where it is in doubt")


def run(report: Path, table: Path, out: Path, force: bool, **options: str | None) -> int:
    from reportgen.prediction import predict
    from reportgen.snapshot import read_snapshot

    if is_input(out, [report, table]) or (out.exists() and not force):
        raise OutputError(f"{out} already exists. Choose another --out or, unless it is an input, give --force.")
    predictions = predict(read_snapshot(report), table, **options)
    write_file(out, predictions.to_csv(), force)
    print_notices(predictions.grid.notices)
    for message in predictions.messages():
        print_note(f"{message}.")
    rows, scored, warned = predictions.counts()
    print(f"Wrote {out}: {rows:,} rows, of which {scored:,} have a probability and {warned:,} a warning.")
    return 0
