"""Run the command without one of its speed tricks. Usage: without.py TRICK ARGUMENTS…"""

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


PLAIN_WAYS = {
    "SecondProcess": OneProcess,
    "relax_collector": lambda: None,
    "exit_at_once": sys.exit,
    "libraries_found_quickly": contextlib.nullcontext,
}

if __name__ == "__main__":
    trick = sys.argv.pop(1)
    getattr(speed, trick)  # a trick that is gone must not be timed as free
    setattr(speed, trick, PLAIN_WAYS[trick])
    from reportgen.cli import run

    run()
