"""A panelist with no JavaScript, who sends whatever the page's form holds."""

from dataclasses import dataclass

import lxml.html


@dataclass
class Page:
    status: int
    html: str

    @property
    def text(self):
        return " ".join(lxml.html.fromstring(self.html).body.text_content().split())

    def fields(self, form=0):
        found = {}
        for name, value in lxml.html.fromstring(self.html).forms[form].form_values():
            found.setdefault(name, []).append(value or "")
        return {name: values if len(values) > 1 else values[0] for name, values in found.items()}


class Visitor:
    def __init__(self, app, url):
        self.http, self.url = app.client(Accept="text/html"), url

    def open(self, query=""):
        return self._page(self.http.get(self.url + query))

    def post(self, path="", **fields):
        return self._page(self.http.post(self.url + path, data=fields, follow_redirects=True))

    def join(self, **background):
        return self.post("/consent", agree="on", **background)

    def submit(self, page=None, **fields):
        """`q1_text` stands for the field `q1-text`."""
        page = page or self.join()
        return self.post(**page.fields() | {n.replace("_", "-"): v for n, v in fields.items()})

    def _page(self, response):
        return Page(response.status_code, response.text)


def visitors(app, id):
    links = app.http.get(f"/api/runs/{id}/invitations").json()
    return [Visitor(app, each["url"]) for each in links]
