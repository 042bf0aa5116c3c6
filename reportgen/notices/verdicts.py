"""Notices on how a model or a score fares. `column` is a score's name, or None for the fitted model."""

from collections.abc import Hashable

from reportgen.notices import Notice


class FewEventsToJudge(Notice, code="few_events_to_judge", place="data", gravity=35):
    events: int
    advised: int


class Miscalibrated(Notice, code="miscalibrated", place="calibration", gravity=50):
    column: str | None
    faults: list[str]
    informative: bool

    def shared_wording(self) -> Hashable | None:
        return (self.code, self["informative"]) if self["column"] else None


class NoNetBenefit(Notice, code="no_net_benefit", place="summary", gravity=55):
    column: str | None
    threshold: float | None
    useful: list[float] | None
    harmful: bool

    def shared_wording(self) -> Hashable | None:
        threshold = self["threshold"] if self["useful"] or self["harmful"] else None
        return (self.code, threshold, self["harmful"], bool(self["useful"])) if self["column"] else None


class ProbabilityBackwards(Notice, code="probability_backwards", place="summary", gravity=65):
    column: str
    text = "{column!r} is higher for the negative class. Is it the probability of the other class?"

    def shared_wording(self) -> Hashable | None:
        return self.code


class MarkersTurned(Notice, code="markers_turned", place="summary", gravity=10):
    columns: list[str]
    text = "low values of {columns} point to the positive class, and were read so."


class MayBePercent(Notice, code="may_be_percent", place="terminal"):
    columns: list[str]
    text = 'taken for markers: {columns}. For risks in percent, write kind = "percent" under [columns.NAME].'


class ThresholdNotApplied(Notice, code="threshold_not_applied", place="summary", gravity=5):
    columns: list[str]
    threshold: float
    text = (
        "the threshold {threshold:g} was not applied to {columns}, as it may be on another scale. "
        "Give each its own, with threshold under [columns.NAME] in a project file."
    )


class ScoresClipped(Notice, code="scores_clipped", place="calibration"):
    column: str | None
    rows: int
