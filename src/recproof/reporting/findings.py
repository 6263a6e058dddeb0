"""The stored form of a study's verdicts, and the verdict on its headline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

HOLDS, REVERSED, TOO_SMALL = "holds", "reversed", "too-small"
INCONCLUSIVE, UNTESTABLE = "inconclusive", "untestable"
# A conjunction has the first of these verdicts that one of its parts has.
_PRECEDENCE = (REVERSED, TOO_SMALL, INCONCLUSIVE, UNTESTABLE, HOLDS)


@dataclass(frozen=True)
class Finding:
    """One claim on one data set. Release 1 stored no field after `p`."""

    claim: str
    text: str
    dataset: str
    metric: str
    margin: float
    tuning: str
    verdict: str
    reason: str
    # A positive effect supports the claim.
    effect: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    q_value: float | None = None
    min_effect: float | None = None
    # Whether the data set lacks an input of the claim's `better` row.
    is_inapplicable: bool = False
    output: str = ""
    # The two rows and the slice, in a few words.
    subject: str = ""
    # The fields of each side's `Source`.
    sources: Sequence[Mapping[str, str]] = ()
    # The gains in the paper's own tables, in multiples of their thresholds.
    published_gains: Sequence[float] = ()


@dataclass(frozen=True)
class Answer:
    """The verdict on a headline, with the part that is least in its favour."""

    text: str
    verdict: str
    datasets: list[str]
    part_count: int
    holding_count: int
    reversed_count: int
    weakest: Finding | None


def decide_verdict(low: float, high: float, min_effect: float, margin: float = 0.0) -> str:
    """With a margin, the claim is only that the effect is no worse than `-margin`."""
    if low > -margin:
        return HOLDS
    if high < -margin:
        return REVERSED
    return TOO_SMALL if high < min_effect and not margin else INCONCLUSIVE


def judge_headline(text: str, parts: Sequence[Finding]) -> Answer:
    """Judge the conjunction of `parts`, on the data sets that the paper's model can run on."""
    parts = [part for part in parts if not part.is_inapplicable] or parts
    weakest = min(
        parts,
        key=lambda part: (
            _PRECEDENCE.index(part.verdict),
            ((part.effect or 0) + part.margin) / (part.min_effect or 1),
        ),
    )
    verdicts = [part.verdict for part in parts]
    is_partly_tested = weakest.verdict == UNTESTABLE and HOLDS in verdicts
    return Answer(
        text,
        INCONCLUSIVE if is_partly_tested else weakest.verdict,
        list(dict.fromkeys(part.dataset for part in parts)),
        len(parts),
        verdicts.count(HOLDS),
        verdicts.count(REVERSED),
        weakest,
    )
