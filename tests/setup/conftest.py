import pytest

from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.setup import install


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "家 home")


@pytest.fixture
def skip_engine_start(monkeypatch):
    """Tests of the files alone need not wait for an engine to start at each install."""
    monkeypatch.setattr(install, "engine_protocol", lambda command: 1)
