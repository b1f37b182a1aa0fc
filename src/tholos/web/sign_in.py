"""Trade the owner's token for a cookie, which also takes the token out of the address."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from tholos.web import access
from tholos.web.forms import Submitted
from tholos.web.layout import page
from tholos.web.site import Here, Site

router = APIRouter()


@router.get("/sign-in")
def by_link(request: Request, site: Here, token: str = "") -> Response:
    return _sign_in(request, site, token) if token else page("sign_in.html", refused=False)


@router.post("/sign-in")
def by_form(request: Request, site: Here, form: Submitted) -> Response:
    return _sign_in(request, site, form.text("token"))


def _sign_in(request: Request, site: Site, token: str) -> Response:
    if not (access.has_cookie(site, request) or access.is_token(site, request, "sign-in", token)):
        return page("sign_in.html", 401, refused=True)
    response = RedirectResponse("/", 303)
    access.give_cookie(site, response)
    return response
