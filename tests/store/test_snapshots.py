"""The results and reports of the format fixtures keep their figures.

After a deliberate change, write them anew with `python -m tests.store.test_snapshots`.
"""

import json
import os
import re
import tempfile
from pathlib import Path

import docx
import lxml.html
import pytest

import tholos

FORMATS = Path(__file__).with_name("formats")
SNAPSHOTS = Path(__file__).with_name("snapshots")
LOGS = sorted(FORMATS.glob("*.jsonl"))


def text_of(report):
    if report.suffix == ".md":
        return report.read_text(encoding="utf-8").replace("\\", "")
    if report.suffix == ".docx":
        return " ".join(node.text or "" for node in docx.Document(report).element.xpath("//w:t"))
    body = lxml.html.fromstring(report.read_text(encoding="utf-8")).body
    return " ".join(body.xpath(".//text()[not(ancestor::svg)]"))


def figures(text):
    text = re.sub(r"(Table|Figure) \d+\.", "", " ".join(text.split()))
    return sorted(set(re.findall(r"(?<![\w.])\d[\d,]*(?:\.\d+)?(?:%| of \d+)?(?<!,)", text)))


def snapshot(log, folder):
    result = tholos.import_run(log)
    taken = {"result": result.model_dump(mode="json")}
    for suffix in ("html", "docx", "md"):
        taken[suffix] = figures(text_of(tholos.write_report(result.id, folder / f"a.{suffix}")))
    return json.loads(json.dumps(taken), parse_float=lambda digits: round(float(digits), 8))


def lacking(now, then, path="result"):
    """Where `now` departs from `then`. A result may gain keys."""
    if isinstance(then, dict) and isinstance(now, dict):
        return [each for key in then for each in lacking(now.get(key), then[key], f"{path}.{key}")]
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        return [each for pair in zip(now, then, strict=True) for each in lacking(*pair, path)]
    return [] if now == then else [(path, now, then)]


@pytest.mark.parametrize("log", LOGS, ids=lambda log: log.stem)
def test_a_fixture_keeps_its_figures(log, tmp_path):
    now, then = snapshot(log, tmp_path), json.loads((SNAPSHOTS / f"{log.stem}.json").read_text())

    assert lacking(now["result"], then["result"]) == []
    for suffix in ("html", "docx", "md"):
        assert (suffix, set(then[suffix]) - set(now[suffix])) == (suffix, set())


if __name__ == "__main__":
    SNAPSHOTS.mkdir(exist_ok=True)
    for log in LOGS:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["THOLOS_HOME"] = scratch
            taken = snapshot(log, Path(scratch))
        lines = [f"{json.dumps(name)}: {json.dumps(part)}" for name, part in taken.items()]
        (SNAPSHOTS / f"{log.stem}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
