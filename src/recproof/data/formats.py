"""Calls a named format's reader."""

import inspect
from importlib import import_module
from pathlib import Path
from typing import Any

from recproof.core.errors import RecproofError
from recproof.data.io.tables import Tables
from recproof.data.settings import READERS


def get_reader_parameters(name: str) -> list[str]:
    """Return the reader's parameter names: the main file, other files, then options."""
    return list(inspect.signature(import_module(f"{READERS}.{name}").read_dataset).parameters)


def read_format(name: str, files: dict[str, Path], options: dict[str, Any]) -> Tables:
    reader = import_module(f"{READERS}.{name}").read_dataset
    signature = inspect.signature(reader)
    try:
        arguments = signature.bind_partial(**files, **options).arguments
    except TypeError as error:
        parameter_names = ", ".join(get_reader_parameters(name))
        raise RecproofError(
            f"the {name} format's `files` and `options` are {parameter_names}: {error}"
        ) from None
    for key, parameter in signature.parameters.items():
        if key not in arguments and parameter.default is parameter.empty:
            is_file = parameter.annotation is Path
            option = f"--file {key}=PATH" if is_file else f"--option {key}=VALUE"
            raise RecproofError(
                f"the {name} format requires '{key}'. Give {option}, or add it to the data set's "
                f"`{'files' if is_file else 'options'}`."
            )
    tables: Tables = reader(**files, **options)
    return tables
