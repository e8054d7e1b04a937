"""Photos and scans as upright pictures of a bounded size."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import ExifTags, Image, ImageOps

from runtime.documents.file import DocumentError, File
from runtime.documents.pages import LONGEST_SIDE, PicturePage

MAX_PIXELS = 120_000_000

_FORMATS = ("PNG", "JPEG", "WEBP")
_ON_ITS_SIDE = (5, 6, 7, 8)
_QUALITY = 85

# The size is checked here instead, with a message that names it.
Image.MAX_IMAGE_PIXELS = None


@contextmanager
def _opened(file: File) -> Iterator[Image.Image]:
    try:
        with file.open() as content, Image.open(content, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise DocumentError(
                    f"It has {image.width:,} by {image.height:,} pixels, and a picture may have "
                    f"{MAX_PIXELS // 10**6} million. Save a smaller copy."
                )
            yield image
    except (OSError, SyntaxError, ValueError, EOFError):
        raise DocumentError("It is damaged, or is no PNG, JPEG or WebP picture. Save or download it again.") from None


def check(file: File) -> None:
    """Finds a file that was cut short, at a fraction of the cost of decoding it."""
    with _opened(file) as image:
        if image.draft("L", (1, 1)):
            image.load()
        else:
            image.verify()


def page_of(file: File) -> PicturePage:
    with _opened(file) as image:
        width, height = _fitted(image.size, LONGEST_SIDE)
        is_turned = image.getexif().get(ExifTags.Base.Orientation) in _ON_ITS_SIDE
    return PicturePage(height, width) if is_turned else PicturePage(width, height)


def picture_of(file: File, side: int) -> bytes:
    with _opened(file) as image:
        size = _fitted(image.size, side)
        image.draft(None, size)
        return encoded(ImageOps.exif_transpose(_opaque(image).resize(size, Image.Resampling.LANCZOS, reducing_gap=3)))


def _fitted(size: tuple[int, int], side: int) -> tuple[int, int]:
    scale = min(1, side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _opaque(image: Image.Image) -> Image.Image:
    """In grey or RGB. Converting alone would turn what is transparent black, and clip 16 bits to white."""
    image.load()
    if image.mode.startswith("I"):
        return image.point(lambda value: value / 256).convert("L")
    if not image.has_transparency_data:
        return image if image.mode in ("L", "RGB") else image.convert("L" if image.mode == "1" else "RGB")
    image, paper = image.convert("RGBA"), Image.new("RGB", image.size, "white")
    paper.paste(image, mask=image)
    paper.info = image.info
    return paper


def encoded(image: Image.Image) -> bytes:
    """Without what the camera noted, such as where the photo was taken."""
    image.info, output = {}, io.BytesIO()
    image.save(output, "JPEG", quality=_QUALITY)
    return output.getvalue()
