"""A coordinate search over a small grid, which assumes one minimum along each setting."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

Values = dict[str, Any]


def search_grid(
    grid: Mapping[str, Sequence[Any]],
    starts: Sequence[Values],
    compute_loss: Callable[[Values], float],
) -> Values:
    """Return the values with the lowest loss. Of equal losses, the first one evaluated wins.

    Each setting moves from its value in the best of `starts` through its grid until the loss rises.
    A setting that is not numeric takes every grid value.
    """
    losses = list(map(compute_loss, starts))
    best_values, best_loss = starts[losses.index(min(losses))], min(losses)
    for name, values in grid.items():
        initial_value = best_values[name]
        for path in _list_paths(values, initial_value):
            for value in path:
                candidate = best_values | {name: value}
                loss = (
                    losses[starts.index(candidate)]
                    if candidate in starts
                    else compute_loss(candidate)
                )
                if loss < best_loss:
                    best_values, best_loss = candidate, loss
                elif loss > best_loss and math.isfinite(best_loss):
                    break
            if _is_number(initial_value) and best_values[name] != initial_value:
                break
    return best_values


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float)


def _list_paths(values: Sequence[Any], initial_value: Any) -> list[list[Any]]:
    """Return the sequences of values that lead away from `initial_value`."""
    if not all(map(_is_number, [initial_value, *values])):
        return [[value] for value in values if value != initial_value]
    return [
        sorted(value for value in values if value > initial_value),
        sorted((value for value in values if value < initial_value), reverse=True),
    ]
