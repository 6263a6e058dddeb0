"""The `recproof` command. Each subcommand imports its dependencies lazily, for a fast start."""

import atexit
import gc
import sys
from pathlib import Path

import typer

from recproof.cli import crawl, custom_data, scaffolding, serving, vectors, verification, workspace
from recproof.core.errors import RecproofError
from recproof.models.plugins import set_plugin_workspace

# Imports and parsed pages allocate many objects and few cycles. At the default of 2,000
# allocations between collections, the collector takes a tenth of a short command.
GC_THRESHOLD = 200_000

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("init")(workspace.init_workspace)
app.add_typer(scaffolding.app, name="new")
app.command("run", context_settings={"ignore_unknown_options": True})(workspace.run_workflow)
app.command("verify")(verification.verify_results)
app.command("inspect")(custom_data.inspect_file)
app.command("compare")(custom_data.compare_models)
app.command("recommend")(serving.recommend_items)
app.command("explain")(serving.explain_prediction)
app.command("export")(serving.export_data)
app.command("vectors")(vectors.show_vectors)
app.command("models")(workspace.list_models)
app.command("crawl")(crawl.crawl_site)
app.command("gc")(workspace.collect_garbage)
app.command("check-gpu")(workspace.check_gpu)


@app.callback()
def _set_default_workspace() -> None:
    """Regenerates the tables of recommender papers, and checks their claims."""
    # A command that takes a workspace replaces this default.
    set_plugin_workspace(Path())


def main() -> None:
    gc.set_threshold(GC_THRESHOLD)
    # The interpreter's final collections would traverse every imported module.
    atexit.register(gc.freeze)
    try:
        app(prog_name="recproof")
    except (RecproofError, OSError) as error:
        sys.exit(f"Error: {error}")
