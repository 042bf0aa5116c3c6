"""The former place of `evaluation_findings`, until its last importer has moved."""

from reportgen.analysis.findings.overview import evaluation_findings

__all__ = ["evaluation_findings"]
