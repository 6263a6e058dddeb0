"""Reads the fixtures that release 1 wrote."""

import json
import tarfile
from pathlib import Path

import pytest

FIXTURE_DIRECTORY = Path(__file__).with_name("format1")


def extract_archive(name, output_directory):
    with tarfile.open(FIXTURE_DIRECTORY / f"{name}.tar.xz") as archive:
        archive.extractall(output_directory)
    return output_directory / name


def read_expected(name):
    return json.loads((FIXTURE_DIRECTORY / f"{name}.json").read_bytes())


def assert_outputs_match(actual, expected):
    """Floats may differ by float32 rounding between library versions and processors."""
    assert actual.keys() == expected.keys()
    for method, columns in expected.items():
        for name, values in columns.items():
            assert actual[method][name] == pytest.approx(values, abs=1e-4), (method, name)
