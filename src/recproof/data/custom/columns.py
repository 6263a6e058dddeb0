"""Maps roles such as `user` and `rating` to the columns of a table."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from recproof.core.errors import RecproofError, format_unknown_name
from recproof.data.io.column_names import normalize_name
from recproof.data.io.delimited import MAX_COLUMNS

NONE = "none"


def _expand_id_names(nouns: str, other_names: str) -> list[str]:
    return [
        *(noun + suffix for noun in nouns.split() for suffix in ("", "id", "ids")),
        *other_names.split(),
    ]


# Each role's conventional names. The second list applies only if the first has no match.
_CONVENTIONAL_NAMES = {
    "user": (
        _expand_id_names("user reviewer customer client visitor member", "uid review/profileName"),
        _expand_id_names(
            "session author account person buyer", "username reviewername profilename"
        ),
    ),
    "item": (
        _expand_id_names(
            "item product movie film business book article news song track anime hotel game video",
            "iid asin parentasin isbn sku beer/beerId",
        ),
        _expand_id_names("beer place recipe artist content app", "title name itemname productname"),
    ),
    "rating": (
        "rating ratings stars star overall score starrating bookrating userrating".split(),
        "rate grade reviewrating review/overall".split(),
    ),
    "label": ("label click clicked isclick isclicked liked".split(), ["like", "target"]),
    "time": (
        "time timestamp date datetime unixreviewtime unixtime ts createdat eventtime".split(),
        "reviewtime reviewdate ratedat ratingdate orderdate purchasedate created day".split(),
    ),
    "text": ("text review reviewtext reviewbody comment comments".split(), ["body"]),
    "title": (
        "title name itemname productname movietitle booktitle itemtitle producttitle".split(),
        "headline moviename bookname businessname animename gamename".split(),
    ),
    "event": (
        "event eventtype eventname action actiontype behavior behaviour behaviortype "
        "behaviourtype behaviorname interaction interactiontype activity activitytype".split(),
        ["type", "kind", "btag"],
    ),
    "entity": (["entity", "entityid"], []),
}


@lru_cache(2 * MAX_COLUMNS)
def _normalize_column_name(column_name: str) -> str:
    """Normalize a name, and strip the type that RecBole writes after a colon."""
    name, _, dtype = normalize_name(column_name).partition(":")
    return name if dtype in ("", "token", "float", "tokenseq") else normalize_name(column_name)


def find_column(
    column_names: Sequence[str],
    role: str,
    name: str | None = None,
    used_indices: Sequence[int] = (),
) -> list[int]:
    """Return the indices of the columns that match `name` or, by default, `role`."""
    if name is not None and name in column_names:
        return [index for index, column_name in enumerate(column_names) if column_name == name]
    # RecBole's id columns take precedence.
    if name is None and f"{role}_id:token" in column_names:
        return [column_names.index(f"{role}_id:token")]
    for names in [[name]] if name is not None else _CONVENTIONAL_NAMES[role]:
        keys = set(map(_normalize_column_name, names))
        matches = [
            index
            for index, column_name in enumerate(column_names)
            if _normalize_column_name(column_name) in keys
        ]
        if matches := [index for index in matches if index not in used_indices]:
            return matches
    return []


def has_conventional_name(column_name: str, role: str) -> bool:
    """Return whether `column_name` is among the first-choice names for `role`."""
    return _normalize_column_name(column_name) in map(
        _normalize_column_name, _CONVENTIONAL_NAMES[role][0]
    )


def choose_columns(
    column_names: Sequence[str],
    requested_names: Mapping[str, str | None],
    required: Sequence[str],
    file: object,
) -> dict[str, int]:
    """Return each role's column index. A role that `requested_names` maps to None is detected."""
    indices: dict[str, int] = {}
    for role, name in sorted(requested_names.items(), key=lambda pair: pair[1] is None):
        option = f"--{role.partition(':')[0]}"
        matches = find_column(
            column_names, role, name, list(indices.values()) if name is None else ()
        )
        if len(matches) > 1:
            listed_names = " and ".join(repr(column_names[index]) for index in matches)
            advice = f"Name one with {option}." if name is None else "Rename one of them."
            raise RecproofError(
                f"{file}: the columns {listed_names} could each be the {role}. {advice}"
            )
        if matches:
            indices[role] = matches[0]
        elif name is not None and (name.lower() != NONE or role in required):
            raise RecproofError(
                f"{file}: {option}: {format_unknown_name('column', name, column_names)}"
            )
        elif role in required:
            listed_names = ", ".join(map(repr, column_names[:20]))[:400]
            raise RecproofError(
                f"{file}: found no {role} column among {listed_names}. Name it with {option}. If "
                "the file has no header, give one, as in --header user,item,rating,time, or its "
                "--format."
            )
    return indices
