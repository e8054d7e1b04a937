"""A zip of 1,000 one-page scans: how soon after its upload they can be tried, and the memory of a run over them all.

Each is a PDF of one grey A4 page at 200 dots an inch, with noise, as a scanner makes it. The time runs from the last
byte of the upload through the preview to the attached list. The memory is that of the `run` command and its readers
together, with 8 items at once and a model server that answers at once.
"""

import json
import subprocess
import tempfile
import time
from contextlib import suppress
from zipfile import ZipFile

import psutil
import requests
from PIL import Image, ImageChops
from urllib3 import encode_multipart_formdata

from tests.benchmarks.figures import figure
from tests.benchmarks.measuring import MEGABYTE, new_product
from tests.flows import each, llm
from tests.invoices import Invoice
from tests.model_server import ModelServer, Reply
from tests.sample_files import saved

SCANS = 1000
FLOW = each(llm("read", "The total?", attachments="{{ item.file }}"), concurrency=8)


def write_scans(path):
    pages = (Invoice.numbered(number).picture(200) for number in range(10))
    noisy = [ImageChops.add(page, Image.effect_noise(page.size, 4), offset=-128) for page in pages]
    scans = [saved(page, "PDF", resolution=200) for page in noisy]
    with ZipFile(path, "w") as archive:
        for number in range(SCANS):
            # No two are equal, so that each is stored and drawn.
            archive.writestr(f"scan {number}.pdf", scans[number % len(scans)] + b"\n%%%d" % number)


def until_ready(server, path):
    body, content_type = encode_multipart_formdata({"file": (path.name, path.read_bytes())})
    flow_id, sent = server.add_flow(FLOW), []

    def pieces():
        yield body
        sent.append(time.perf_counter())

    headers = {**server.login, "Content-Type": content_type}
    shown = requests.post(f"{server.url}/api/files/preview/", pieces(), headers=headers).json()
    previewed = time.perf_counter()
    attached = server.put(f"/api/flows/{flow_id}/attachments/rows/", files={"upload": (None, shown["upload"])})
    assert attached.json()["rows"] == SCANS
    return previewed - sent[0], time.perf_counter() - sent[0]


def memory_of(process):
    """Pages that the processes share, such as Python's own, count once."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for each_one in process, *process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                total += each_one.memory_full_info().pss
    return total / MEGABYTE


def run(product, path):
    arguments, most = ("run", product.file(FLOW), "--file", f"rows={path}", "--json"), 0
    began = time.perf_counter()
    with tempfile.TemporaryFile() as result:
        with product.start(*arguments, stdout=result, stderr=subprocess.DEVNULL) as command:
            while command.poll() is None:
                most = max(most, memory_of(psutil.Process(command.pid)))
                time.sleep(0.1)
        result.seek(0)
        assert json.load(result)["output"] == ["12"] * SCANS
    return time.perf_counter() - began, most


def main():
    with ModelServer() as model, new_product(model) as product:
        # Before the server keeps the request, pictures and all.
        model.screen = lambda *request: Reply(text="12", usage={"prompt_tokens": 1200, "completion_tokens": 1})
        write_scans(path := product.folder / "scans.zip")
        figure("The zip", path.stat().st_size / MEGABYTE, "MB")
        with product.serving() as server:
            previewed, ready = until_ready(server, path)
        figure("From the end of the upload to the preview", previewed, "s")
        figure("From the end of the upload until it can be tried", ready, "s", most=10)
        seconds, megabytes = run(product, path)
        figure("Running them all", seconds, "s")
        figure("Its memory", megabytes, "MB", most=300)
