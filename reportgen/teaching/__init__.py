"""A class's handouts, its marking key and its Moodle quiz."""

from importlib import import_module


def prepare_worker() -> None:
    """Load what a worker needs for a handout or a variant, while the command reads the table.

    This module imports nothing heavy, so that the command can start its workers before it loads the same libraries.
    """
    for name in ("reportgen.teaching.quiz", "reportgen.teaching.handouts", "statsmodels.discrete.discrete_model"):
        import_module(name)
