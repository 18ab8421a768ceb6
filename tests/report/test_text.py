import pytest
from rich.cells import cell_len

from upliftstudy.report.common.axis import Axis
from upliftstudy.report.common.text import WIDTH, columns, paragraph


def test_wide_and_combining_characters_keep_the_columns_straight():
    lines = columns(["model", "値"], [["因果の森", "1.5"], ["cafe\u0301", "二十"], ["tree", "300.25"]])
    assert {cell_len(line.plain) for line in lines} == {18}


@pytest.mark.parametrize("text", ["因果の森" * 30, "因果の森 is a well-tuned forest. " * 9, "x" * 200])
def test_a_paragraph_fits_the_terminal_and_loses_nothing(text):
    lines = paragraph(text, 8).plain.splitlines()
    assert WIDTH - 12 < max(map(cell_len, lines)) <= WIDTH
    assert "".join("".join(lines).split()) == text.replace(" ", "")


def test_ticks_are_round_and_zero_is_zero():
    assert [label for _, label in Axis(-0.33, 0.25).ticks] == ["−0.3", "−0.2", "−0.1", "0", "0.1", "0.2"]
    assert [label for _, label in Axis(1000.01, 1000.19).ticks] == ["1000.05", "1000.1", "1000.15"]
