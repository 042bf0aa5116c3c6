"""The former place of `reportgen.render.folders`, for the modules that still import it from here."""

from reportgen.render.folders import BUILTIN, SHIPPED, Folders, shipped_names, templates_in

__all__ = ["BUILTIN", "SHIPPED", "Folders", "shipped_names", "templates_in"]
