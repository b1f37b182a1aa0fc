import csv
import json
import re
from html.parser import HTMLParser
from pathlib import Path

import docx
import pytest
from markdown_it import MarkdownIt

import tholos
from tests.conftest import PANEL
from tests.loopback import Reply

MARKUP = '<script>alert(1)</script><img src=x onerror=y> ![i](http://x/i.png) [l](javascript:z) "'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data

    def values(self, *names):
        return {value for name, value in self.attributes if name in names}


def test_the_page_has_its_parts_in_order_and_every_citation_resolves(delphi):
    result = delphi(output="report.html")
    page = Page(result.report_path.read_text())

    parts = ["Conclusion", "no experience and no stakes", "may be artificial", "The panel\n"]
    parts += ["Convergence\n", "The rounds\n", "Transcript\n", "Method\n"]
    places = [page.text.index(part) for part in parts]
    assert places == sorted(places)
    assert all(answer.text in page.text for round in result.rounds for answer in round.answers)
    links = {link.removeprefix("#") for link in page.values("href", "src")}
    assert {"A1.1", "report-1", "Method"} <= links <= page.values("id")
    assert "127.0.0.1" not in page.text


def test_every_format_has_the_same_sections_and_word_has_the_charts(tmp_path):
    run = tholos.import_run(Path(__file__).parents[1] / "store" / "formats" / "1.jsonl").id
    html, markdown, word = (
        tholos.write_report(run, tmp_path / f"a.{suffix}") for suffix in ("html", "md", "docx")
    )
    html, markdown, word = html.read_text(), markdown.read_text(), docx.Document(word)

    sections = re.findall(r"<h2[^>]*>(.*)</h2>", html)
    assert {"Convergence", "The rounds"} < set(sections)
    assert re.findall(r"^## (.*)", markdown, re.MULTILINE) == sections
    assert [each.text for each in word.paragraphs if each.style.name == "Heading 1"] == sections
    assert len(word.inline_shapes) == html.count('<div class="chart') == 2


@pytest.mark.parametrize("suffix", ["html", "md"])
def test_text_from_users_and_models_stays_text(delphi, server, suffix):
    escaped = json.dumps(MARKUP)[1:-1]
    server.script = lambda call: server.usual(call).replace(
        "Text", escaped if call.schema else MARKUP
    )
    panel = [{"title": MARKUP, "background": MARKUP, "beliefs": MARKUP, "emoji": "<img>"}, *PANEL]

    result = delphi(MARKUP, panel=panel, context=MARKUP, output=f"report.{suffix}")

    written = result.report_path.read_text()
    for html in [written if suffix == "html" else MarkdownIt().render(written)]:
        page = Page(html + MarkdownIt().render(result.final_report))
        assert not page.tags & {"script", "img"}
        assert not page.values("onerror", "src")
        assert all(link.startswith("#") for link in page.values("href"))
        assert page.text.count(MARKUP) > 20


def test_an_unfinished_run_has_a_report_that_says_so(delphi, server):
    server.script = lambda call: "" if call.role != "Nurse" else None
    with pytest.raises(tholos.RunFailed):
        delphi()

    text = Page(tholos.write_report("last").read_text()).text

    assert "None yet: this run is failed" in text
    assert text.count("No answer: the call failed") == 3


def test_a_report_that_cannot_be_written_there_goes_to_the_store(delphi, tmp_path):
    Path("file").touch()
    assert delphi(output="file/report.html").report_path.parent == tmp_path / "home" / "reports"


def test_no_cell_of_the_table_is_a_formula(delphi, server):
    server.script = lambda call: None if call.schema else '=HYPERLINK("x"), é\nand more'
    delphi()

    with tholos.export("last", "answers.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))

    assert len(rows) == 8
    assert rows[0]["text"] == '\'=HYPERLINK("x"), é\nand more'


def test_a_failed_answer_names_no_server(delphi, server):
    server.script = lambda call: Reply(status=503, error="Busy") if call.role == "Nurse" else None
    report = delphi(rounds=1).report_path.read_text()
    assert "fake answered 503" in report and server.root not in report
