"""Made-up invoices in each format that people send them in.

`python -m tests.invoices` writes the zip of the example on Home again.
"""

import random
from dataclasses import dataclass
from pathlib import Path

from PIL import ExifTags, Image, ImageDraw, ImageFont

from tests.sample_files import drawn_pdf, mail, saved, word, zipped

EXAMPLE = Path(__file__).parent.parent / "studio" / "flows" / "examples" / "invoices.zip"
SELLERS = ("Example Hardware Ltd", "Sample Paper Co", "Made-Up Tools Inc", "Test Timber and Sons")
PARTS = (("Hinge", 2.5), ("Wood screw", 0.12), ("Door handle", 14), ("Sandpaper", 0.8), ("Oak board", 31.75))
A4 = 595, 842


@dataclass
class Invoice:
    number: str
    seller: str
    date: str
    lines: list[tuple[str, int, float]]

    @classmethod
    def numbered(cls, number):
        chance = random.Random(number)
        lines = [(part, chance.randint(1, 40), price) for part, price in chance.sample(PARTS, 1 + number % 3)]
        return cls(f"INV-{1000 + number}", SELLERS[number % len(SELLERS)], f"2026-03-{1 + number % 28:02}", lines)

    @property
    def total(self):
        return round(sum(quantity * price for _, quantity, price in self.lines), 2)

    @property
    def heading(self):
        return [f"Invoice {self.number}", f"Date: {self.date}"]

    @property
    def table(self):
        rows = [(part, str(quantity), f"{price:.2f}") for part, quantity, price in self.lines]
        return [("Item", "Quantity", "Unit price"), *rows, ("Total", "", f"{self.total:.2f}")]

    @property
    def layout(self):
        """Each text with its place from the top left, in points."""
        heading = [(60, 80 + 24 * at, text) for at, text in enumerate([self.seller, *self.heading])]
        rows = enumerate(self.table)
        return heading + [(60 + 170 * at, 200 + 24 * row, text) for row, cells in rows for at, text in enumerate(cells)]

    def picture(self, dpi=100):
        scale = dpi / 72
        image = Image.new("L", [round(side * scale) for side in A4], 245)
        draw, font = ImageDraw.Draw(image), ImageFont.load_default(13 * scale)
        for x, y, text in self.layout:
            draw.text((x * scale, y * scale), text, 20, font, anchor="ls")
        return image.rotate(0.7, Image.Resampling.BILINEAR, fillcolor=245)

    def pdf(self):
        drawing = "\n".join(f"BT /F 13 Tf {x} {A4[1] - y} Td ({text}) Tj ET" for x, y, text in self.layout)
        return drawn_pdf(drawing, has_form=False, size=A4)

    def scan(self):
        return saved(self.picture(), "PDF", resolution=100)

    def photo(self):
        """On its side, with the camera's note of that."""
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = 6
        return saved(self.picture().convert("RGB").rotate(90, expand=True), "JPEG", exif=exif)

    def png(self):
        return saved(self.picture(), "PNG")

    def docx(self):
        return word(*self.heading, self.table, header=self.seller)

    def html(self):
        rows = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in self.table)
        return f"<h1>{self.seller}</h1><p>{'<p>'.join(self.heading)}<table>{rows}</table>".encode()

    def eml(self):
        return mail("Please find our invoice attached.", {f"{self.number}.pdf": self.pdf()}, sender=self.seller)


def mixed(count):
    """Files by their names, in each format in turn."""
    formats = [(".pdf", "pdf"), (" scan.pdf", "scan"), (".docx", "docx"), (" photo.jpg", "photo")]
    formats += [(".eml", "eml"), (".png", "png"), (".html", "html")]
    invoices = ((Invoice.numbered(number), *formats[(number - 1) % len(formats)]) for number in range(1, count + 1))
    return {f"{invoice.number}{ending}": getattr(invoice, how)() for invoice, ending, how in invoices}


if __name__ == "__main__":
    EXAMPLE.write_bytes(zipped(mixed(5)))
