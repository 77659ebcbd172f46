"""Tells a document's language, which chooses its stemmer and its sentence rules."""

import threading
from functools import cache
from typing import Any

DEFAULT_LANGUAGE = "en"
_SAMPLE_LENGTH = 400
# Regional forms that the standard language's stemmer and stop words serve.
_STANDARD_FORMS = {"nb": "no", "nn": "no", "wuu": "zh", "yue": "zh", "ary": "ar", "arz": "ar", "hbo": "he"}
_loading = threading.Lock()


def detect_language(text: str) -> str:
    """An ISO 639 code."""
    sample = _sample(text)
    with _loading:
        identifier = _identifier()
    (language, confidence), *others = identifier.rank(sample)
    # A few plain words, or a page of names and numbers, resemble many languages a little.
    if "".join(filter(str.isalpha, sample)).isascii() and confidence < max(
        0.3, 10 * dict(others).get(DEFAULT_LANGUAGE, 0.0)
    ):
        return DEFAULT_LANGUAGE
    return _STANDARD_FORMS.get(language, str(language))


def _sample(text: str) -> str:
    """Pieces from all through the text: a cover page or an abstract may be in another language."""
    if len(text) <= 4 * _SAMPLE_LENGTH:
        return text
    return " ".join(text[start : start + _SAMPLE_LENGTH] for start in range(0, len(text), len(text) // 4))


@cache
def _identifier() -> Any:
    # Unpacking the model takes a second, which a process that only searches never pays.
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
