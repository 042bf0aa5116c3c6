"""One module for each command: its docstring is its help, and it has `add_arguments` and `run`.

Heavy modules are imported inside `run`, so that `--help` and the other commands do not wait for them.
"""

from argparse import ArgumentParser

from reportgen import __version__
from reportgen.cli.commands import build, check, handouts, init, predict, quiz, templates


def parser() -> ArgumentParser:
    top = ArgumentParser(prog="reportgen", description="French reports on a binary classifier, with R's numbers.")
    top.add_argument("--version", action="version", version=f"reportgen {__version__}")
    commands = top.add_subparsers(required=True, metavar="COMMAND")
    for module in (build, init, check, predict, handouts, quiz, templates):
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__, allow_abbrev=False)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return top
