"""How quickly the studio answers while twenty workbooks, each of 20,000 rows and 10 columns, are attached at once.

`/healthz` and the list of flows are each asked for again 0.1 s after their last answer, until every upload has ended.
"""

import asyncio
import io
import time

import aiohttp
import xlsxwriter

from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import new_product
from tests.flows import each, text

UPLOADS, ROWS, COLUMNS = 20, 20_000, 10
ASKED = {"/healthz": "`/healthz`", "/api/flows/": "The list of flows"}


def workbook():
    with io.BytesIO() as file:
        with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, [f"column {column}" for column in range(COLUMNS)])
            for row in range(1, ROWS + 1):
                sheet.write_row(row, 0, [f"text {row}" if column % 2 else row * column for column in range(COLUMNS)])
        return file.getvalue()


async def attach(session, flow_id, data):
    form = aiohttp.FormData()
    form.add_field("file", data, filename="book.xlsx")
    async with session.put(f"/api/flows/{flow_id}/attachments/rows/", data=form) as response:
        assert (await response.json())["rows"] == ROWS


async def slowest_answer(session, route, uploads):
    slowest = 0
    while not uploads.done():
        began = time.perf_counter()
        async with session.get(route) as response:
            await response.read()
        slowest = max(slowest, time.perf_counter() - began)
        await asyncio.sleep(0.1)
    return slowest


async def measure(server, flow_ids, data):
    async with aiohttp.ClientSession(server.url, headers=server.login, raise_for_status=True) as session:
        began = time.perf_counter()
        uploads = asyncio.gather(*(attach(session, flow_id, data) for flow_id in flow_ids))
        slowest = await asyncio.gather(*(slowest_answer(session, route, uploads) for route in ASKED))
        await uploads
    figure("All the uploads", time.perf_counter() - began, "s")
    for name, seconds in zip(ASKED.values(), slowest, strict=True):
        figure(f"{name}: the slowest answer", seconds, "s", most=1)


def main():
    with new_product() as product, product.serving() as server:
        flow_ids = [server.add_flow(each(text("a", "")) | {"name": f"Flow {number}"}) for number in range(UPLOADS)]
        asyncio.run(measure(server, flow_ids, workbook()))
