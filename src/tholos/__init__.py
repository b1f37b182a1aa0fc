"""Put a question to a panel, in rounds, and learn what it agrees on and how far to trust that.

The names below are the whole public interface. They load on first use, so that importing
Tholos, and `tholos --help`, stay quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tholos.errors import InputError, TholosError

if TYPE_CHECKING:
    from tholos.api.comparing import compare
    from tholos.api.documents import export, import_run, write_report
    from tholos.api.estimating import estimate
    from tholos.api.forking import fork
    from tholos.api.joining import edit_panel, extend, say
    from tholos.api.running import RunFailed, debate, delphi, resume, run
    from tholos.api.runs import cancel, delete, list_runs, pause, show
    from tholos.audits.api import audit
    from tholos.backups.api import backup, restore
    from tholos.people.roster import invitations
    from tholos.results.result import Result
    from tholos.screening.api import screen
    from tholos.screening.search_files import records
    from tholos.surveys.api import analyze
    from tholos.sweeps.api import sweep
    from tholos.sweeps.cluster.start import worker

__all__ = [
    "InputError",
    "Result",
    "RunFailed",
    "TholosError",
    "analyze",
    "audit",
    "backup",
    "cancel",
    "compare",
    "debate",
    "delete",
    "delphi",
    "edit_panel",
    "estimate",
    "export",
    "extend",
    "fork",
    "import_run",
    "invitations",
    "list_runs",
    "pause",
    "records",
    "restore",
    "resume",
    "run",
    "say",
    "screen",
    "show",
    "sweep",
    "worker",
    "write_report",
]

_MODULES = {
    "Result": "tholos.results.result",
    "RunFailed": "tholos.api.running",
    "analyze": "tholos.surveys.api",
    "audit": "tholos.audits.api",
    "backup": "tholos.backups.api",
    "cancel": "tholos.api.runs",
    "compare": "tholos.api.comparing",
    "debate": "tholos.api.running",
    "delete": "tholos.api.runs",
    "delphi": "tholos.api.running",
    "edit_panel": "tholos.api.joining",
    "estimate": "tholos.api.estimating",
    "export": "tholos.api.documents",
    "extend": "tholos.api.joining",
    "fork": "tholos.api.forking",
    "import_run": "tholos.api.documents",
    "invitations": "tholos.people.roster",
    "list_runs": "tholos.api.runs",
    "pause": "tholos.api.runs",
    "records": "tholos.screening.search_files",
    "restore": "tholos.backups.api",
    "resume": "tholos.api.running",
    "run": "tholos.api.running",
    "say": "tholos.api.joining",
    "screen": "tholos.screening.api",
    "show": "tholos.api.runs",
    "sweep": "tholos.sweeps.api",
    "worker": "tholos.sweeps.cluster.start",
    "write_report": "tholos.api.documents",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'tholos' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return list(__all__)
