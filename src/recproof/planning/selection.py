"""Applies the `studies` and `tables` of `params.yaml`."""

from collections.abc import Collection, Mapping

from recproof.core.errors import RecproofError, format_unknown_name
from recproof.planning.outputs import Training, Verdicts
from recproof.planning.params import Params
from recproof.planning.study import Study


def resolve_selection(params: Params, studies: Mapping[str, Study]) -> dict[str, list[str]]:
    """Return the names of the selected outputs, by study. Studies without any are omitted."""
    for name in params.studies or ():
        if name not in studies:
            raise RecproofError(f"studies: {format_unknown_name('study', name, studies)}")
    study_names = [name for name in studies if name in (params.studies or studies)]
    outputs = [(study, output) for study in study_names for output in studies[study].outputs]
    for table in params.tables or ():
        known_names = {f"{study}/{output}" if "/" in table else output for study, output in outputs}
        if table not in known_names:
            scope = f" in the studies {', '.join(study_names)}" if params.studies else ""
            raise RecproofError(
                f"tables{scope}: {format_unknown_name('table', table, known_names)}"
            )
    selection: dict[str, list[str]] = {}
    for study, output in outputs:
        if not params.tables or {output, f"{study}/{output}"}.intersection(params.tables):
            selection.setdefault(study, []).append(output)
    return selection


def select_outputs(study: Study, output_names: Collection[str] | None) -> Study:
    """Reduce `study` to `output_names` and the outputs that they read. None selects all."""
    if output_names is None:
        return study
    claim_outputs = {claim.output for claim in study.claims.values()}
    required_names = set(output_names)
    for output in (study.outputs[name] for name in output_names):
        if isinstance(output, Training):
            required_names.add(output.of)
        elif isinstance(output, Verdicts):
            required_names |= claim_outputs
    if required_names == study.outputs.keys():
        return study
    return study.model_copy(
        update={
            "outputs": {n: output for n, output in study.outputs.items() if n in required_names},
            "omitted_outputs": [name for name in study.outputs if name not in required_names],
            # A subset of the claims would change their q-values and the headlines.
            **({} if claim_outputs <= required_names else {"claims": {}, "headlines": []}),
            "tune": study.tuned_table,
        }
    )
