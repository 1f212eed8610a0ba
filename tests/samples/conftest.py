"""Tests over logs that are not part of this repository. See CONTRIBUTING.md for the folder's layout."""

import os
from pathlib import Path

import pytest


@pytest.fixture
def samples():
    if not (folder := os.environ.get("DSH_EBB_SAMPLE_LOGS")):
        pytest.skip("DSH_EBB_SAMPLE_LOGS is not set")
    return Path(folder)
