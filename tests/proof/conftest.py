import pytest

from tests.testbed import Host, ScriptedModel


@pytest.fixture(scope="package")
def judge(tmp_path_factory):
    """A host without dsh-ebb: a log must open and go on even after an uninstall."""
    with (
        ScriptedModel(keep=1) as model,
        Host(tmp_path_factory.mktemp("judge"), model, upload_log=False) as host,
    ):
        yield host
