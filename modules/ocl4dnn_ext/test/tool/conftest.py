import contextlib

import pytest

pytest.register_assert_rewrite("harness")

from harness import Tool  # noqa: E402


@pytest.fixture
def tool(tmp_path):
    with contextlib.closing(Tool(tmp_path)) as runner:
        yield runner
