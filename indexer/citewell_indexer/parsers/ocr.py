"""Reading the lines of text in a picture, with the models that come inside the rapidocr package."""

import math
import statistics
import threading
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from citewell_indexer.errors import MissingToolError

if TYPE_CHECKING:
    from PIL.Image import Image

REMEDY = 'Install the ocr extra (pip install ".[ocr]" in Citewell\'s folder), and index the file again.'
LONGEST_SIDE = 2000  # Pixels: 170 to the inch on A4. Time and memory grow with the area.
_SHORTEST_SIDE = 736  # The engine enlarges a picture to this, which would make a thin strip enormous.
_LEGIBLE = 0.75  # The confidence below which a line is noise, or in a script that the model does not know.
_UPRIGHT = 0.9  # A page that is read with less may be upside down.
_LOCK = threading.Lock()  # The engine keeps the state of a call in itself.


class Line(NamedTuple):
    """In pixels, with the picture turned so that its text is level."""

    text: str
    left: float
    right: float
    middle: float
    height: float


class Reading(NamedTuple):
    lines: list[Line]
    height: float
    is_partial: bool  # Much of what looks like text could not be read.


class _Box(NamedTuple):
    text: str
    confidence: float
    middle: complex
    along: complex  # From its left end to its right.
    height: float


def is_installed() -> bool:
    return find_spec("rapidocr") is not None


def read(picture: "Image") -> Reading:
    """The picture may be askew, on its side or upside down."""
    picture = picture.convert("RGB")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    boxes = _boxes(picture)
    is_sideways = 2 * sum(box.height > 2 * abs(box.along) for box in boxes) > len(boxes)
    if is_sideways:
        picture = picture.rotate(90, expand=True)
        boxes = _boxes(picture)
    if boxes and _confidence(boxes) < _UPRIGHT:
        boxes = max(boxes, _boxes(picture.rotate(180)), key=_confidence)
    legible = [box for box in boxes if box.confidence >= _LEGIBLE and box.text]
    is_partial = len(boxes) - len(legible) > max(2, len(legible) / 2) if legible else _is_inked_paper(picture)
    return Reading(_levelled(legible), picture.height, is_partial)


def _is_inked_paper(picture: "Image") -> bool:
    """Tells a page in a script such as Arabic, where no line is even found, from a blank or a photograph."""
    greys, area = picture.convert("L").histogram(), picture.width * picture.height
    return sum(greys[200:]) > 0.8 * area and sum(greys[:128]) > 0.003 * area


def _confidence(boxes: list[_Box]) -> float:
    length = sum(abs(box.along) for box in boxes)
    return sum(box.confidence * abs(box.along) for box in boxes) / length if length else 0


def _levelled(boxes: list[_Box]) -> list[Line]:
    # The slope of a short box says little.
    slopes = [math.atan2(box.along.imag, box.along.real) for box in boxes if abs(box.along) > 5 * box.height]
    slope = statistics.median(slopes) if slopes else 0
    lines = []
    for box in boxes:
        middle, half = box.middle * complex(math.cos(slope), -math.sin(slope)), abs(box.along) / 2
        lines.append(Line(box.text, middle.real - half, middle.real + half, middle.imag, box.height))
    return lines


def _boxes(picture: "Image") -> list[_Box]:
    from PIL import Image

    sheet = Image.new(
        "RGB", (max(picture.width, _SHORTEST_SIDE), max(picture.height, _SHORTEST_SIDE)), "white"
    )
    sheet.paste(picture)
    with _LOCK:
        found = _engine()(sheet)
    if not getattr(found, "txts", None):
        return []
    boxes = []
    for text, confidence, corners in zip(found.txts, found.scores, found.boxes, strict=True):
        a, b, c, d = (complex(x, y) for x, y in corners)  # Clockwise from the top left.
        boxes.append(_Box(text.strip(), confidence, (a + c) / 2, (b - a + c - d) / 2, abs(d - a + c - b) / 2))
    return boxes


@cache
def _engine() -> Any:
    try:
        import cv2
        import rapidocr
    except ImportError as error:
        raise MissingToolError(f"Text recognition cannot start ({error}). {REMEDY}") from error
    cv2.setNumThreads(1)  # There is a parser process for each core already.
    settings: dict[str, object] = {
        "Global.log_level": "critical",
        "Global.max_side_len": LONGEST_SIDE,
        "Global.text_score": 0.0,
        "Global.use_cls": False,  # It judges each line's direction alone, and turns good lines over.
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        "Rec.rec_batch_num": 1,  # A batch is padded to its longest line.
    }
    # Given the path of a model, the engine does not try to download it.
    for stage in ("Det", "Cls", "Rec"):
        models = sorted(Path(rapidocr.__file__).with_name("models").glob(f"*_{stage.lower()}_*.onnx"))
        if not models:
            raise MissingToolError(f"The rapidocr package has lost its models. Uninstall it. {REMEDY}")
        settings[f"{stage}.model_path"] = str(models[-1])
    return rapidocr.RapidOCR(params=settings)
