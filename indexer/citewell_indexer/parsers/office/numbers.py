"""Numbers as text. A cell's format counts only where it changes what the number means."""

import re
from datetime import date, timedelta
from functools import lru_cache

_LITERAL = re.compile(r'"[^"]*"|\[[^]]*]|[\\_*].')
_PERCENTAGE = re.compile(r"[0#](?:\.([0#]+))? ?%")
_DATE = re.compile("yy|mmm", re.IGNORECASE)
_DAY_ZERO = date(1899, 12, 30)


def number_text(value: float, code: str = "") -> str:
    """`code` is an Excel number format, such as 0.0%."""
    if code:
        if spec := format_spec(code):
            return format(value, spec)
        if _DATE.search(_LITERAL.sub("", code)):
            return (_DAY_ZERO + timedelta(value)).isoformat()
    if value.is_integer() and abs(value) < 1e18:
        return str(int(value))
    # Excel shows 15 digits, and a subtraction leaves noise even in those.
    return f"{round(value, 10) if abs(value) > 1e-4 else value:.15g}"


@lru_cache(maxsize=256)
def format_spec(code: str) -> str:
    """Python's format for a percentage, or for a code with leading zeros. Nothing for any other."""
    code = _LITERAL.sub("", code).partition(";")[0]
    if percentage := _PERCENTAGE.search(code):
        return f".{len(percentage[1] or '')}%"
    return f"0{len(code)}.0f" if len(code) > 1 and not code.strip("0") else ""
