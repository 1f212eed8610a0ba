"""The repository as a bundle in a profile, on a machine whose programs a test chooses."""

import shutil
import sys
import time
from pathlib import Path

from tests.setup.profiles import make_profile, write

REPOSITORY = Path(__file__).parents[2]
BUNDLED = ["package.json", "pyproject.toml", "README.md", "LICENSE", "app", "domain", "infra", "projections"]

# It installs nothing, and links to the Python that runs the tests. `.ci/check-install` uses the real uv.
STAND_IN_UV = f"""#!/bin/sh
here=$(dirname "$0")
for last; do :; done
case "$1" in
  venv) mkdir -p "$last/bin" ;;
  pip)
    echo "$last" >>"$here/installs"
    test -e "$last/pyproject.toml" || test -f "$last" || exit 9
    while [ -e "$here/hold" ]; do sleep 0.05; done
    if [ -e "$here/fault" ]; then cat "$here/fault" >&2; exit 1; fi
    printf '#!/bin/sh\\nexec "{sys.executable}" "$@"\\n' >"$5" && chmod +x "$5" ;;
esac
"""


class Machine:
    """Only what is put into `bin` is on its PATH, beside the few tools that a script needs."""

    def __init__(self, folder):
        self.bin = folder / "bin"
        self.bin.mkdir()
        for tool in ("bash", "cat", "chmod", "dirname", "mkdir", "sh", "sleep"):
            self.add(shutil.which(tool))
        self.env = {"PATH": str(self.bin), "HOME": str(folder)}
        self.hold, self.fault = self.bin / "hold", self.bin / "fault"

    def add(self, program, name=None):
        (self.bin / (name or Path(program).name)).symlink_to(program)

    def add_uv(self):
        write(self.bin / "uv", STAND_IN_UV).chmod(0o755)
        return self

    @property
    def installs(self):
        log = self.bin / "installs"
        return log.read_text().splitlines() if log.exists() else []


def add_bundle(home, profile, bundles):
    """As `dsh plugin add` leaves it. Returns the package's folder."""
    make_profile(
        home, name=profile, bundles=[*bundles, "dsh-ebb"], dependencies={"dsh-ebb": "file:elsewhere"}
    )
    package = home.profile_folder(profile) / "node_modules" / "dsh-ebb"
    package.mkdir(parents=True)
    for name in BUNDLED:
        if (source := REPOSITORY / name).is_dir():
            shutil.copytree(source, package / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(source, package)
    return package


def reply_with(host, words, line="/shake status", seconds=60, session="s"):
    """Repeat a command until its reply has these words."""
    deadline = time.monotonic() + seconds
    while words not in (reply := host.command(session, line).text):
        assert time.monotonic() < deadline, reply
        time.sleep(0.1)
    return reply


def await_engine(host, seconds=60):
    reply_with(host, "No shake is pending", seconds=seconds)
