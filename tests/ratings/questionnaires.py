"""Questionnaire runs, built from events and stored as any run is."""

import random

from tholos.runs import events
from tholos.runs.entries import Answer, Estimate, Origin, Point, RoundReport, Seat
from tholos.store import log
from tholos.store.database import open_database
from tholos.study.schema import Study

ITEMS = [
    {"id": "open", "text": "The library should open on Sundays.", "section": "Hours"},
    {"id": "monday", "text": "Sunday hours should replace Monday hours.", "section": "Hours"},
    {"id": "unpaid", "text": "Volunteers should run the building.", "section": "Staffing"},
    {"id": "year", "kind": "probability", "text": "Will it still run in a year?"},
    {"id": "visits", "kind": "quantity", "text": "Visits on a Sunday?", "unit": "visits"},
    {"id": "when", "kind": "choice", "text": "Which hours?", "options": ["Morning", "Afternoon"]},
    {
        "id": "first",
        "kind": "ranking",
        "text": "What first?",
        "options": ["Desks", "Loans", "Café"],
    },
    {"id": "else", "kind": "open", "text": "Anything else?"},
]
TITLES = ["Nurse", "Branch manager", "Student", "Treasurer", "Parent", "Councillor"]


def store(study, *rest, status="finished"):
    created = events.Created(release="0.1.0", study=study, seed=1)
    id = f"{random.getrandbits(32):08x}"
    with open_database() as database:
        log.create(database, id, log.stamp([created, *rest, events.StatusChanged(status=status)]))
    return id


def imported(rounds, *, groups=(), paired=True, texts=None, items=None, **study):
    """People's rounds, each `{item id: {panelist's number: value}}`. "?" is unable to score."""
    ids = dict.fromkeys(id for round in rounds for id in round)
    items = items or [{"id": id, "text": f"Outcome {id}"} for id in ids]
    study = Study(**{"question": "Outcomes", "protocol": "analyze", "items": items} | study)
    people = sorted({n for round in rounds for values in round.values() for n in values})
    panel = [
        Seat(id=f"p{n}", title=f"Panelist {n}", kind="human", group=dict(groups).get(n))
        for n in people
    ]
    log = [events.Seated(panel=panel)]
    for number, round in enumerate(rounds, 1):
        rows = sorted({n for values in round.values() for n in values})
        columns = {
            id: events.ImportedColumn(
                values=[None if values.get(n) == "?" else values.get(n) for n in rows],
                unable=[row for row, n in enumerate(rows) if values.get(n) == "?"],
                texts={rows.index(n): t for n, t in (texts or {}).get(id, {}).items() if n in rows},
            )
            for id, values in round.items()
        }
        asked = [item for item in study.questionnaire() if item.id in round]
        log += [
            events.RoundOpened(round=number, items=asked),
            events.RoundImported(
                round=number,
                sources=[f"round{number}.csv"],
                panelists=[f"p{n}" for n in rows],
                paired=paired,
                columns=columns,
                notes=["Left out the column Timestamp."],
            ),
        ]
    return store(study, *log)


def personas(*, extra="", distilled=False, people=0, closed=True, amended=None):
    """Two rounds of every kind of item. `extra` is added to each text of a user or a model."""
    items = [item | {"text": item["text"] + extra} for item in ITEMS]
    items[6] = items[6] | {"options": ["Desks", "Loans", f"Café{extra}"]}
    study = Study(question=f"Open on Sundays?{extra}", model="fake", panel=6, items=items, rounds=2)
    panel = [
        Seat(
            id=f"p{n}",
            title=title + extra,
            emoji="📚",
            background=f"Lives in the town.{extra}",
            group=("staff" if n % 2 else "public") + extra,
            kind="human" if n <= people else "model",
        )
        for n, title in enumerate(TITLES, 1)
    ]
    log, first = [events.Seated(panel=panel)], study.questionnaire()
    origins = {}
    if distilled:
        study = study.model_copy(update={"distill": 3, "items": []})
        said = [
            Answer(id=f"A1.{n}", panelist=f"p{n}", text=f"View {n}.{extra}") for n in range(1, 7)
        ]
        point = Point(text=f"Sundays matter.{extra}", answers=["A1.1", "A1.2"])
        log += [events.Answered(round=1, answer=answer) for answer in said]
        log += [
            events.RoundClosed(round=1, counted=[answer.id for answer in said]),
            events.Reported(round=1, report=RoundReport(summary="Split.", agreements=[point])),
        ]
        first = first[:3]
        origins = {item.id: Origin(how="distilled", answers=["A1.1", "A1.4"]) for item in first}
    start = 1 + distilled
    reworded = first[1].model_copy(update={"text": f"Close on Mondays instead.{extra}"})
    proposed = first[1].model_copy(update={"id": "trial", "text": f"Try it for a year.{extra}"})
    changes = {
        "monday": Origin(how="reworded"),
        "trial": Origin(how="proposed", answers=[f"A{start}.1/open"]),
    }
    log += _round(start, first, origins, extra)
    if amended:
        log.append(events.Amended(study=Study(**study.model_dump() | amended)))
    log += _round(start + 1, [reworded, *first[2:], proposed], changes, extra)
    if not closed:
        return store(study, *log[:-5], status="paused")
    return store(study, *log, events.Stopped(reason="round_limit"))


def _round(number, items, origins, extra):
    answers = []
    for n in range(1, 7):
        values = {
            "open": 7 + n % 3,
            "monday": [2, 8, 3, 7, 5, 9][(n + number) % 6],
            "unpaid": 1 + n % 2 + (number == 1) * n // 2,
            "trial": 8,
            "year": 0.3 + n / 10 / number,
            "visits": Estimate(lower=50 * n, best=200 + 100 * n / number, upper=1000),
            "when": "Afternoon" if n > 1 else "Morning",
            "first": [*(["Loans", "Desks"] if n < 3 else ["Desks", "Loans"]), f"Café{extra}"],
        }
        for item in items:
            said = {"value": values.get(item.id), "text": f"Reason {n} on {item.id}.{extra}"}
            if (n, item.id) == (6, "monday"):
                said = {"status": "failed", "error": "empty reply"}
            id = f"A{number}.{n}/{item.id}"
            answers.append(Answer(id=id, panelist=f"p{n}", item=item.id, **said))
    return [
        events.RoundOpened(round=number, items=items, origins=origins),
        *(events.Answered(round=number, answer=answer) for answer in answers),
        events.RoundClosed(round=number, counted=[a.id for a in answers if a.status != "failed"]),
    ]
