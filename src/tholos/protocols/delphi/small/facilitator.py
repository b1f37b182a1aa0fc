"""The facilitator for small models, which quotes and never paraphrases.

Asked to summarise, a small model ties points to answers that say the opposite. So code groups
the answers' own sentences, and the model only pairs opposites and words the questions.
"""

from collections import Counter
from dataclasses import dataclass, field

from pydantic import BaseModel

from tholos.models.prompt import Message, Prompt
from tholos.models.replies import parse, schema_of
from tholos.panels.small.outlines import phrases_for
from tholos.panels.templates import render
from tholos.protocols.delphi.condense import anonymous_answers
from tholos.protocols.delphi.small.claims import Statement, statements
from tholos.runs.entries import Disagreement, FinalReport, Key, Point, Question, RoundReport
from tholos.runs.events import Concluded, Drafted, Event, Reported
from tholos.runs.run import Round, Run
from tholos.runs.steps import Ask, Decide, Step
from tholos.text.plain import capitalise, clip, count

MOST_QUESTIONS = 2
MOST_CLAIMS_PAIRED = 18
_SYSTEM = Message("system", "You are the neutral facilitator of a role-played panel.")


@dataclass
class _Claim:
    statement: Statement
    answers: list[str] = field(default_factory=list)

    @property
    def point(self) -> Point:
        return Point(text=self.statement.quote, answers=self.answers)


class _Opposite(BaseModel):
    opposite: str


def report_round(run: Run, round: Round) -> list[Step]:
    opposed, pairing = _opposed_pairs(run)
    if pairing:
        return pairing
    claims = _claims(run, round)
    disagreements = []
    for topic, one, other in opposed:
        both_made = one in claims and other in claims
        if both_made and set(claims[one].answers).isdisjoint(claims[other].answers):
            sides = [claims.pop(one).point, claims.pop(other).point]
            disagreements.append(Disagreement(text=topic, sides=sides))
    questions = []
    is_last_open_round = round.number >= run.study.rounds.most or run.study.distill
    for place in [] if is_last_open_round else _to_ask_about(run, disagreements):
        key = Key(round.number, "question", part=str(place))
        if key in run.drafts:
            questions.append(Question(**run.drafts[key], about=place))
        elif key not in run.failures:  # The report can do without a question that failed.
            return [_ask_for_question(run, key, disagreements[place])]
    agreements = [claim.point for claim in claims.values() if len(claim.answers) > 1]
    report = RoundReport(
        summary=_summary(agreements, disagreements),
        agreements=agreements,
        disagreements=disagreements,
        minority_views=[claim.point for claim in claims.values() if len(claim.answers) == 1],
        questions=questions,
        quoted=True,
    )
    return [Decide(Reported(round=round.number, report=report))]


def conclude(run: Run, round: Round) -> list[Step]:
    first, last = run.rounds[0].report, round.report
    assert first and last
    phrases = phrases_for(run.study)
    agreed = {statements(point.text, phrases)[0].key for point in last.agreements}
    changes = []
    for dispute in first.disagreements:
        sides = [statements(side.text, phrases)[0] for side in dispute.sides]
        for kept, dropped in (sides[:2], sides[1::-1]):
            if kept.key in agreed:
                changes.append(f"{dispute.text}: “{dropped.claim}” gave way to “{kept.claim}”.")
    proposals = [point for point in last.minority_views if point.text.startswith(phrases.suggest)]
    lone = [point for point in last.minority_views if point not in proposals]
    unmatched = [Disagreement(text="Views of one answer only", sides=lone)] if lone else []
    report = FinalReport(
        summary=last.summary,
        recommendations=last.agreements + proposals,
        dissent=last.disagreements + unmatched,
        changes=changes,
        quoted=True,
    )
    return [Decide(Concluded(report=report))]


def statements_to_rate(run: Run, round: Round) -> list[Point]:
    """Return the most shared claims first, then each answer's in turn, and opposites last."""
    claims, pairs = _claims(run, round), _opposed_pairs(run)[0]
    opposite = {a: b for _, one, other in pairs for a, b in ((one, other), (other, one))}
    rank, made = {}, Counter[str]()
    for key, claim in claims.items():
        made[claim.answers[0]] += 1
        rank[key] = (-len(claim.answers), made[claim.answers[0]])
    order = sorted(claims, key=rank.__getitem__)
    mirrors = {key for place, key in enumerate(order) if opposite.get(key) in order[:place]}
    chosen = (claims[key] for key in sorted(order, key=mirrors.__contains__))
    return [Point(text=f"{capitalise(c.statement.claim)}.", answers=c.answers) for c in chosen]


def _claims(run: Run, round: Round) -> dict[str, _Claim]:
    """Return the round's claims, each quoted with the latest reason that was given for it."""
    reasoned: dict[str, Statement] = {}
    claims: dict[str, _Claim] = {}
    for each in run.rounds[: round.number]:
        for answer in anonymous_answers(run, each):
            for statement in statements(answer.text, phrases_for(run.study)):
                if statement.has_reason or statement.key not in reasoned:
                    reasoned[statement.key] = statement
                if each is round:
                    claim = claims.setdefault(statement.key, _Claim(statement))
                    claim.answers = list(dict.fromkeys([*claim.answers, answer.label]))
    return {key: _Claim(reasoned[key], claim.answers) for key, claim in claims.items()}


def _opposed_pairs(run: Run) -> tuple[list[tuple[str, str, str]], list[Step]]:
    """Return each dispute's topic and its two claims' keys, or the step that finds them."""
    phrases = phrases_for(run.study)
    if run.disputes:
        sides = [[statements(o, phrases)[:1] for o in dispute.opinions] for dispute in run.disputes]
        return [
            (dispute.topic, one[0].key, other[0].key)
            for dispute, (one, other) in zip(run.disputes, sides, strict=True)
            if one and other
        ], []
    claims = [claim for claim in _claims(run, run.rounds[0]).values() if claim.statement.opening]
    claims = claims[:MOST_CLAIMS_PAIRED]
    chosen: dict[str, str] = {}
    for claim in claims:
        key = Key(1, "opposite", part=claim.statement.key)
        others = [other for other in claims if set(other.answers).isdisjoint(claim.answers)]
        if key in run.drafts:
            chosen[claim.statement.key] = run.drafts[key]
        elif others and key not in run.failures:
            # One at a time: the calls share a long beginning, which one slot then reads once.
            return [], [_ask_for_opposite(run, key, claim, claims, others)]
    # A single choice is often wrong; two claims that choose each other seldom are.
    mutual = [
        (one, other) for one, other in chosen.items() if one < other and chosen.get(other) == one
    ]
    wording = {claim.statement.key: claim.statement.claim for claim in claims}
    return [(capitalise(f"whether {wording[one]}"), one, other) for one, other in mutual], []


def _ask_for_opposite(
    run: Run, key: Key, claim: _Claim, claims: list[_Claim], others: list[_Claim]
) -> Ask:
    def shown(claim: _Claim) -> str:
        return capitalise(clip(claim.statement.claim, 160))

    model = run.study.facilitator_model
    choices = {shown(other): other.statement.key for other in others}

    def prompt() -> Prompt:
        listed = list(map(shown, claims))
        text = render(run.study, run.profile(model), "opposite", claims=listed, claim=shown(claim))
        schema = schema_of(_Opposite, choices={"opposite": list(choices)})
        return Prompt([_SYSTEM, Message("user", text)], 120, schema, temperature=0)

    def read(text: str) -> list[Event]:
        return [Drafted(key=key, draft=choices.get(parse(text, _Opposite).opposite))]

    return Ask(key, model, prompt, read, sources=[id for each in claims for id in each.answers])


def _to_ask_about(run: Run, disputes: list[Disagreement]) -> list[int]:
    """Return the places of disputes that share no answer, those least asked about first."""
    asked = Counter(
        round.report.disagreements[question.about].text
        for round in run.rounds
        if round.report
        for question in round.report.questions
        if question.about is not None
    )
    chosen: list[int] = []
    concerned: set[str] = set()
    for place, dispute in sorted(enumerate(disputes), key=lambda pair: asked[pair[1].text]):
        answers = {id for side in dispute.sides for id in side.answers}
        if concerned.isdisjoint(answers):
            chosen.append(place)
            concerned |= answers
    return chosen[:MOST_QUESTIONS]


def _summary(agreements: list[Point], disputes: list[Disagreement]) -> str:
    *others, last = dict.fromkeys(d.text[:1].lower() + d.text[1:] for d in disputes) or [""]
    topics = f"{', '.join(others)} and {last}" if others else last
    divided = f"The panel is divided on {topics}." if disputes else "No opposed claims were found."
    if not agreements:
        return f"{divided} No two answers make the same point."
    return f"More than one answer backs {count(len(agreements), 'point')}. {divided}"


def _ask_for_question(run: Run, key: Key, dispute: Disagreement) -> Ask:
    model = run.study.facilitator_model
    one, other = dispute.sides
    answers = one.answers + other.answers

    def prompt() -> Prompt:
        text = render(run.study, run.profile(model), "question", one=one.text, other=other.text)
        outline = [[phrases_for(run.study).how]]
        return Prompt([_SYSTEM, Message("user", text)], 100, outline=outline, temperature=0.3)

    def read(text: str) -> list[Event]:
        return [Drafted(key=key, draft={"text": text, "answers": answers})]

    return Ask(key, model, prompt, read, sources=answers)
