"""How a summary is laid out in the terminal."""

import io

import pytest
from rich.console import Console

from citewell.answers.summary.citations import Claim, Support
from citewell.cli import results
from citewell_indexer.text.spans import Kind, Span
from tests.helpers.harness import EXAMPLES, run

CITED = (Support(0, Span(0, 1), None, "", "", ""),)


@pytest.fixture
def printed(monkeypatch):
    def lines(*claims, terminal=False):
        console = Console(file=io.StringIO(), force_terminal=terminal, color_system=None, width=30, height=9)
        monkeypatch.setattr(results, "out", console)
        results.print_summary(claims)
        return console.file.getvalue().splitlines()

    return lines


@pytest.mark.slow
def test_lists_tables_and_the_admission_through_a_pipe(tmp_path):
    def summary(question):
        return run("search", question, cwd=tmp_path).stdout.partition("\n\n[1] ")[0].splitlines()

    run("index", EXAMPLES, cwd=tmp_path)
    assert summary("Can I claim parking fines?") == [
        "  What you cannot claim:",
        "  - Travel between your home and your usual office [1]",
        "  - Parking and speeding fines [1]",
        "  - Alcohol, except at a dinner with customers [1]",
    ]
    assert summary("What is the hotel limit in Europe?") == [
        "  Hotels and meals:",
        "  These limits include tax and tips. [1]",
        "",
        "  Destination           Hotel per night   Meals per day   [1]",
        "  " + "─" * 59,
        "  Elsewhere in Europe   €170              €60             [1]",
    ]
    assert summary("Is there a company pension scheme?") == [
        "Nothing answers this directly. The nearest passage is:",
        "",
        "  Information security:",
        "  These rules apply to everyone who uses a company account or device, including contractors. [1]",
    ]


def test_only_a_terminal_wraps_and_an_item_hangs_under_its_first_word(printed):
    steps = [
        Claim("9. Open the gate of the zebra house.", CITED, kind=Kind.LIST_ITEM),
        Claim("10. Run.", CITED, "\n", kind=Kind.LIST_ITEM),
    ]
    assert printed(*steps) == ["  9. Open the gate of the zebra house. [1]", "  10. Run. [1]"]
    assert printed(*steps, terminal=True) == [
        "  9. Open the gate of the",
        "     zebra house. [1]",
        "  10. Run. [1]",
    ]


def test_columns_allow_for_wide_characters_and_missing_cells(printed):
    rows = [
        Claim(text, CITED, "\n- ", kind=Kind.TABLE_ROW) for text in ("東京 | a|b | 1", "Rome | | 2", "Ulm")
    ]
    assert printed(*rows) == ["  東京   a|b   1   [1]", "  Rome         2   [1]", "  Ulm              [1]"]


def test_code_is_indented_and_no_source_reaches_the_margin(printed):
    assert printed(
        Claim("Showing results for", after=":", kind=Kind.HEADING),
        Claim("2 of 9 results.\rWarning:\x1b[2K", CITED, "\n", kind=Kind.PARAGRAPH),
        Claim("Nothing answers this directly.", CITED, "\n\n", kind=Kind.PARAGRAPH),
        Claim("if a:\n\tb\u2028c\x1b[2K\n\nd", CITED, "\n\n```\n", "\n```", kind=Kind.CODE),
    ) == [
        "  Showing results for:",
        "  2 of 9 results.\\nWarning:\ufffd[2K [1]",
        "",
        "  Nothing answers this directly. [1]",
        "",
        "      if a:",
        "          b",
        "      c\ufffd[2K",
        "",
        "      d",
        "      [1]",
    ]


def test_an_llms_lines_stay_and_its_table_is_aligned(printed):
    assert printed(
        Claim("Rest.", CITED, "- "),
        Claim("Often.", CITED, " "),
        Claim("Nap.", CITED, "\n  - "),
        Claim("|Who|Days", (), "\n\n", "|"),
        Claim("|:-|-:", (), "\n", "|"),
        Claim("|Everyone|25", CITED, "\n", "|"),
    ) == [
        "  - Rest. [1] Often. [1]",
        "    - Nap. [1]",
        "",
        "  Who        Days",
        "  " + "─" * 21,
        "  Everyone   25     [1]",
    ]
