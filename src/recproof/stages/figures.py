"""Plots a study's figures."""

from importlib import import_module
from pathlib import Path

from recproof.core.artifacts import Job, Metadata
from recproof.planning.study_plan import StudyPlan
from recproof.reporting.plotting import apply_print_style, save_figure
from recproof.reporting.results import Results


def run_stage(job: Job[StudyPlan], output_directory: Path) -> Metadata:
    results = Results(job.settings)
    for name, output in job.settings.study.outputs.items():
        view = results.get_view(name)
        if output.has_figure and view.datasets:
            directory = output_directory / job.settings.get_output_directory(name)
            directory.mkdir(exist_ok=True)
            with apply_print_style():
                figure = import_module(f"recproof.reporting.outputs.{output.kind}").plot_figure(
                    output, view
                )
                save_figure(figure, directory / name, view.is_synthetic)
    return {}
