"""What a cell's text means. Cells stay text; these read one as a spreadsheet would, wherever a value is needed."""

from graph.cells.dates import read_date
from graph.cells.inference import Inference, infer_notation
from graph.cells.notation import NO_NOTATION, Ambiguous, DateOrder, DecimalSign, Notation, using_notation
from graph.cells.numbers import read_number, write_number

__all__ = [
    "NO_NOTATION",
    "Ambiguous",
    "DateOrder",
    "DecimalSign",
    "Inference",
    "Notation",
    "infer_notation",
    "read_date",
    "read_number",
    "using_notation",
    "write_number",
]
