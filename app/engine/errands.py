"""Long work that no session waits for. The shim runs each piece in an engine process of its own."""

from dsh_ebb.domain.base.frozen import Json
from dsh_ebb.domain.settings.config import Config
from dsh_ebb.engine.protocol import EstimateLean, IndexWorkspace, Reply
from dsh_ebb.infra.dsh.logfile import LogFile
from dsh_ebb.services.cost import lean_against_none
from dsh_ebb.services.session import OpenSession
from dsh_ebb.views.tab import lean
lazy from dsh_ebb.services.workspace import Workspace


def errand_for(session: OpenSession) -> Json | None:
    header, folder = session.replay.header, session.facts.sessions_folder
    if not (session.needs_indexing and folder and header.cwd):
        return None
    return IndexWorkspace(sessions_folder=folder, workspace=header.cwd, session_id=header.id).to_json()


def index_workspace(request: IndexWorkspace) -> Reply:
    Workspace(request.sessions_folder, request.workspace, request.session_id).index()
    return Reply()


def estimate_lean(request: EstimateLean) -> Reply:
    relative_cost = lean_against_none(LogFile(request.path), Config.parse(request.config).settings)
    return Reply(view=lean.estimate(relative_cost, request.language).to_json())
