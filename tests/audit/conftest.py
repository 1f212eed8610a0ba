import sys
from dataclasses import dataclass

import pytest

from dsh_ebb import cli
from dsh_ebb.infra.index.file import CACHE_VARIABLE


@dataclass
class Run:
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    folder = tmp_path / "缓存 #1?%20" if sys.platform != "win32" else tmp_path / "缓存 #1%20"
    monkeypatch.setenv(CACHE_VARIABLE, str(folder))
    return folder


@pytest.fixture
def home(tmp_path):
    return tmp_path / "家 home"


@pytest.fixture
def run(home, monkeypatch, capfd):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["dsh-ebb", *map(str, arguments), "--home", str(home)])
        monkeypatch.setattr(sys, "stdout", sys.stdout)  # The command puts its own in place.
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        return Run(stopped.value.code, *capfd.readouterr())

    return run
