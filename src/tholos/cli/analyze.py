"""`analyze`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from tholos.cli import options as flags
from tholos.cli.output import print_outcome


def _flag(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=False)


def _switch(name: str, help: str) -> Any:
    return typer.Option(name, help=help)


Text = str | None
Texts = list[str] | None


def analyze(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE|FOLDER...", help="One for each round, in order.")
    ],
    scale: Annotated[Text, _flag("1-9", "The lowest and highest value.")] = None,
    kind: Annotated[Text, _flag("rating|probability|quantity", "Default: rating.")] = None,
    labels: Annotated[Text, _flag("Never=0,Often=1", "The values of cells in words.")] = None,
    unable: Annotated[Texts, _flag("TEXT", 'A cell for "unable to score". Repeatable.')] = None,
    items: Annotated[Text, _flag("REGEX", "Take only the items that match.")] = None,
    skip: Annotated[Texts, _flag("COLUMN", "Leave a column out. Repeatable.")] = None,
    take: Annotated[Texts, _flag("COLUMN", "Read a column as an item. Repeatable.")] = None,
    columns: Annotated[
        Text, _flag("items|rounds|bounds", "What columns such as q1_t1 and q1_t2 are.")
    ] = None,
    id: Annotated[Text, _flag("COLUMN", "Who answered.")] = None,
    round: Annotated[Text, _flag("COLUMN", "The round, in a file with several.")] = None,
    group: Annotated[Text, _flag("COLUMN", "Also report by this group.")] = None,
    item: Annotated[Text, _flag("COLUMN", "The item, where items are rows.")] = None,
    value: Annotated[Text, _flag("COLUMN", "The answer, where each has a row.")] = None,
    bound: Annotated[Text, _flag("COLUMN", "Says if a value is lower, best or upper.")] = None,
    rule: Annotated[Text, _flag("percent|comet|rand|ipras|iqr|cvi", "Default: percent.")] = None,
    agree: Annotated[
        Text,
        _flag(
            "7-9",
            "Ratings that agree. Default: the top third, unless the labels run the other way.",
        ),
    ] = None,
    threshold: Annotated[Text, _flag("75", "The percentage needed, or the widest IQR.")] = None,
    quantile: Annotated[int | None, _flag("6|7", "6 as in SPSS, 7 as in R. Default: 7.")] = None,
    count_unable: Annotated[
        bool, _switch("--count-unable", 'Keep "unable to score" in the denominator.')
    ] = False,
    every_group: Annotated[
        bool, _switch("--every-group", "A verdict must hold in each group.")
    ] = False,
    encoding: Annotated[Text, _flag("NAME", "Default: told from the file.")] = None,
    decimal: Annotated[Text, _flag(".|,", "The decimal mark, where 1,234 is unclear.")] = None,
    sheet: Annotated[Texts, _flag("NAME", "A workbook's sheet. Repeat it for rounds.")] = None,
    header_row: Annotated[int | None, _flag("N", "The header's row, or 0 for none.")] = None,
    repeats: Annotated[Text, _flag("first|last", "Which to keep of a repeated id.")] = None,
    stack: Annotated[
        bool, _switch("--stack", "A folder's files hold more people, not more items.")
    ] = False,
    same_people: Annotated[
        bool, _switch("--same-people", "A folder's files hold more items, not more people.")
    ] = False,
    title: Annotated[Text, _flag("TEXT", "The report's title.")] = None,
    feedback: Annotated[
        Path | None, _flag("DIR", "Write feedback sheets and the next round's items here.")
    ] = None,
    output: flags.Report = Path(),
    as_json: flags.Json = False,
) -> None:
    """Analyse rounds that were collected with a survey tool. No model is called."""
    options = {name: given for name, given in locals().items() if name not in ("files", "as_json")}
    from tholos.surveys import api

    print_outcome(api.analyze(files, **options), as_json)
