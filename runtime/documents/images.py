"""Photos and scans as upright pictures of a bounded size."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import ExifTags, Image, ImageOps, ImageStat

from runtime.documents.file import DocumentError, File
from runtime.documents.pages import LONGEST_SIDE, PicturePage

MAX_PIXELS = 120_000_000

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
_ON_ITS_SIDE = (5, 6, 7, 8)
_QUALITY = 85
# A long screenshot or till roll would be illegible as one picture. It is cut into parts of this height for their width,
# which overlap by about a line, so that each line is whole in one of them.
_PART_HEIGHT, _OVERLAP = 2, 0.04
_WHITE = 240
# A picture inside a document is a logo or an icon if it is narrow and has few pixels, and a rule if it is very low.
_FEWEST_PIXELS, _NARROW, _LOW = 100_000, 400, 16
# A scan or a photo of a page is at least so many pixels high, and so many times its width. A logo or a banner is not.
_PAGE_HEIGHT, _PAGE_SHAPE = 900, 1.2

# The size is checked here instead, with a message that names it.
Image.MAX_IMAGE_PIXELS = None


@contextmanager
def opened(file: File) -> Iterator[Image.Image]:
    try:
        with file.open() as content, Image.open(content, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise DocumentError(
                    f"It has {image.width:,} by {image.height:,} pixels, and a picture may have "
                    f"{MAX_PIXELS // 10**6} million. Save a smaller copy."
                )
            yield image
    except (OSError, SyntaxError, ValueError, EOFError):
        raise DocumentError("It is damaged, or is no picture. Save or download it again.") from None


def check(file: File) -> None:
    """Finds a file that was cut short, at a fraction of the cost of decoding it."""
    with opened(file) as image:
        if image.draft("L", (1, 1)):
            image.load()
        else:
            image.verify()


def pages_of(file: File) -> list[PicturePage]:
    with opened(file) as image:
        width, height = _upright_size(image)
    return [
        PicturePage(*_fitted((width, bottom - top), LONGEST_SIDE), overlaps=top > 0)
        for top, bottom in _parts(width, height)
    ]


def is_content(file: File, *, if_unreadable: bool = False, may_be_strip: bool = True) -> bool:
    """For a picture inside a document: whether it may be a receipt or a screenshot, and not mere decoration."""
    try:
        with opened(file) as image:
            width, height = _upright_size(image)
    except DocumentError:
        return if_unreadable
    return width * height >= _FEWEST_PIXELS or (may_be_strip and width >= _NARROW and height >= _LOW)


def is_shaped_like_a_page(file: File) -> bool:
    with opened(file) as image:
        width, height = _upright_size(image)
    return height >= max(_PAGE_HEIGHT, _PAGE_SHAPE * width)


def picture_of(file: File, number: int, side: int) -> bytes:
    with opened(file) as image:
        width, height = _upright_size(image)
        top, bottom = _parts(width, height)[number - 1]
        if bottom - top == height:
            # JPEG can be decoded at a fraction of its size.
            image.draft(None, _fitted(image.size, side))
        upright = opaque(image)
        ImageOps.exif_transpose(upright, in_place=True)
        part = upright if bottom - top == height else upright.crop((0, top, width, bottom))
        return encoded(part.resize(_fitted((width, bottom - top), side), Image.Resampling.LANCZOS, reducing_gap=3))


def _upright_size(image: Image.Image) -> tuple[int, int]:
    is_turned = image.getexif().get(ExifTags.Base.Orientation) in _ON_ITS_SIDE
    return (image.height, image.width) if is_turned else image.size


def _parts(width: int, height: int) -> list[tuple[int, int]]:
    """The top and the bottom of each."""
    if height <= max(2 * LONGEST_SIDE, (_PART_HEIGHT + 1) * width):
        return [(0, height)]
    count, overlap = math.ceil(height / max(LONGEST_SIDE, _PART_HEIGHT * width)), round(_OVERLAP * width)
    return [(max(0, height * part // count - overlap), height * (part + 1) // count) for part in range(count)]


def _fitted(size: tuple[int, int], side: int) -> tuple[int, int]:
    scale = min(1, side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def opaque(image: Image.Image) -> Image.Image:
    """In grey or RGB. Converting alone would clip 16 bits to white, and may give letters and paper one colour."""
    image.load()
    if image.mode.startswith("I"):
        return image.point(lambda value: value / 256).convert("L")
    if not image.has_transparency_data:
        return image if image.mode in ("L", "RGB") else image.convert("L" if image.mode == "1" else "RGB")
    image = image.convert("RGBA")
    ink = ImageStat.Stat(image.convert("L"), image.getchannel("A"))
    paper = Image.new("RGB", image.size, "black" if ink.sum[0] > _WHITE * ink.count[0] else "white")
    paper.paste(image, mask=image)
    paper.info = image.info
    return paper


def encoded(image: Image.Image) -> bytes:
    """Without what the camera noted, such as where the photo was taken."""
    image.info, output = {}, io.BytesIO()
    image.save(output, "JPEG", quality=_QUALITY)
    return output.getvalue()
