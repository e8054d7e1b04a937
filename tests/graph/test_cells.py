"""What a cell's text means."""

from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graph.cells import Ambiguous, Notation, infer_notation, number_in, read_date, read_number, write_number
from graph.cells.dates import read_time, write_date

POINT, COMMA, UNSURE = Notation("point", "month_first"), Notation("comma", "day_first"), Notation("unsure", "unsure")
NOTATIONS = [Notation(), POINT, COMMA, UNSURE]
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)

NUMBERS = {
    1200.5: ["1,200.50", "1.200,50 €", "1 200,5", "1\u202f200,50\xa0€", "CHF 1'200.50", "1200.5", "R$ 1.200,50"],
    1200: ["1 200", " 1200 ", "+1200", "1.2e3", "1,2E+03", "$ 1,200.00", "1200 kr", "EUR1200", "1200.", "１２００"],  # noqa: RUF001
    -30: ["(30)", "-30", "\u221230", "30-", "($30)", "$(30.00)", "-$30", "$-30", "- 30,00 €", "30,00- €", "(30 €)"],
    0.25: ["25%", "25 %", ".25", "0,250", "0.250", "25,0\xa0%"],
    -0.071: ["-7.1%", "(7,1%)"],
    1234567: ["1,234,567", "1.234.567", "12,34,567", "₹12,34,567.00"],
    7: ["007"],
    12345678901234567890: ["12345678901234567890", "12,345,678,901,234,567,890.00"],
}
NO_NUMBERS = ["", "-", "Room 12", "SKU 123", "12 kg", "1,2,3", "1.2.3", "12 34", "030 123", "(30", "--3", "1-2", "$"]
NO_NUMBERS += [
    "nan",
    "inf",
    "1_000",
    "1e999",
    "0x10",
    "1,23.45",
    "1,234 567",
    "2025-03-01",
    "(-30)",
    "5k",
    "+44 20 7946",
]


@pytest.mark.parametrize("notation", NOTATIONS)
def test_a_number_with_one_reading_has_it_in_every_notation(notation):
    for number, texts in NUMBERS.items():
        assert {text: repr(read_number(text, notation)) for text in texts} == dict.fromkeys(texts, repr(number))
    assert [text for text in NO_NUMBERS if read_number(text, notation) is not None] == []


def test_the_notation_decides_a_number_with_two_readings():
    assert [read_number("1.250", each) for each in NOTATIONS[:3]] == [1.25, 1.25, 1250]
    assert [read_number("$1,250", each) for each in NOTATIONS[:3]] == [1250, 1250, 1.25]
    with pytest.raises(Ambiguous, match=r'"1.250" has decimals or thousands.*--decimal'):
        read_number("1.250", UNSURE)


def test_a_view_takes_only_what_is_surely_a_number():
    assert [number_in(each, UNSURE) for each in (3, "2,5", "1.250", "3 apples", True, [1])] == [3, 2.5, *[None] * 4]


DATES = {
    datetime(2025, 3, 21): "2025-03-21|2025/3/21|21/03/2025|3/21/25|21.3.2025|21. 3. 2025|21.03.25|21-Mar-25|"
    "21 March 2025|Mar 21, 2025|March 21st 2025|Friday, March 21, 2025|21. März 2025|21 de marzo de 2025|"
    "21MAR2025|2025年3月21日|21st of March, 2025|Fr., 21.03.2025",
    datetime(2025, 3, 21, 14, 5): "2025-03-21 14:05|2025-03-21T14:05:00.000|3/21/2025 2:05 PM|21.03.2025, 14:05 Uhr|"
    "Mar 21, 2025 at 2:05\u202fpm",
    datetime(2025, 3, 21, 14, 5, tzinfo=UTC): "2025-03-21T14:05:00Z|2025-03-21T15:05+01:00|2025-03-21 09:05:00 -0500|"
    "Fri, 21 Mar 2025 14:05:00 GMT|2025/03/21 4:05:00 PM GMT+2|2025-03-21 14:05:00+00",
    datetime(2025, 3, 1): "March 2025|Mar-2025|2025-03|03/2025|1er mars 2025",
    datetime(1965, 4, 4, 0, 30): "04/04/65 12:30 am",
}
NO_DATES = ["May", "2025", "31/02/2025", "13/13/2025", "1.2.10", "Room 12 2025", "2025-03-21 25:00", "12/2025/03"]


@pytest.mark.parametrize("notation", NOTATIONS)
def test_a_date_with_one_reading_has_it_in_every_notation(notation):
    for moment, texts in DATES.items():
        assert [text for text in texts.split("|") if read_date(text, notation) != moment] == []
    assert [text for text in NO_DATES if read_date(text, notation)] == []


def test_the_notation_decides_a_date_with_two_readings():
    assert [read_date("05/06/2025", each).month for each in (POINT, COMMA)] == [5, 6]
    for notation in Notation(), UNSURE:
        with pytest.raises(Ambiguous, match=r'comes first in the text "05/06/2025".*--dates'):
            read_date("05/06/2025", notation)


def test_times_and_durations_are_read():
    hours = [read_time(text) / timedelta(hours=1) for text in ("9:30", "12:00 AM", "2 pm", "36:00:00")]
    assert (hours, read_time("9"), read_time("13:00 pm")) == ([9.5, 0, 14, 36], None, None)


@pytest.mark.parametrize(
    ("columns", "semicolons", "decimal", "dates"),
    [
        ([["1.250", "12,50"]], True, "comma", None),
        ([["1.250"], ["3,99 €"]], False, "comma", None),
        ([["1.250", "2,5"]], False, "comma", None),
        ([["1.250", "12.50"]], True, "point", None),
        ([["1.250"]], True, "unsure", None),
        ([["1.250"]], False, "point", None),
        ([["12", 1.5, None]], False, None, None),
        ([["12,50"], ["12.50"]], False, "unsure", None),
        # Choices of a survey, network addresses, versions and bank codes say nothing.
        ([["1,250"], ["1,3", "1,2,4"]], False, "point", None),
        ([["1,250"], ["192.168.100.200", "10.0.0.1"]], False, "point", None),
        ([["1,250"], ["1,3", "2"]], False, "unsure", None),
        ([["1.250"], ["1.2", "2.0"]], True, "unsure", None),
        ([["05/06/2025"], ["20-12-34", "20-45-77"]], False, None, None),
        ([["05/06/2025"], ["15/01/2025 09:00"]], False, None, "day_first"),
        ([["05/06/2025", "12/31/23", "31/02/2025"]], False, None, "month_first"),
        ([["15/01/2025", "01/15/2025"]], False, None, "unsure"),
        ([["05.06.2025"], ["12,50"]], True, "comma", "day_first"),
        ([["05/06/2025"], ["12,50"]], True, "comma", None),
    ],
)
def test_a_notation_is_worked_out_from_cells(columns, semicolons, decimal, dates):
    assert infer_notation(columns, semicolons=semicolons).notation == Notation(decimal, dates)


def test_files_that_disagree_share_no_notation():
    assert Notation.shared_by([Notation("point"), COMMA, Notation()]) == Notation("unsure", "day_first")


@seeded
@given(st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(10**7), 10**7).map(lambda n: n / 1000))
def test_a_number_that_we_write_reads_back_in_any_notation(number):
    for notation in NOTATIONS:
        assert read_number(write_number(number, notation), notation) == number


@seeded
@given(
    st.integers(-(10**14), 10**14) | st.integers(-(10**5), 10**5),
    st.integers(0, 4),
    st.sampled_from([(POINT, ",."), (POINT, "'."), (POINT, " ."), (COMMA, ".,"), (COMMA, "\xa0,")]),
    st.booleans(),
    st.sampled_from(["{}", "${}", "{} €", "CHF {}"]),
    st.sampled_from(["-{}", "({})", "{}-"]),
)
def test_an_amount_as_a_sheet_writes_it_reads_back(units, places, signs, grouped, currency, negative):
    amount, (notation, marks) = Decimal(units).scaleb(-places), signs
    text = currency.format(format(abs(amount), ",f" if grouped else "f").translate(str.maketrans(",.", marks)))
    assert read_number(negative.format(text) if units < 0 else text, notation) == float(amount)


@seeded
@given(st.datetimes(timezones=st.none() | st.integers(-48, 56).map(lambda n: timezone(timedelta(minutes=15 * n)))))
def test_a_date_that_we_write_reads_back_in_any_notation(moment):
    for notation in NOTATIONS:
        assert read_date(write_date(moment), notation) == moment


@seeded
@given(st.datetimes(datetime(1950, 1, 1), datetime(2049, 12, 31)), st.sampled_from(["", " %H:%M", " %I:%M %p"]))
def test_a_date_as_a_sheet_writes_it_reads_back(moment, clock):
    moment = moment.replace(second=0, microsecond=0, **({} if clock else {"hour": 0, "minute": 0}))
    for notation, patterns in (POINT, "%m/%d/%Y|%m-%d-%y|%b %d, %Y"), (COMMA, "%d/%m/%y|%d.%m.%Y|%A %d %B %Y"):
        assert {read_date(moment.strftime(each + clock), notation) for each in patterns.split("|")} == {moment}
