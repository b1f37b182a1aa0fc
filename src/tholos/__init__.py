"""Put a question to a panel, in rounds, and learn what it agrees on and how far to trust that.

The names below are the whole public interface. They load on first use, so that importing
Tholos, and `tholos --help`, stay quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tholos.errors import InputError, TholosError

if TYPE_CHECKING:
    from tholos.app.compare import compare
    from tholos.app.estimate import estimate
    from tholos.app.export import export, import_run, write_report
    from tholos.app.fork import fork
    from tholos.app.join import edit_panel, extend, say
    from tholos.app.result import Result
    from tholos.app.runs import cancel, delete, list_runs, pause, show
    from tholos.app.start import RunFailed, debate, delphi, resume, run
    from tholos.audits.api import audit
    from tholos.backups.api import backup, restore
    from tholos.people.roster import invitations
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
    "Result": "tholos.app.result",
    "RunFailed": "tholos.app.start",
    "analyze": "tholos.surveys.api",
    "audit": "tholos.audits.api",
    "backup": "tholos.backups.api",
    "cancel": "tholos.app.runs",
    "compare": "tholos.app.compare",
    "debate": "tholos.app.start",
    "delete": "tholos.app.runs",
    "delphi": "tholos.app.start",
    "edit_panel": "tholos.app.join",
    "estimate": "tholos.app.estimate",
    "export": "tholos.app.export",
    "extend": "tholos.app.join",
    "fork": "tholos.app.fork",
    "import_run": "tholos.app.export",
    "invitations": "tholos.people.roster",
    "list_runs": "tholos.app.runs",
    "pause": "tholos.app.runs",
    "records": "tholos.screening.search_files",
    "restore": "tholos.backups.api",
    "resume": "tholos.app.start",
    "run": "tholos.app.start",
    "say": "tholos.app.join",
    "screen": "tholos.screening.api",
    "show": "tholos.app.runs",
    "sweep": "tholos.sweeps.api",
    "worker": "tholos.sweeps.cluster.start",
    "write_report": "tholos.app.export",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'tholos' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return list(__all__)
