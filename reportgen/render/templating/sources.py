"""What templates hold in any edition, read from their syntax without running them."""

from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from pathlib import Path

import jinja2
from jinja2 import nodes

from reportgen.config.project import PROJECT_FILE
from reportgen.config.settings import Settings
from reportgen.errors import RenderError
from reportgen.render.folders import SHIPPED, Folders, templates_in
from reportgen.render.markup.assets import relink, relink_css
from reportgen.render.markup.outline import AUTOMATIC_IDS
from reportgen.render.markup.tree import Tree, attribute, parse
from reportgen.render.templating import markdown
from reportgen.text import read_text

MARKUP = (".html", markdown.SUFFIX)
ANY = "ANYVALUE"  # stands for what a template computes


def syntax_of(path: Path) -> nodes.Template:
    """Empty where it has a mistake, which rendering will report."""
    with suppress(RenderError, jinja2.TemplateSyntaxError):
        return parsed(read_text(path, RenderError), path.name)
    return nodes.Template([])


@lru_cache(maxsize=128)
def parsed(source: str, filename: str) -> nodes.Template:
    return jinja2.Environment(extensions=[markdown.MarkdownSyntax]).parse(source, filename=filename)


def written(node: nodes.Node) -> str:
    """The text of a template or a string, with every branch taken."""
    if isinstance(node, nodes.TemplateData):
        return node.data
    if isinstance(node, nodes.Const):
        return str(node.value)
    if isinstance(node, nodes.Expr) and not isinstance(node, nodes.Concat):
        return ANY
    parts = node.iter_child_nodes()
    is_text = isinstance(node, nodes.Output | nodes.Concat)
    return "".join(written(part) for part in parts if is_text or isinstance(part, nodes.Stmt))


def tree_of(path: Path) -> Tree:
    text = written(syntax_of(path))
    return parse(markdown.markdown(text) if path.suffix == markdown.SUFFIX else text)


def markup_files(folders: Folders) -> list[Path]:
    paths = [*templates_in(SHIPPED), *filter(folders.holds, templates_in(folders.templates))]
    return [path for path in paths if path.suffix in MARKUP]


def declared_ids(folders: Folders) -> Iterator[str]:
    """In an `id` attribute, or given to a macro as its `id`."""
    paths = markup_files(folders)
    macros = [macro for path in paths for macro in syntax_of(path).find_all(nodes.Macro)]
    parameters = {macro.name: [each.name for each in macro.args] for macro in macros}
    for path in paths:
        yield from (attribute(element, "id") for element in tree_of(path).css("[id]"))
        for call in syntax_of(path).find_all(nodes.Call):
            given = dict(zip(parameters.get(getattr(call.node, "name", ""), ()), call.args, strict=False))
            if value := (given | {keyword.key: keyword.value for keyword in call.kwargs}).get("id"):
                yield written(value)
                yield from (written(choice) for choice in value.find_all(nodes.Const))


class KnownIds:
    """The ids that some edition may have. The templates are read only if one is asked for."""

    def __init__(self, folders: Folders) -> None:
        self._folders = folders

    @cached_property
    def _patterns(self) -> set[str]:
        declared = (each for each in declared_ids(self._folders) if each.replace(ANY, "").strip("-"))
        return {*AUTOMATIC_IDS, *(each.replace(ANY, "*") for each in declared)}

    def __contains__(self, anchor: object) -> bool:
        return any(fnmatchcase(str(anchor), pattern) for pattern in self._patterns)


def fixed_formulas(path: Path) -> Iterator[str]:
    """The LaTeX of the displayed formulas that hold no value."""
    for block in syntax_of(path).find_all(nodes.CallBlock):
        if getattr(block.call.node, "name", "") == "formula" and ANY not in (latex := written(block)):
            yield latex


def appearance_files(settings: Settings) -> list[Path]:
    """The owner's files that shape how a report looks: templates, the pictures that they name, and the logo."""
    templates, folders = templates_in(settings.templates), Folders.of(settings)
    found = [*templates, *filter(None, [settings.logo])]

    def note(address: str) -> str:
        found.extend(path.resolve() for path in folders.places(address) if folders.holds(path))
        return address

    for path in templates:
        if path.suffix in MARKUP:
            relink(tree_of(path), note, note)
        elif path.suffix == ".css":
            with suppress(RenderError):
                relink_css(read_text(path, RenderError), note)
    return [path for path in found if path.is_file() and path.name != PROJECT_FILE.name]


def input_files(settings: Settings) -> list[Path]:
    named = settings.table, settings.test, settings.code, settings.project
    return [*filter(None, named), *appearance_files(settings)]
