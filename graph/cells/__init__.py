"""What a cell's text means. Cells stay text; these read one as a spreadsheet would, wherever a value is needed."""

from graph.cells.booleans import is_blank, read_answer, read_boolean
from graph.cells.columns import find_column
from graph.cells.comparing import equal, rank, sort_keys
from graph.cells.dates import read_date
from graph.cells.inference import Inference, NotationEvidence, infer_notation
from graph.cells.notation import NO_NOTATION, Ambiguous, CellError, DateOrder, DecimalSign, Notation, using_notation
from graph.cells.numbers import number_in, read_number, write_number

__all__ = [
    "NO_NOTATION",
    "Ambiguous",
    "CellError",
    "DateOrder",
    "DecimalSign",
    "Inference",
    "Notation",
    "NotationEvidence",
    "equal",
    "find_column",
    "infer_notation",
    "is_blank",
    "number_in",
    "rank",
    "read_answer",
    "read_boolean",
    "read_date",
    "read_number",
    "sort_keys",
    "using_notation",
    "write_number",
]
