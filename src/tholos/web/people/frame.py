"""What the owner's pages of a study with people share."""

from typing import Annotated

from fastapi import Depends, HTTPException

from tholos.web.site import Here, RunId


def _with_people(site: Here, id: RunId) -> str:
    with site.mirror(id).current() as run:
        if run.study.has_people:
            return id
    raise HTTPException(404, "This run has no people on its panel.")


StudyId = Annotated[str, Depends(_with_people)]
