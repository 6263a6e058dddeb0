"""`recproof new model` and `recproof new study`"""

import json
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Annotated

from typer import Argument, Option, Typer

from recproof.cli.workspace import Workspace
from recproof.core.errors import RecproofError, format_unknown_name

app = Typer(
    help="Write a working model or study file to start from.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
_TEMPLATES = files("recproof.cli") / "templates"
_DEFAULT_TASK = "click"
_DEFAULT_MODEL = "pmn"


def _render_template(task: str, file_name: str, **values: str) -> str:
    tasks = [directory.name for directory in _TEMPLATES.iterdir() if directory.is_dir()]
    if (task := task.replace("_", "-")) not in tasks:
        raise RecproofError(f"no template: {format_unknown_name('task', task, tasks)}")
    template = (_TEMPLATES / task / f"{file_name}.template").read_text(encoding="utf-8")
    return Template(template).substitute(values)


def _format_scalar(text: str) -> str:
    """Quote `text` if YAML would otherwise not read it as that string."""
    import yaml

    return yaml.safe_dump([text], default_flow_style=True, allow_unicode=True).strip()[1:-1]


def _open_workspace(directory: Path, name: str) -> None:
    """Validate `directory` and `name`, and make the workspace's models importable."""
    from recproof.core.settings import check_is_name
    from recproof.models import plugins
    from recproof.workspace.creation import check_is_workspace

    check_is_name(name, "NAME")
    check_is_workspace(directory)
    plugins.set_plugin_workspace(directory)


def _create_file(path: Path, content: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(content)
    except FileExistsError:
        raise RecproofError(f"{path} exists. Choose another NAME, or remove the file.") from None


@app.command("model")
def create_model(
    name: Annotated[str, Argument(metavar="NAME", help="The model's lower-case name.")],
    directory: Workspace = Path(),
    task: Annotated[str, Option(help="The model's task.")] = _DEFAULT_TASK,
) -> None:
    """Write a torch model to workflow/models/NAME.py."""
    from recproof.models.registry import list_model_modules

    _open_workspace(directory, name)
    if name in list_model_modules():
        raise RecproofError(f"the model {name} exists. Choose another NAME.")
    path = directory / "workflow" / "models" / f"{name}.py"
    _create_file(path, _render_template(task, "model.py", name=name))
    print(f"Wrote {path}. Edit it, then write its study with `recproof new study {name}`.")


@app.command("study")
def create_study(
    name: Annotated[str, Argument(metavar="NAME", help="The study's lower-case name.")],
    directory: Workspace = Path(),
    model: Annotated[
        str | None, Option(help="The model under test, which sets the task. By default, NAME.")
    ] = None,
) -> None:
    """Write a study with a comparison, an ablation and claims to workflow/studies/NAME.yaml."""
    from recproof.models.registry import get_display_name, get_settings_class, list_model_modules

    _open_workspace(directory, name)
    if model is None and name not in list_model_modules():
        model = _DEFAULT_MODEL
        print(f"There is no model {name}, so the study tests {model}. --model names another.")
    model = model or name
    settings_class = get_settings_class(model, "--model")
    # The ablation inverts a switch that the model declares, or else shortens its training.
    inherited_names = {
        setting
        for base in settings_class.__bases__
        for setting in getattr(base, "model_fields", ())
    }
    switches = [
        (setting, not field.default)
        for setting, field in settings_class.model_fields.items()
        if setting not in inherited_names and isinstance(field.default, bool)
    ]
    setting, value = switches[0] if switches else ("epochs", 1)
    content = _render_template(
        settings_class.task,
        "study.yaml",
        name=_format_scalar(name),
        model=_format_scalar(model),
        label=_format_scalar(get_display_name(model)),
        ablation=f"{setting}: {json.dumps(value)}",
    )
    path = directory / "workflow" / "studies" / f"{name}.yaml"
    _create_file(path, content)
    print(f"Wrote {path}. Run it with `recproof run {name}` in the workspace.")
