from pathlib import Path

import pytest

import tholos
from tholos.app.declare import declare
from tholos.files.encodings import decode

RECORD = "TY  - JOUR\nTI  - {}\nER  -\n"


@pytest.mark.parametrize(
    ("encoding", "title", "word"),
    [
        ("cp1252", "The café on the square", "café"),
        ("cp1251", "Новые велосипедные дорожки", "велосипедные"),
        ("gb18030", "增加自行车道", "增加自行车道"),
        ("cp932", "自転車の道を増やす", "自転車の道を増やす"),
    ],
)
@pytest.mark.parametrize("name", ["a.ris", "a.md"])
def test_a_guess_is_named_with_a_word_as_read(name, encoding, title, word):
    text = RECORD.format(title) if name == "a.ris" else f"{title}\n\nMore."
    Path(name).write_text(text, encoding=encoding)
    result = tholos.records(name)
    assert result.records[0].title == title
    (warning,) = result.warnings
    assert f"read as {encoding}, which gives '{word}'" in warning
    assert "--encoding" in warning
    assert tholos.records(name, encoding=encoding).warnings == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize(
    "text", ["", "a,b\n", "a\fb\n", "é", "BMI,age\n", "MZ,DZ\n1,2\n", "ID3,x\n"]
)
def test_unicode_is_no_guess(text, encoding):
    assert decode(Path("a.csv"), text.encode(encoding), None) == (text, None)


def test_one_bad_byte():
    good = RECORD.format("Notes by Quillé").encode()
    Path("a.ris").write_bytes(good + b"TY  - JOUR\nTI  - Soil \x96 a survey\nER  -\n")
    with pytest.raises(tholos.InputError, match="line 5: a byte there is not utf-8"):
        tholos.records("a.ris", encoding="utf-8")
    assert "'QuillÃ©'" in tholos.records("a.ris").warnings[0]


@pytest.mark.parametrize("field", ["people", "items"])
def test_a_studys_sheets_advise_no_flag(field, caplog):
    Path("study.yaml").write_text(f"question: Why?\n{field}: sheet.csv")
    sheet = "name,text\nИван Петров,Новые дорожки\nАнна Смирнова,Больше книг\n"
    Path("sheet.csv").write_text(sheet, encoding="cp1251")
    study = declare("study.yaml", {})
    assert (study.items[0].text if study.items else study.panel[0].title) in sheet
    assert "read as cp1251, which gives 'Смирнова'. If that is wrong, save it" in caplog.text

    Path("sheet.csv").write_bytes(bytes(range(256)))
    with pytest.raises(tholos.InputError, match=r"save it as UTF-8\.$"):
        declare("study.yaml", {})


def test_a_file_marked_as_utf8_is_not_read_in_the_other_files_encoding():
    assert decode(Path("sample.csv"), "café".encode("utf-8-sig"), "cp1252").text == "café"
