"""The flags that commands share. A flag that is not given is None, so that a project file's value applies instead."""

import re
from argparse import ArgumentParser
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from reportgen.config.settings import OPTIONS, Settings
from reportgen.config.values import names
from reportgen.errors import flag

SOURCE = "a table or a project file (default: ./reportgen.toml, else the built-in lab)"
FORCE = "also replace files that reportgen did not write, or that changed since"
FLAG = re.compile(r"-h$|--[a-z][a-z-]*")
# How argparse reads a flag, by the name of the value that it takes. A list that is given twice adds up.
READINGS: dict[str, dict[str, Any]] = {
    "N": {"type": int},
    "F": {"type": float},
    "A,B": {"type": names, "action": "extend"},
}


def add_source(command: ArgumentParser, meaning: str = SOURCE) -> None:
    command.add_argument("source", nargs="?", type=Path, metavar="SOURCE", help=meaning)


def add_trust(command: ArgumentParser) -> None:
    command.add_argument(
        "--trust", action="store_true", help="let the project run its `code`, and use files outside its folder"
    )


def add_options(command: ArgumentParser, without: Collection[str] = (), **defaults: object) -> None:
    """Give the command a flag for each option that has one, except those in `without`.

    `defaults` only changes the help, for a command whose defaults are not the usual ones.
    """
    topics = {topic: command.add_argument_group(topic) for topic in ("table", "analysis", "report")}
    for key, option in OPTIONS.items():
        if option.takes is None or key in without:
            continue
        default = defaults.get(key, getattr(Settings, key))
        shown = ",".join(default) if isinstance(default, tuple) else default
        meaning = f"{option.meaning} (default: {shown})" if default else option.meaning
        reading = {"metavar": option.takes, **READINGS.get(option.takes, {})}
        if not option.takes:
            reading = {"action": "store_true"}
        topics[option.topic].add_argument(flag(key), default=None, help=meaning, **reading)


def with_values_attached(words: Sequence[str]) -> list[str]:
    """Join a flag to a value that starts with a minus sign.

    argparse would take the value in `--missing -9,-99` for another flag, but reads `--missing=-9,-99` rightly.
    """
    attached: list[str] = []
    for word in words:
        if attached and FLAG.fullmatch(attached[-1]) and word.startswith("-") and not FLAG.match(word):
            attached[-1] += f"={word}"
        else:
            attached.append(word)
    return attached
