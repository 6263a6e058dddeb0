"""The verdict on each claim, with its effect, its interval and the tuning behind it."""

from recproof.planning.outputs import Verdicts
from recproof.reporting.claims import judge_claims
from recproof.reporting.results import View
from recproof.reporting.table import Column, Table, Value, build_table_from_rows

NOTE = (
    "An effect is the paired difference in test score, and above 0 is in the claim's favour. Its "
    "95% interval covers both test users and seeds, and alone decides the verdict. The threshold "
    "is the smallest gain that matters. Chance decides up to 1 tie in 20, and q is the Benjamini-"
    "Hochberg value over this table. A verdict speaks only of the data set that it was measured on."
)


def build_table(output: Verdicts, view: View) -> Table:
    rows: dict[str, list[Value]] = {
        f"{f.text}, on {f.dataset}": [
            *(
                f.verdict,
                f.metric,
                f.effect,
                f.low,
                f.high,
                f.min_effect,
                f.q_value,
                f.tuning,
                f.reason,
            )
        ]
        for f in judge_claims(view.results)
    }
    columns = [
        *(
            Column("", name, [])
            for name in ("Verdict", "Score", "Effect", "Low", "High", "Threshold")
        ),
        Column("", "q", [], 3),
        Column("", "Tuning", []),
        Column("", "Reason", [], is_prose=True),
    ]
    return build_table_from_rows(output.title, "Claim", rows, columns, [NOTE])
