"""Runs a shake with what is installed in a home's `sdk` profile. It takes the home, and a PATH for DSH."""

import sys
import time
from pathlib import Path

from tests.setup.bundles import await_engine
from tests.setup.test_on_host import assert_a_shake_works
from tests.testbed import Host, ScriptedModel

if __name__ == "__main__":
    home, path = sys.argv[1:]
    started = time.monotonic()
    with ScriptedModel() as model, Host(Path(home), model, "sdk", env={"PATH": path}) as host:
        host.open("s")
        await_engine(host, seconds=600)
        print(f"{Path(home).name}: the engine answered after {time.monotonic() - started:.0f} s")
        assert_a_shake_works(host)
