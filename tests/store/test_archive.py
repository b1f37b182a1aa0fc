import json

import pytest

import tholos


def edit(number, **changes):
    def change(lines):
        line = json.loads(lines[number])
        line.get("event", line).update(changes)
        return [*lines[:number], json.dumps(line), *lines[number + 1 :]]

    return change


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lines: [], "not a Tholos log"),
        (lambda lines: lines[:-1], "should hold"),
        (lambda lines: [*lines[:-1], lines[-1][:30]], "damaged"),
        (lambda lines: lines[:4] + lines[5:], "line 5"),
        (edit(0, format=99), "newer release"),
        (edit(0, run="../../x"), "not a Tholos log"),
        (edit(2, type="unheard_of"), "line 3"),
        (edit(3, panel=[]), "do not fit together"),
    ],
)
def test_a_damaged_log_is_refused_whole(delphi, damage, message):
    path = tholos.export(delphi().id, "run.jsonl")
    tholos.delete("last")
    path.write_text("\n".join(damage(path.read_text().splitlines())))

    with pytest.raises(tholos.InputError, match=message):
        tholos.import_run(path)
    assert tholos.list_runs() == []
