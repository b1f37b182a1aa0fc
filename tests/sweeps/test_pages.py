import tholos
from tests.web.serving import serving


def test_a_large_sweep_is_one_line_at_home_and_pages_of_runs(sweep, server):
    result = sweep(questions=["<b>One?</b>", "Two?"], repeats=30, max_tokens=6000)
    here, finished = f"/sweeps/{result.id}", result.counts["finished"]
    with serving("fake", server.url) as app:
        get = app.http.get
        home = get("/").text
        assert f'href="{here}"' in home
        assert f"{finished} of 60 runs finished" in home
        assert 'href="/runs/' not in home

        pages = [get(here, params=query).text for query in ({}, {"at": 2}, {"only": "finished"})]
        assert [page.count('href="/runs/') for page in pages] == [50, 10, finished]
        assert "Out of budget" in pages[0]
        assert "&lt;b&gt;One?" in pages[0]
        assert "How far to trust this" in get(f"{here}/report").text
        assert get(f"{here}/download.csv").text.count("\n") == 61
        assert get(f"/runs/{result.runs[0].id}").status_code == 200
        assert get(f"/runs/{result.runs[-1].id}").status_code == 200
        assert get("/sweeps/sfff").status_code == 404
        assert app.client().get(here).status_code == 401

        assert app.submit(f"{here}/delete").json() == {"location": "/"}
    assert tholos.list_runs() == []
