import os
from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite(
    *(f"tests.proof.{name}" for name in ("judge", "machine", "oracle", "reenactment"))
)

from tests.support.lab import Lab  # noqa: E402 - a module must be registered before its first import

# The CLI and DSH follow the system's language, and most assertions are in English.
os.environ["LC_ALL"] = "C.UTF-8"


@pytest.fixture(autouse=True, scope="session")
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DSH_EBB_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def start(tmp_path):
    """Starts the real host with the plugin. Every session in it is reopened when the test ends."""
    with ExitStack() as labs:

        def start_lab(config=None, **options):
            lab = Lab(tmp_path / "家 home", config, **options)
            labs.callback(lab.close)
            return lab

        yield start_lab


@pytest.fixture
def lab(start):
    return start()
