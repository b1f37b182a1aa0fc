import pytest

from tholos.surveys.privacy import Scrubber
from tholos.text.contacts import without_contacts
from tholos.text.mentions import Names


def as_written_by(name, text, address="", public=""):
    return without_contacts(Names([(name, address)], public).removed(text, parts=True))


@pytest.mark.parametrize(
    ("name", "said", "seen"),
    [
        ("Ada Quill", "Dr Quill (Ada), tel 07700 900123", "Dr [name] ([name]), tel [phone]"),
        ("Ada Quill", "ADA QUILL, ada quill and Quill, Ada.", "[name], [name] and [name]."),
        ("Prof. Ada M. Quill, PhD", "See A. Quill or Ada\nQuill.", "See [name] or [name]."),
        ("Ada Quill", "Quill's ward is full. thanks, ada", "[name]'s ward is full. thanks, [name]"),
        ("Ada Quill", "Find @AdaQuill or ada_quill7.", "Find @[name] or [name]7."),
        ("ada quill", "Ada here: no.", "[name] here: no."),
        ("José O'Brien-Núñez", "Jose says no. Mr NUNEZ", "[name] says no. Mr [name]"),
        ("Will Young", "It will do.\n\nWill", "It will do.\n\n[name]"),
        ("Will Young", "Ask Will, or Mr Young.", "Ask [name], or Mr [name]."),
        ("Will Young", "As Will Young I object.", "As [name] I object."),
        ("May Li", "Not in May. - May", "Not in May. - [name]"),
        ("王小明", "我是王小明，我反对。", "我是[name]，我反对。"),
        ("Анна Петрова", "Против. АННА", "Против. [name]"),
    ],
)
def test_a_writers_name_goes(name, said, seen):
    assert as_written_by(name, said) == seen


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("Will Young", "Will young people come? Young parents will. I WILL NOT, as I am young."),
        ("May Green", "From May 2021 the Green Party may act. May is too late."),
        ("Mark Price", "Price matters, so mark price changes. Mark my words."),
        ("Ada Quill", "Canada adapts, with a quill and tranquillity."),
        ("Branch manager", "Branch staff and the Branch manager agree."),
        ("Bus driver", "Bus fares matter to a bus driver."),
        ("Patient 1", "Patient safety comes first."),
        ("Jo Parkinson", "People with Parkinson's need it. Parkinson's is common."),
        ("An He", "He said so. An hour is enough."),
    ],
)
def test_ordinary_words_stay(name, said):
    assert as_written_by(name, said, public="What helps in Parkinson's?") == said


@pytest.mark.parametrize(
    "number",
    [
        "07700900123",
        "+44 (0)20 7946 0958",
        "(020) 7946 0958",
        "+1-415-555-0123",
        "(415) 555-0123",
        "415.555.0123",
        "06 12 34 56 78",
        "06.12.34.56.78",
        "030/12345678",
        "+4915112345678",
    ],
)
def test_a_telephone_number_goes(number):
    assert without_contacts(f"Try {number}, or {number}.") == "Try [phone], or [phone]."


def test_a_short_number_goes_where_it_is_announced():
    assert without_contacts("Call me on 555-0123.") == "Call me on [phone]."


@pytest.mark.parametrize(
    "figures",
    [
        "2019-2023",
        "2019 2020 2021",
        "1 200 000",
        "10 000-20 000",
        "1,200,000",
        "12000000",
        "+10 000 000",
        "0.0012345678",
        "0.25 0.50 0.75",
        "250 500 1000",
        "1500-2500",
        "01.02.2023",
        "01/02/2023 - 05/02/2023",
        "2023-01-15",
        "08.00-12.00 13.00-17.00",
        "doi:10.1016/0140-6736(20)30183-5",
    ],
)
def test_figures_stay(figures):
    for said in (f"It was {figures}.", f"We call {figures} people."):
        assert without_contacts(said) == said


@pytest.mark.parametrize(
    "address", ["ada.quill@example.org", "AQuill2@example.org", "ada@example.org"]
)
def test_a_survey_knows_a_name_from_its_address(address):
    scrub = Scrubber([address, "pain.clinic@example.org"], parts=True)
    said = "Pain counts at a pain clinic. Ada Quill, 07700 900123"
    assert scrub(said) == "Pain counts at a pain clinic. [removed], [removed]"


def test_an_erasure_takes_a_lone_part_in_lower_case_too():
    names = Names([("Ada Quill", "")], any_case=True)
    text = "quill was wrong, and so was ada m quill, to write with a quill."
    assert names.removed(text, parts=True) == (
        "[name] was wrong, and so was [name] m [name], to write with a quill."
    )
