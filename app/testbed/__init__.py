"""The real host with a scripted model, for the demo, the tests and the benchmarks."""

from dsh_ebb.testbed.driver import HostError, emit, filler
from dsh_ebb.testbed.host import Host, plugin_row
from dsh_ebb.testbed.model import ScriptedModel
from dsh_ebb.testbed.synthetic import generate
from dsh_ebb.testbed.wire import OVERFLOW, Call, Failure, Reply, Request

__all__ = [
    "OVERFLOW",
    "Call",
    "Failure",
    "Host",
    "HostError",
    "Reply",
    "Request",
    "ScriptedModel",
    "emit",
    "filler",
    "generate",
    "plugin_row",
]
