"""One package per model: `__init__` defines its `Settings`, and `model` its `Model`."""
