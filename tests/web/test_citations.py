import pytest

from tests.web.browsing import EVIDENCE
from tholos.web.run.citation import highlighted


@pytest.mark.parametrize(
    ("passage", "quote", "html"),
    [
        ("Visits rose, by 14%.", "visits rose by 14%", "<mark>Visits rose, by 14</mark>%."),
        ("The ﬁrst week-\nend.", "first weekend", "The <mark>ﬁrst week-\nend</mark>."),
        ("It rose, and fell.", "rose … fell", "It <mark>rose</mark>, and <mark>fell</mark>."),
        ("<b>Große</b> & Co", "GROSSE", "&lt;b&gt;<mark>Große</mark>&lt;/b&gt; &amp; Co"),
        ("Not <here>.", "", "Not &lt;here&gt;."),
    ],
)
def test_a_quote_is_highlighted_as_the_source_has_it(passage, quote, html):
    assert highlighted(passage, quote) == html


def test_a_citation_with_no_source_says_what_was_wrong(app, server):
    said = 'It is known [E7]. The report says "all of the shops closed down for good".'
    server.script = lambda call: said if call.shape is None else None
    form = {"question": "Should cities ban cars?", "protocol": "debate", "debate_rounds": "1"}
    run = app.submit("/runs", {"files": ("trial.txt", EVIDENCE)}, **form).json()["location"]
    app.stopped("last")
    pages = [app.http.get(f"{run}/citation?answer=T1.1&number={n}").text for n in (1, 2)]
    assert "cited a passage that it was never shown" in pages[0]
    assert "The quote is in no passage that the model was shown" in pages[1]
