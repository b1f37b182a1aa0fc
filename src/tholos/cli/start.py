"""`delphi`, `debate`, `run` and `resume`."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tholos.cli import options as flags
from tholos.cli.output import (
    print_json,
    print_markdown,
    print_outcome,
    print_result_json,
    say,
    trusting,
)

if TYPE_CHECKING:
    from tholos.app.result import Result
    from tholos.runs.usage import Usage


_HELP = {
    "delphi": "Run a Delphi study: cast a panel, hold the rounds, and report.",
    "debate": "Hold a debate between personas that cover a topic's main viewpoints.",
    "run": "Run a study file, by whichever protocol it names.",
}
_NOT_FOR = {"delphi": ["turns"], "debate": ["kind", "distill", "feedback"], "run": []}


def starter(name: str) -> Callable[..., None]:
    """`delphi`, `debate` and `run` differ only in their argument and a few flags."""
    subject = {"delphi": "QUESTION|", "debate": "TOPIC|", "run": ""}[name] + "STUDY.yaml"

    def start(
        question: Annotated[str, typer.Argument(metavar=subject, help="Flags override a file.")],
        panel: flags.Panel = None,
        rounds: flags.Rounds = None,
        kind: flags.Kind = None,
        distill: flags.Distill = None,
        turns: flags.Turns = None,
        feedback: flags.Feedback = None,
        evidence: flags.Evidence = None,
        search: flags.Search = None,
        review: flags.Review = False,
        model: flags.Model = None,
        base_url: flags.BaseUrl = None,
        words: flags.Words = None,
        context: flags.Context = None,
        concurrency: flags.Concurrency = None,
        timeout: flags.Timeout = None,
        max_cost: flags.MaxCost = None,
        max_tokens: flags.MaxTokens = None,
        seed: flags.Seed = None,
        no_embeddings: flags.NoEmbeddings = False,
        trust: flags.Trust = False,
        dry_run: flags.DryRun = False,
        output: flags.Report = Path(),
        as_json: flags.Json = False,
    ) -> None:
        options = run_options(locals())
        options.update(panel=panel, rounds=rounds, kind=kind, distill=distill, turns=turns)
        options.update(search=search, review=review or None, seed=seed, feedback=feedback)
        study = Path(question) if name == "run" else question
        if dry_run:
            _estimate(study, options | {"protocol": None if name == "run" else name}, as_json)
            return
        from tholos.app import start as app_start

        options["trust"] = trusting(trust)
        run_and_print(partial(getattr(app_start, name), study, output=output, **options), as_json)

    signature = inspect.signature(start)
    offered = [each for each in signature.parameters.values() if each.name not in _NOT_FOR[name]]
    start.__signature__ = signature.replace(parameters=offered)  # type: ignore[attr-defined]
    start.__doc__ = _HELP[name]
    return start


def resume(
    run: flags.RunName,
    evidence: flags.Evidence = None,
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
    words: flags.Words = None,
    context: flags.Context = None,
    concurrency: flags.Concurrency = None,
    timeout: flags.Timeout = None,
    max_cost: flags.MaxCost = None,
    max_tokens: flags.MaxTokens = None,
    no_embeddings: flags.NoEmbeddings = False,
    trust: flags.Trust = False,
    output: flags.Report = Path(),
    as_json: flags.Json = False,
) -> None:
    """Continue a run. It remembers its models; --model replaces them all."""
    options = run_options(locals())
    options["trust"] = trusting(trust)
    from tholos.app import start as app_start

    run_and_print(partial(app_start.resume, run, output=output, **options), as_json)


def run_options(given: dict[str, Any]) -> dict[str, Any]:
    same = ("base_url", "words", "concurrency", "timeout", "max_cost", "max_tokens")
    return {name: given[name] for name in same} | {
        "model": given["model"] or None,
        "evidence": given["evidence"] or None,
        "context_window": given["context"],
        "embeddings": False if given["no_embeddings"] else None,
    }


def _estimate(study: str | Path, options: dict[str, Any], as_json: bool) -> None:
    from tholos.app.estimate import estimate

    print_estimate(estimate(study, **options), "all the rounds", as_json)


def print_estimate(usage: "Usage", of: str, as_json: bool) -> None:
    from tholos.runs.usage import usage_line

    if as_json:
        print_json(usage.model_dump())
    else:
        print(f"Estimate: {usage_line(usage)}.")
        print(f"That is for {of}, with no retry and no hidden reasoning. Nothing was called.")


@contextmanager
def telling_of_a_stop(as_json: bool) -> Iterator[None]:
    from tholos.app.start import Interrupted, RunFailed

    try:
        yield
    except (RunFailed, Interrupted) as stopped:
        if as_json:
            print_result_json(stopped.result)
        if isinstance(stopped, Interrupted):
            say(str(stopped))
        raise


def run_and_print(
    job: Callable[[], "Result"], as_json: bool, *, last_round: bool = False
) -> "Result":
    with telling_of_a_stop(as_json):
        result = job()
    from tholos.protocols.registry import protocol_named

    if protocol_named(result.protocol).takes_turns and result.status == "finished" and not as_json:
        _print_turns(result.id, last_round)
    print_outcome(result, as_json)
    if result.screening:
        say(f"For the records and their verdicts: tholos export {result.id} -o FILE.csv")
    return result


def _print_turns(id: str, last_round: bool) -> None:
    """A debate is held to be read, unlike the answers of a Delphi study."""
    from tholos.app.transcript import transcript
    from tholos.documents.markdown import markdown
    from tholos.store.log import load_named

    run = load_named(id)
    for round in run.rounds[-1 if last_round else 0 :]:
        print_markdown(f"\n{markdown(transcript(run, round, {}))}")
