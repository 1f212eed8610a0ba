"""The real engine, but a step of an agent without `compress` never ends, and leaves its pid as a file."""

import os
import sys
import threading
from pathlib import Path

from dsh_ebb.engine.__main__ import main
from dsh_ebb.services import steps

before_step = steps.before_step


def slowly(context):
    if not context.facts.can_compress:
        Path(sys.argv[1], str(os.getpid())).touch()
        threading.Event().wait()
    return before_step(context)


if __name__ == "__main__":
    steps.before_step = slowly
    main()
