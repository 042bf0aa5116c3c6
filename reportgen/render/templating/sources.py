"""The former place of `input_files`, for the modules that have yet to take it from `reportgen.build`."""

from pathlib import Path

from reportgen.config.settings import Settings
from reportgen.render.folders import templates_in


def input_files(settings: Settings) -> list[Path]:
    named = settings.table, settings.test, settings.code, settings.project, settings.logo
    return [*filter(None, named), *templates_in(settings.templates)]
