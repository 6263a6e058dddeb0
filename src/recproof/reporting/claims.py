"""Compute a verdict for each claim of a study on each data set."""

from dataclasses import asdict, replace

from recproof.evaluation.verdicts import Effect, Sample, compute_q_values
from recproof.planning.study import Claim
from recproof.reporting.findings import (
    HOLDS,
    REVERSED,
    TOO_SMALL,
    UNTESTABLE,
    Answer,
    Finding,
    decide_verdict,
    judge_headline,
)
from recproof.reporting.results import Results, View
from recproof.reporting.significance import DIGITS, load_sample, round_interval, select_reference
from recproof.reporting.table import Measured
from recproof.tasks.registry import find_metric, get_metric_title


def _compute_effect(view: View, claim: Claim, dataset: str, worse_row: str) -> Effect | str:
    gains = list[Sample]()
    for slice_name in filter(None, [claim.slice, claim.more_than_on]):
        better, worse = (
            load_sample(view, [dataset], row, claim.metric, slice_name, claim.candidates)
            for row in (claim.better, worse_row)
        )
        if isinstance(better, str) or isinstance(worse, str):
            return better if isinstance(better, str) else str(worse)
        gains.append(better - worse)
    return Effect.from_difference(gains[0] - gains[1] if claim.more_than_on else gains[0])


def _list_published_gains(view: View, claim: Claim, worse_row: str) -> list[float]:
    """A published column has the claim's metric if the output has no other, or if it names it."""
    metric, title = find_metric(claim.metric), get_metric_title(claim.metric).lower()
    sign = -1 if metric.is_lower_better else 1
    return [
        round(sign * (values[claim.better] - baseline) / metric.compute_min_effect(baseline), 2)
        for heading, values in view.output.published.items()
        if claim.slice == "all" and claim.better in values and (baseline := values.get(worse_row))
        if view.output.metrics == [claim.metric] or heading.lower().rpartition(", ")[2] == title
    ]


def _describe_reason(
    verdict: str, low: float, high: float, min_effect: float, margin: float
) -> str:
    bound = f"the margin of -{margin:g}" if margin else "0"
    if verdict == HOLDS:
        is_negligible = high < min_effect and not margin
        suffix = f", but below the threshold of {min_effect:.2g}: the gain is negligible"
        return f"the interval is above {bound}{suffix * is_negligible}"
    if verdict == REVERSED:
        return f"the interval is below {bound}"
    if verdict == TOO_SMALL:
        return f"the interval includes 0, and is below the threshold of {min_effect:.2g}"
    return (
        f"the interval includes {bound}, and the smallest effect that this data could have shown "
        f"is {(high - low) / 2 - margin:.2g}"
    )


def _judge_claim(results: Results, name: str, dataset: str) -> Finding:
    claim = results.study_plan.study.claims[name]
    view, metric = results.get_view(claim.output), find_metric(claim.metric)
    finding = Finding(
        *(name, claim.text, dataset, get_metric_title(claim.metric), claim.margin),
        *(results.describe_tuning(dataset), UNTESTABLE, "the data set was skipped"),
    )
    if dataset in results.study_plan.skipped:
        return finding
    worse_row = select_reference(
        view, [dataset], claim.worse_rows, claim.metric, "all", claim.candidates
    )
    effect = _compute_effect(view, claim, dataset, worse_row)
    if isinstance(effect, str):
        cell = view.get_cells([dataset], claim.better, None)[0]
        return replace(finding, reason=effect, is_inapplicable=cell.lacks_input)
    slice_score, total_score = (
        score.mean if isinstance(score, Measured) else 0.0
        for score in (
            view.measure_datasets(
                [dataset], worse_row, claim.metric, slice=name, protocol=claim.candidates
            )
            for name in (claim.slice, "all")
        )
    )
    margin = claim.margin or round(claim.relative_margin * abs(slice_score), DIGITS)
    min_effect = round(metric.compute_min_effect(total_score), DIGITS)
    low, high = round_interval(effect)
    verdict = decide_verdict(low, high, min_effect, margin)
    prefix = f"{worse_row} is best on validation, and " * (len(claim.worse_rows) > 1)
    return replace(
        finding,
        margin=margin,
        verdict=verdict,
        reason=prefix + _describe_reason(verdict, low, high, min_effect, margin),
        effect=round(effect.value, DIGITS),
        low=low,
        high=high,
        p=effect.compute_p_value(margin),
        min_effect=min_effect,
        output=claim.output,
        subject=f"{claim.better} over {worse_row}" + f" ({claim.slice})" * (claim.slice != "all"),
        sources=[asdict(view.get_source([dataset], row)) for row in (claim.better, worse_row)],
        published_gains=_list_published_gains(view, claim, worse_row),
    )


def judge_claims(results: Results) -> list[Finding]:
    """A verdict depends on its own interval alone. The q-values cover the whole study."""
    study = results.study_plan.study
    findings = [
        _judge_claim(results, name, dataset)
        for name, claim in study.claims.items()
        for dataset in study.get_datasets(claim.output)
    ]
    q_values = iter(compute_q_values([f.p for f in findings if f.p is not None]))
    return [
        f if f.p is None else replace(f, p=round(f.p, 6), q_value=round(next(q_values), 6))
        for f in findings
    ]


def _describe_winner(view: View, dataset: str, findings: list[Finding]) -> Answer:
    """Answer with the claim that the best row on validation beats the simple baseline."""
    study = view.results.study_plan.study
    metric, protocol = study.task_spec.main_score
    rows = [row for row in view.output.rows if not study.rows[row].leakage]
    winner = select_reference(view, [dataset], rows, metric, "all", protocol)
    text = f"{winner} is best on validation"
    for finding in findings:
        claim = study.claims[finding.claim]
        is_baseline = study.rows[claim.worse_rows[0]].model == study.task_spec.baselines[1]
        if (finding.dataset, claim.better) == (dataset, winner) and is_baseline:
            return judge_headline(f"{text}. {finding.text}", [finding])
    return Answer(text, "", [dataset], 0, 0, 0, None)


def judge_headlines(results: Results, findings: list[Finding]) -> list[Answer]:
    """A study that names no headline is answered by each data set's winner."""
    study = results.study_plan.study
    if study.headlines or not any(output.metrics for output in study.outputs.values()):
        return [
            judge_headline(headline.text, [f for f in findings if f.claim in headline.claims])
            for headline in study.headlines
        ]
    if study.tuned_table not in study.outputs:
        return []
    view = results.get_view(study.tuned_table)
    return [_describe_winner(view, dataset, findings) for dataset in view.members]
