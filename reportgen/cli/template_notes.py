"""What a build points out about the user's templates."""

from pathlib import Path

from reportgen.cli.terminal import print_note
from reportgen.config.project import OWN_TEMPLATES, project_folder
from reportgen.config.settings import Settings
from reportgen.render.folders import SHIPPED, Folders, templates_in


def print_template_notes(settings: Settings) -> None:
    """Point out templates that are not used, and listings that no longer show how the numbers were computed."""
    usual = project_folder(settings) / OWN_TEMPLATES
    is_used = settings.templates and settings.templates.resolve().is_relative_to(usual.resolve())
    if not is_used and usual.resolve() != SHIPPED and (unused := templates_laid_out_in(usual)):
        print_note(f"{unused[0]} is not used. To use it, give --templates {usual}.")
    if settings.templates and not settings.is_evaluation:
        from reportgen.render.templating.listings import changed_listings

        for name in changed_listings(Folders.of(settings)):
            print_note(f"{name} replaces a shipped listing. The report's numbers do not come from it.")


def templates_laid_out_in(folder: Path) -> list[Path]:
    """A folder called templates may be another tool's, so list only the files that are laid out as reportgen's are."""
    top_names = {path.name for path in SHIPPED.iterdir()}
    return [path for path in templates_in(folder) if path.relative_to(folder).parts[0] in top_names]
