import tomllib

from support import ROOT


def test_the_wheel_lists_every_package():
    """The list is written out because templates/ and data/ are mapped into the package. A clone works without it."""
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]["packages"]
    found = {".".join(path.parent.relative_to(ROOT).parts) for path in (ROOT / "reportgen").rglob("*.py")}
    assert set(listed) == found | {"reportgen.data", "reportgen.templates"}
