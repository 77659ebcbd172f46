"""The words that stand for numbers, and for the units that can be converted."""

from decimal import Decimal


def _counted(listed: str, start: int, step: int = 1) -> dict[str, int]:
    return {word: start + n * step for n, word in enumerate(listed.split())}


_TEENS = "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
# Elsewhere the word for one is also the article.
CARDINALS = {
    "en": _counted(f"zero one two three four five six seven eight nine ten {_TEENS}", 0)
    | _counted("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
    "de": _counted("zwei drei vier fünf sechs sieben acht neun zehn elf zwölf", 2),
    "es": _counted("dos tres cuatro cinco seis siete ocho nueve diez once doce", 2),
    "fr": _counted("deux trois quatre cinq six sept huit neuf dix onze douze", 2),
    "it": _counted("due tre quattro cinque sei sette otto nove dieci undici dodici", 2),
    "nl": _counted("twee drie vier vijf zes zeven acht negen tien elf twaalf", 2),
    "pt": _counted("dois três quatro cinco seis sete oito nove dez onze doze", 2),
}
ORDINALS = _counted("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth", 1)
MONTHS = _counted("January February March April May June July August September October November December", 1)
WEEKDAYS = _counted("Monday Tuesday Wednesday Thursday Friday Saturday Sunday", 1)

SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9}

# Each unit, as so many of a base. A month is no fixed number of days, so time has two bases.
_MEASURES: dict[str, dict[str, int | str]] = {
    "second": {"second sec": 1, "minute min": 60, "hour hr h": 3600, "day": 86400, "week": 604800},
    "month": {"month": 1, "year yr": 12, "decade": 120},
    "metre": {
        "mm millimetre millimeter": "0.001",
        "cm centimetre centimeter": "0.01",
        "metre meter": 1,
        "km kilometre kilometer": 1000,
    },
    "gram": {"mg milligram": "0.001", "gram": 1, "kg kilogram": 1000},
    "byte": {"kb kilobyte": 10**3, "mb megabyte": 10**6, "gb gigabyte": 10**9, "tb terabyte": 10**12},
    "%": {"% percent percentage": 1},
    "$": {"$ dollar usd": 1},
    "€": {"€ euro eur": 1},
    "£": {"£ gbp": 1},
}
UNITS = {
    name: (base, Decimal(str(size)))
    for base, sizes in _MEASURES.items()
    for names, size in sizes.items()
    for name in names.split()
}

# What a source says without a numeral, and a claim may put one to.
IMPLIED = {
    "annual annually yearly": "1 year",
    "quarterly": "3 months, 4",
    "monthly": "1 month",
    "fortnight fortnightly": "2 weeks",
    "weekly": "1 week",
    "daily": "1 day",
    "hourly": "1 hour",
    "once single": "1",
    "both double doubled doubles pair twofold": "2",
    "triple tripled triples threefold": "3",
    "half halved": "0.5, 50%, 30 minutes, 6 months",
    "quarter": "0.25, 25%, 3 months",
    "noon midday midnight": "12",
    "no none free": "0",
}
