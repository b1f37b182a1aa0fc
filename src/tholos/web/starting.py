"""Start a run for a request, which may name no file here and send no stored key elsewhere."""

import re
import shutil
from collections.abc import Mapping, Sequence
from typing import Any

from starlette.datastructures import UploadFile

from tholos.api import running
from tholos.api.studies import declare_fields
from tholos.errors import InputError
from tholos.models.names import names_provider
from tholos.store.database import uploads_of
from tholos.study.schema import Study
from tholos.study.source import StudySource
from tholos.text.urls import is_url
from tholos.web import uploads
from tholos.web.site import Site

_HUB_MODEL = re.compile(r"local:\w[\w.-]*/\w[\w.-]*(?<!\.gguf)", re.IGNORECASE)


def requested_study(site: Site, fields: Mapping[str, Any]) -> Study:
    # The checks read the study as it will be used, cleaned and with its short forms written out,
    # and they come before anything that would tell whether a file exists.
    study = StudySource(fields).study()
    choices = [study.facilitator, *([] if isinstance(study.panel, int) else study.panel)]
    for name in [*study.model, *(choice.model for choice in choices if choice.model)]:
        check_model(site, name)
    if not all(map(is_url, study.all_evidence())):
        raise InputError(
            "evidence: a request cannot name a file on the server. Give an address that begins "
            "with https://, or upload the file on the home page."
        )
    servers = {study.base_url, *(choice.base_url for choice in choices)} - {None, site.base_url}
    models = study.model or ([site.model] if study.model_seats() else [])
    elsewhere = any(name != site.model and names_provider(name) for name in models)
    settled = {
        "model": models,
        "base_url": study.base_url or (None if elsewhere or not models else site.base_url),
        "send_key": study.send_key and not servers,
    }
    return declare_fields({**fields, **settled})


def check_model(site: Site, name: str) -> None:
    if name.startswith("local:") and name != site.model and not _HUB_MODEL.fullmatch(name):
        raise InputError(
            "model: a request cannot name a file on the server. Write local:OWNER/REPO, or give "
            "the file to `tholos serve --model`."
        )


def with_uploads(study: Study, id: str) -> Study:
    return study.model_copy(update={"evidence": [*study.evidence, str(uploads_of(id))]})


def start(site: Site, study: Study, files: Sequence[UploadFile] = (), id: str = "") -> str:
    id = id or running.new_id()
    with site.runner.taking_up(id):
        try:
            if files:
                uploads.save(files, uploads_of(id))
            running.create(with_uploads(study, id) if files else study, id)
        except Exception:
            shutil.rmtree(uploads_of(id), ignore_errors=True)
            raise
    return id
