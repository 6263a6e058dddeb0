"""Typed, immutable settings that reject unknown keys."""

from functools import cache
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from recproof.core.errors import RecproofError, format_unknown_name

# Names are used as path components. Letters are lower-case or caseless, in any script.
_NAME_PATTERN = r"^[\p{Ll}\p{Lo}\p{Lm}\p{N}][\p{Ll}\p{Lo}\p{Lm}\p{M}\p{N}_-]*$"
Name = Annotated[str, Field(pattern=_NAME_PATTERN)]
Probability = Annotated[float, Field(ge=0, lt=1)]


class Settings(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, validate_default=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _reject_unknown_keys(cls, values: Any) -> Any:
        if isinstance(values, dict):
            for key in values:
                if key not in cls.model_fields:
                    raise ValueError(format_unknown_name("setting", str(key), cls.model_fields))
        return values


def validate_settings[S: Settings](settings_class: type[S], values: Any, source: str) -> S:
    """Validate `values`, or raise RecproofError with `source` and the first error's key path."""
    try:
        return settings_class.model_validate(values)
    except ValidationError as error:
        first_error = error.errors()[0]
        reason = first_error["msg"].removeprefix("Value error, ")
        if first_error["type"] not in ("value_error", "missing"):
            reason += f", not {first_error['input']!r}"
        key_path = ".".join(map(str, first_error["loc"]))
        raise RecproofError(": ".join(filter(None, [source, key_path, reason]))) from None


@cache
def _get_name_adapter() -> TypeAdapter[str]:
    return TypeAdapter(Name)


def check_is_name(name: object, source: object) -> str:
    try:
        return _get_name_adapter().validate_python(name, strict=True)
    except ValidationError:
        raise RecproofError(
            f"{source}: the name {name!r} must be lower-case letters, digits, - and _"
        ) from None
