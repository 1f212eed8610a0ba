from pathlib import Path

import pytest

from tests.testbed import Host, ScriptedModel, plugin_row

FAULTS = plugin_row("faults", Path(__file__).parents[1] / "support" / "faults.mjs")


@pytest.fixture(scope="package", params=["sdk-minimal", "sdk"])
def bare(request, tmp_path_factory):
    """A host without dsh-ebb, shared by the tests of one profile."""
    home = tmp_path_factory.mktemp("家 home")
    with ScriptedModel() as model, Host(home, model, request.param, patches=[FAULTS]) as host:
        yield host


@pytest.fixture
def name(request):
    """A session id that no other test uses."""
    return request.node.name
