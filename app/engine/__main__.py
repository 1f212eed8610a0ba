"""The engine process, as the shim starts it."""

import gc
import os
import signal
import sys

from dsh_ebb.engine.service import Engine
from dsh_ebb.infra.diagnostics import log_to
from dsh_ebb.infra.dsh.home import Home
from dsh_ebb.infra.stdio import serve

_READ_BUFFER = 1 << 18


def main() -> None:
    # Ctrl-C reaches the whole process group; we go when the host closes our input.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    log_to(Home.locate(None).diagnostics_path)
    engine = Engine()
    # A replay allocates a great deal and leaves no cycles behind, so collections would find nothing.
    gc.freeze()
    gc.set_threshold(200_000)
    with os.fdopen(sys.stdin.fileno(), "rb", buffering=_READ_BUFFER) as source:
        serve(engine.begin, engine.refuse, source, sys.stdout.buffer)


if __name__ == "__main__":
    main()
