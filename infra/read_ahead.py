"""Replays a log file in the background while DSH is still opening it, so that the two waits overlap."""

from contextlib import suppress
from threading import Event, Thread

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.infra.replay import Replay


class ReadAhead:
    def __init__(self, log: LogFile) -> None:
        self._result: tuple[Replay, Json] | None = None
        self._is_wanted = Event()
        self._thread = Thread(target=self._replay, args=[log], daemon=True)
        self._thread.start()

    def take(self) -> tuple[Replay, Json] | None:
        """Stop, and give the replay as far as it has got, with the last row in it."""
        self._is_wanted.set()
        self._thread.join()
        return self._result

    def abandon(self) -> None:
        if taken := self.take():
            taken[0].release()

    def _replay(self, log: LogFile) -> None:
        # After any failure the shim sends every event itself, and a real fault is reported then.
        with suppress(Exception):
            if log.header.is_older:
                return  # DSH is about to migrate it, and only what DSH makes of it may be built on.
            replay, row = Replay(header=log.header), None
            for row in log.rows_as_host_reads(lambda _: None):
                replay.feed([row])
                if self._is_wanted.is_set():
                    break
            self._result = (replay, row) if row else None
