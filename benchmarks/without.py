"""Run the command without one of its speed tricks. Usage: without.py TRICK ARGUMENTS…"""

import contextlib
import os
import sys

from reportgen import cli, speed

# For each trick: the module and the name that make it, and what to put in their place.
PLAIN_WAYS = {
    "render_worker": (speed, "start_render_worker", lambda settings: None),
    "rare_garbage_collection": (cli, "rare_garbage_collection", contextlib.nullcontext),
    "exit_at_once": (os, "_exit", sys.exit),
    "importing_while_reading": (speed, "importing_while_reading", contextlib.nullcontext),
    "one_blas_thread": (cli, "ONE_BLAS_THREAD", {}),
}

if __name__ == "__main__":
    module, name, plain_way = PLAIN_WAYS[sys.argv.pop(1)]
    getattr(module, name)  # A trick that is gone must fail here, and not be timed as saving nothing.
    setattr(module, name, plain_way)
    cli.run()
