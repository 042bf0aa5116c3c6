"""Run the command without one of its speed tricks. Usage: without.py TRICK ARGUMENTS…"""

import contextlib
import sys
from importlib import import_module

from reportgen import speed


class OneProcess:
    def __init__(self, settings):
        pass

    def files(self, build):
        from reportgen.render.page import Renderer

        return build.all_files(Renderer(build.settings))

    def close(self):
        pass


PLAIN_WAYS = {
    "SecondProcess": OneProcess,
    "relax_collector": lambda: None,
    "spare_blas_threads": lambda: None,
    "preloading_statsmodels": contextlib.nullcontext,
    "exit_at_once": sys.exit,
    "libraries_found_quickly": contextlib.nullcontext,
}

if __name__ == "__main__":
    trick = sys.argv.pop(1)
    home = import_module("reportgen.render.pdf") if trick == "libraries_found_quickly" else speed
    getattr(home, trick)  # a trick that is gone must not be timed as free
    setattr(home, trick, PLAIN_WAYS[trick])
    from reportgen.cli import run

    run()
