"""Attaching a file of 1,000,000 rows and 4 columns, in each format, to a flow of `serve`, and asking for an estimate.

Memory is that of the largest process: the one that reads the file, unless `serve` itself is larger.
"""

import json

import xlsxwriter

from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import measuring, new_product
from tests.flows import each, text

ROWS = 1_000_000
COLUMNS = ("id", "name", "amount", "city")
FLOW = each(text("a", "{{ item.name }}"), max_iterations=ROWS)


def rows():
    return ((number, f"Customer {number}", number % 9973 / 4, "Oslo") for number in range(ROWS))


def objects():
    return (json.dumps(dict(zip(COLUMNS, row, strict=True))) for row in rows())


def write_csv(path):
    path.write_text("\n".join(",".join(map(str, row)) for row in (COLUMNS, *rows())))


def write_workbook(path):
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, COLUMNS)
        for number, row in enumerate(rows(), 1):
            sheet.write_row(number, 0, row)


# With the most memory that each may take. The library that reads a workbook holds its whole sheet.
FORMATS = {
    "CSV": ("a.csv", write_csv, 250),
    "JSON Lines": ("a.jsonl", lambda path: path.write_text("\n".join(objects())), 250),
    "A JSON list": ("a.json", lambda path: path.write_text(f"[{','.join(objects())}]"), 250),
    "XLSX": ("a.xlsx", write_workbook, None),
}


def main():
    for title, (name, write, most) in FORMATS.items():
        with new_product() as product, product.serving() as server:
            write(path := product.folder / name)
            address = f"/api/flows/{server.add_flow(FLOW)}/"
            with path.open("rb") as file, measuring(server.process.pid, with_children=True) as cost:
                attached = server.put(f"{address}attachments/rows/", files={"file": file}, timeout=None)
                assert attached.json().get("rows") == ROWS, attached.text
                server.post(f"{address}run-all/", json={"dry_run": True}, timeout=None).raise_for_status()
            figure(f"{title}: time", cost.seconds, "s")
            figure(f"{title}: memory", cost.megabytes, "MB", most=most)
