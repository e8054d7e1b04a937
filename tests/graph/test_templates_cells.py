"""Expressions read cells as a spreadsheet does: the right value, or a failure that quotes the cell."""

import json
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graph.cells import Notation, equal, using_notation
from graph.cells.comparing import is_member, member_test
from graph.templates import FillError, TemplateError, compile_condition, compile_number, compile_text, compile_value
from graph.values import MISSING

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
GERMAN = Notation("comma", "day_first")


def value_of(expression, a=None, b=None):
    return compile_value("{{ " + expression + " }}").fill(lambda name: {"a": a, "b": b}.get(name, MISSING))


RIGHT = [
    # Arithmetic
    ("a + b", "20", "5", 25),
    ("a + b", "149,-", "4,90", 153.9),
    ("a + b", "Fr. 120.\u2013", "1.200,- €", 1320),
    ("a + b", "-149,-", "30-", -179),
    ("a + b", "100 Ft", "R 15", 115),
    ("a + b", "100 Euro", "19 eur", 119),
    ("a > b", "12 kg", "3 kg", True),
    ("a | sort", ["10 days", "1 day", "9 days"], None, ["1 day", "9 days", "10 days"]),
    ("a | sort", ["12A", "3B"], None, ["12A", "3B"]),
    ("a | sort", ["3 Oak Road", "12 Main Street"], None, ["12 Main Street", "3 Oak Road"]),
    ("a > b", "Apr-25", "Mar-25", True),
    ("a > b", "13.04.2025 09.00", "21/03/2025 14h05", True),
    ("a > b", "Tue Apr 1 09:00:00 2025", "21-MAR-25 02.05.00.000000 PM", True),
    ("a == b", "Fri Mar 21 14:05:00 +0000 2025", "Fri Mar 21 2025 15:05:00 GMT+0100 (Central European Time)", True),
    ("a - b", "20250321", "20250301", 20),
    ("[a == true, b == true]", "WAAR", "1.0", [True, True]),
    ("a + b", "$1,200.50", 1, 1201.5),
    ("[a - b, a * b, a / b, a // b, a % b, a ** b, -a]", "9", "2", [7, 18, 4.5, 4, 1, 81, -9]),
    ("a * b", "80 €", "25%", 20),
    ("a ~ b", "20", "5", "205"),
    ("a + b", "Ada", "Lovelace", "AdaLovelace"),
    ("[a + ' ' + b, '0' + a, '+44' + a, a + ' ' ~ b, a + '5']", "1", "200", ["1 200", "01", "+441", "1 200", 6]),
    ("['-' * a, a * '0', [0] * a, (b ~ ' ') * 2]", "2", "x", ["--", "00", [0, 0], "x x "]),
    ("a | default(0) + b", "", "5", 5),
    ("[a | int, a | float, a | abs, a | round, '%d, %.2f' % (a, a)]", "(2.5)", None, [-2, -2.5, 2.5, -3, "-2, -2.50"]),
    ("[a | float(0), b | float(0), b | int(-1)]", "1,200", "Room 12", [1200.0, 0, -1]),
    ("a | float(decimal='comma')", "1.250", None, 1250.0),
    ("[b[a], b[:a], 'abcdefghijk' | truncate(a | int + 3, leeway=a), {'1': 0}[a]]", "1", [7, 8], [8, [7], "a...", 0]),
    # No binary noise
    ("[a * 100, (a | float * 100) | int, 0.1 + 0.2, 1.1 ** 2, 0.3 // 0.1]", "19.99", None, [1999, 1999, 0.3, 1.21, 3]),
    ("[1 / 3 * 3, 100 / 3 * 3, 1 / 3 - (1 - 2 / 3), 2 ** 0.5 * 2 ** 0.5, 1 / 3]", None, None, [1, 100, 0, 2, 1 / 3]),
    ("[a | round(2), 1.005 | round(2), '%.2f' % a, 1.1 | round(2, 'ceil')]", "2.675", None, [2.68, 1.01, "2.68", 1.1]),
    ("[2.5 | round, 2.5 | round(method='even'), 1250 | round(-2)]", None, None, [3, 2, 1300]),
    ("[a + 1, a / 1, a * 1.0, a | float, a | int]", "9007199254740993", None, [2**53 + 2, *[2**53 + 1] * 4]),
    ("(a * 2) ~ ' for ' ~ b", "1,200.50", "00501", "2401 for 00501"),
    # Comparing
    (
        "[a < b, a > 3, a == 9, a != 9.0, a in [9], 9 in [a], a in {'9': 1}]",
        "9",
        "10",
        [True] * 3 + [False] + [True] * 3,
    ),
    ("[a == b, a == 7, a in [b], a == 'seven']", "007", "7", [False, True, False, False]),
    ("[a == 'expense', a in ['expense'], a == 'Expense']", " expense\xa0", None, [True, True, False]),
    ("[a < b, a == '2025-02-05', a in ['20250205'], a is date]", "5 Feb 2025", "1 Mar 2025", [True] * 4),
    ("[a < b, a == b]", "2025-03-01T23:30:00-05:00", "2025-03-02 04:30Z", [False, True]),
    ("a < b", "9:30", "10:00", True),
    ("[a == b, a == a]", "01-02-03", "04-05-06", [False, True]),
    ("a < b", "Room 12", "Room 9", True),
    ("[a is number, b is number, a is integer, a is odd, a is string]", "7", "Room 7", [True, False, True, True, True]),
    # Booleans and blanks
    ("['on' if a else 'off', not a, (a or b) == true, a is false]", "FALSE", "True", ["off", True, True, True]),
    ("a | select('eq', true)", ["TRUE", "yes", "1", "Y", "no", "0", "maybe", ""], None, ["TRUE", "yes", "1", "Y"]),
    ("a | select", ["x", "false", "0", "0,00", " ", "10"], None, ["x", "10"]),
    ("[a or 'unknown', b or 'unknown']", "NO", "", ["NO", "unknown"]),
    ("[a == null, a is none, a | default('x'), b != null]", " ", "0", [True, True, "x", True]),
    ("a | map(attribute='n', default=0)", [{"n": ""}, {"n": "2"}], None, [0, "2"]),
    # Lists
    ("[a | sort, a | sort(true)]", ["9", "", "100", 25], None, [["9", 25, "100", ""], ["100", 25, "9", ""]]),
    ("[a | sum, a | min, a | max]", ["0.1", "", "$0.20", "(1)"], None, [-0.7, "(1)", "$0.20"]),
    ("a | sort", ["1 Mar 2025", "2024-12-31", "15/01/2025"], None, ["2024-12-31", "15/01/2025", "1 Mar 2025"]),
    ("a | sort(as_text=true)", ["SW1A", "9", "10115"], None, ["10115", "9", "SW1A"]),
    ("a | sort(attribute='0,1')", [["b", "1"], ["a", "10"], ["A", "9"]], None, [["A", "9"], ["a", "10"], ["b", "1"]]),
    ("a | selectattr('n', 'gt', 9) | length", [{"n": "9"}, {"n": "10"}], None, 1),
    ("a | select('in', [2.5, 'x', none])", ["2.50", "x ", "", "3"], None, ["2.50", "x ", ""]),
    ("a | unique", ["7", "007", "7 ", "x", "X"], None, ["7", "007", "x"]),
    (
        "a | groupby(0) | map(attribute='grouper')",
        [["10"], ["SW1A"], ["9"], ["09"], ["9 "]],
        None,
        ["9", "09", "10", "SW1A"],
    ),
    # Keys
    ("[a.name, a.first_name, a['firstname'], 'name' in a]", {"NAME": 1, "First Name": 2}, None, [1, 2, 2, True]),
    ("[a.name, a.Name, a.id | default('none')]", {"name": 1, "Name": 2, "_id": 3}, None, [1, 2, "none"]),
    ("[a.customer.name, a.customer, a.tags.0]", {"customer": "x", "Customer.Name": 1, "tags.0": 2}, None, [1, "x", 2]),
    ("[a] | map(attribute='customer.name')", {"Customer.Name": "Ada"}, None, ["Ada"]),
    ("[a[b] is defined, a[b | upper ~ ' ']]", {"AB": 1}, "ab", [False, 1]),
    # Dates
    (
        "[a | date, b | date('month_first')]",
        "21 March 2025 2:05 pm",
        "05/06/2025",
        ["2025-03-21 14:05:00", "2025-05-06"],
    ),
    ("[a | date('%y%m%d'), b | date(default=none)]", "250321", "soon", ["2025-03-21", None]),
    ("a | format_date('%A, %-d %B %Y, %H:%M')", "2025-03-01", None, "Saturday, 1 March 2025, 00:00"),
    ("[a | days_since(b), a - b, b | add_days('30')]", "1 Mar 2024 12:00", "2024-02-28", [2.5, 2.5, "2024-03-29"]),
]


@pytest.mark.parametrize(("expression", "a", "b", "expected"), RIGHT, ids=[case[0] for case in RIGHT])
def test_a_cell_gives_the_value_that_its_sheet_would(expression, a, b, expected):
    assert json.dumps(value_of(expression, a, b)) == json.dumps(expected)


@pytest.mark.parametrize(
    ("expression", "a", "b", "words"),
    [
        ("a + b", "20", "n/a", '"n/a".*~'),
        ("a + b", "12 kg", "3 kg", '"12 kg".*no number'),
        ("a + b", "1:30", "0:45", '"1:30".*no number'),
        ("a + b", "n/a", "-", '"n/a".*no number'),
        ("a > b", "12 kg", "500 g", '"12 kg".*units differ'),
        ("a > b", "1.4.25", "21.3.25", '"1.4.25".*date'),
        ("a > b", "5 Mar", "12 Mar", '"5 Mar".*date'),
        ("a > b", "12/1/2025 2:05 PM ET", "3/21/2025 2:05 PM ET", "PM ET.*date"),
        ("a - b", "20250301", "20250228", '"20250301".*days_since'),
        ("1 if a else 0", "f", None, '"f".*== true'),
        ("1 if a else 0", "ONWAAR", None, '"ONWAAR".*== true'),
        ("a + b", "20", "", r"empty text.*default\(0\)"),
        ("'Total ' ~ a + b", "20", "5", '"Total 20"'),
        ("a + 30", "2025-03-01", None, "add_days"),
        ("a * 2", "n/a", None, '"n/a".*is number'),
        ("a * 2", "", None, "empty text"),
        ("a % 2", "Room 12", None, '"Room 12"'),
        ("a | int", "Room 12", None, '"Room 12"'),
        ("a < b", "n/a", "10", '"n/a".*only one of them is a number'),
        ("a > 3", "", None, "empty text.*default"),
        ("a >= '2025-03-01'", "31/02/2025", None, '"31/02/2025".*only one of them is a date'),
        ("a >= '2025-06-01'", "05/06/2025", None, '"05/06/2025".*--dates'),
        ("a == '2025-06-05'", "05/06/2025", None, '"05/06/2025".*--dates'),
        ("a | date(default=none)", "05/06/2025", None, "--dates"),
        ("a | sort", ["9", "10", "n/a"], None, '"n/a".*as_text'),
        ("a | max", ["9", None], None, "null"),
        ("a | sum", ["9", "n/a"], None, '"n/a"'),
        ("a | sum", [9, None], None, "failed item"),
        ("1 if a else 0", "no", None, '"no".*== true'),
        ("a and true", "N", None, '"N".*== true'),
        ("a.name | default('x')", {"Name": 1, "NAME": 2}, None, '"Name" or "NAME"'),
        ("a.e-b", {"e-mail": 1}, 1, r'a\["e-mail"\]'),
        ("a | days_since(b)", "2025-03-01", "soon", '"soon"'),
    ],
)
def test_what_has_no_right_value_fails_and_says_what_to_do(expression, a, b, words):
    with pytest.raises(FillError, match=words):
        value_of(expression, a, b)


@pytest.mark.parametrize("expression", ["a * 1", "a | float(0)", "a == 5", "a > 1", "[a] | sum", "[a, 1] | sort"])
def test_nothing_hides_a_number_that_cannot_be_told(expression):
    with using_notation(Notation("unsure")), pytest.raises(FillError, match=r'"1\.250".*--decimal'):
        value_of(expression, "1.250")


def test_the_notation_decides_only_what_has_two_readings():
    with using_notation(GERMAN):
        assert value_of("[a * 1, '2.5' * 1, 1.250 * 1, b | date]", "1.250", "05/06/2025") == [
            1250,
            2.5,
            1.25,
            "2025-06-05",
        ]


def test_a_number_written_as_text_reads_back_and_a_sentence_is_left_alone():
    texts = ["{{ 1.125 }}", "{{ 1.125 }} €", "{{ 1.125 ~ '' }}", "{{ 1.125 | string }}"]
    with using_notation(GERMAN):
        assert [value_of("a * 1", compile_text(text).fill(None)) for text in texts] == [1.125] * 4
        assert compile_text("Total {{ 1.125 }}, {{ 'or ' ~ 1.125 }}").fill(None) == "Total 1.125, or 1.125"


def test_a_condition_takes_true_and_false_in_any_case_and_ignores_white_space():
    condition = compile_condition(" {{ a }}\n")
    assert [condition.fill({"a": text}.get) for text in ("TRUE", " false")] == [True, False]
    with pytest.raises(FillError, match=r'"yes".*== true'):
        condition.fill({"a": "yes"}.get)


def test_a_numeric_setting_takes_a_cell():
    assert [compile_number("{{ a }} ").fill({"a": a}.get) for a in ("1,200", "0,5", 3.0, "x")] == [1200, 0.5, 3, "x"]


@pytest.mark.parametrize("call", ["format_date('DD/MM/YYYY')", "format_date('%9999999Y')", "date('dayfirst')"])
def test_a_pattern_that_is_none_is_refused_before_the_run(call):
    with pytest.raises(TemplateError, match="no pattern for a date"):
        compile_value("{{ a | " + call + " }}")


AMOUNTS = st.integers(-(10**6), 10**6).map(lambda cents: Fraction(cents, 100))


@seeded
@given(AMOUNTS, AMOUNTS)
def test_arithmetic_on_amounts_is_exact(a, b):
    assert value_of("[a + b, a - b, a * b]", f"{float(a):,.2f}", float(b)) == list(map(float, (a + b, a - b, a * b)))


CELLS = st.sampled_from(
    [None, True, False, 0, 1, 1.25, 1250, 20250605, "", " ", "0", "1", "01", "1.250", "1,25", "yes", "FALSE", "x", "x "]  # noqa: RUF005
    + ["05/06/2025", "2025-06-05", "20250605", "2025-06-05T00:00+02:00", "2025-06-04 22:00Z", {"k": 1}]
)


@seeded
@given(st.lists(CELLS | st.lists(CELLS, max_size=2), max_size=5), CELLS | st.lists(CELLS, max_size=2))
def test_selecting_by_a_list_agrees_with_comparing_each_entry(members, value):
    with using_notation(GERMAN):
        assert (
            member_test(members)(value) == is_member(value, members) == any(equal(member, value) for member in members)
        )


def test_the_decimal_comma_of_a_runs_files_holds_only_for_what_is_in_them():
    with using_notation(GERMAN, only_for={"rows": [{"kg": "1,125", "note": "für 1.125 €"}, {"kg": "2,375"}]}):
        assert value_of("[a * 1, b * 1]", "1.125", "2,375") == [1125, 2.375]
        assert value_of("a | replace(',', '.') | float", "1,125") == value_of("('%.3f' % a) | float", "1,125") == 1.125
        assert value_of("a * 1", "2.375") == 2.375
        assert value_of("a | float(decimal='point')", "1.085") == 1.085
        with pytest.raises(FillError, match=r'"1\.085".*in none of them'):
            value_of("a * 100", "1.085")
