import pytest

from tholos.text.echoes import blank, telling_phrases

SAID = "Too expensive. No. My ward at Wexcombe closes early on bus route 4471. 周日开放对学生很重要"


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("One said CLOSES, early on bus — sadly.", "One said [erased] — sadly."),
        ("It is too expensive, they say.", "It is [erased], they say."),
        ("Staff at wexcombe take the 4471.", "Staff at [erased] take the [erased]."),
        ("有人说对学生很重要。", "有人说[erased]。"),
        ("No. My ward closes early.", "No. My ward closes early."),
    ],
)
def test_runs_short_sentences_and_names_are_blanked_but_not_common_words(text, left):
    assert blank(text, telling_phrases(SAID)) == left


def test_a_blank_is_no_echo():
    assert blank("It was [erased].", telling_phrases("It was not Erased")) == "It was [erased]."
