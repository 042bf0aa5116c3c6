"""Run reportgen without one of its speed tricks.

Usage: without.py TRICK ARGUMENTS… for the command, or without.py TRICK -c CODE for the API.
"""

import contextlib
import sys

from reportgen import speed


class OneProcess:
    def __init__(self, settings):
        pass

    def files(self, build):
        from reportgen.render.page import Renderer

        return build.all_files(Renderer(build.settings))

    def close(self):
        pass


def pdf_in_this_process(wanted):
    from reportgen.render.pdf import to_pdf

    return contextlib.nullcontext(to_pdf)


PLAIN_WAYS = {
    "SecondProcess": OneProcess,
    "relax_collector": lambda: None,
    "exit_at_once": sys.exit,
    "pdf_maker": pdf_in_this_process,
}

if __name__ == "__main__":
    trick = sys.argv.pop(1)
    getattr(speed, trick)  # a trick that is gone must not be timed as free
    setattr(speed, trick, PLAIN_WAYS[trick])
    if sys.argv[1] == "-c":
        exec(sys.argv[2])
    else:
        from reportgen.cli import run

        run()
