"""Contract tests that every model must pass, for bundled models and plugins. They need pytest."""

import pytest

pytest.register_assert_rewrite("recproof.testing.suite")

from recproof.testing.suite import ModelCase, ModelContract  # noqa: E402

__all__ = ["ModelCase", "ModelContract"]
