"""Writing conventions that several formats share."""

import re

# Thai, Lao, Myanmar, Khmer, Chinese and Japanese put no spaces between words. Korean does.
UNSPACED = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u2fdf\u3001-\u30ff\u3400-\u9fff"
    "\uf900-\ufaff\uff01-\uff9f\U00020000-\U0003ffff]"
)
BULLETS = "•◦▪▫■□●○◆◇‣⁃∙·►▶➢➤✓✔☐"
LIST_MARKER = re.compile(
    rf"[{BULLETS}]\s?"
    r"|(?:[-*+–]|(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)]|\((?:\d{1,3}|[a-zA-Z]|[ivx]{2,4})\))\s"
    r"|[\d一二三四五六七八九十]{1,3}、|（[\d一二三四五六七八九十]{1,3}）"
)

_BREAK_IN_UNSPACED = re.compile(rf"(?<={UNSPACED})[ \t]*\n\s*(?={UNSPACED})")


def close_up(text: str) -> str:
    """Removes the line breaks that would otherwise become spaces in a script that has none."""
    return text if text.isascii() else _BREAK_IN_UNSPACED.sub("", text)


def ends_sentence(line: str) -> bool:
    return line.rstrip("\"'”’»)]）」』").endswith((".", "!", "?", "…", "。", "！", "？", "؟", "।"))
