import os
import shutil

import pytest


def tool(*names):
    """The first of these programs that is installed."""
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        missing = pytest.fail if os.environ.get("ATTNPROOF_REQUIRE_TOOLS") else pytest.skip
        missing(f"{names[0]} is not installed")
    return found
