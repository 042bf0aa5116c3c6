"""Printing notices on the terminal."""

import sys
from collections.abc import Iterable

from reportgen.notices import Notice


def print_notices(notices: Iterable[Notice]) -> None:
    for notice in notices:
        print(f"Note [{notice.code}]: {notice.message()}", file=sys.stderr)
