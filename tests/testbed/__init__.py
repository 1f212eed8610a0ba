"""The real host with a scripted model, for tests and benchmarks. It builds on the demo's driver."""

from dsh_ebb.demo.driver import HostError, emit, filler
from dsh_ebb.demo.host import plugin_row
from dsh_ebb.demo.wire import Call, Failure, Reply, Request
from tests.testbed.host import Host
from tests.testbed.model import OVERFLOW, ScriptedModel
from tests.testbed.synthetic import generate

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
