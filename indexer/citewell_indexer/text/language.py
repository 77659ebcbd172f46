"""Tells a document's language, which chooses its stemmer and its sentence rules."""

import io
import threading
from functools import cache
from typing import Any

from citewell_indexer.cache import cached_file, identity
from citewell_indexer.text.stopwords import count_foreign
from citewell_indexer.text.words import has_other_letters, words

DEFAULT_LANGUAGE = "en"
_SAMPLE_LENGTH, _SHORT_SAMPLE_LENGTH = 400, 50  # Of each of its pieces.
# Regional forms that the standard language's stemmer and stop words serve.
_STANDARD_FORMS = {"nb": "no", "nn": "no", "wuu": "zh", "yue": "zh", "ary": "ar", "arz": "ar", "hbo": "he"}
# Only words that are rare in the other languages, so not "is", "to", "in" or "was".
_ENGLISH = frozenset(
    words("""the of and that with which from this by or are be it not you have when has had been were would
    should could can they their there these those other into than then its what who about any only used using
    such each between but if""")
)
_ENGLISH_SHARE, _FEWEST_ENGLISH = 0.05, 4
_SURE = 0.91  # English cannot then be a tenth as likely.
_loading = threading.Lock()


def detect_language(text: str) -> str:
    """An ISO 639 code."""
    if _is_plainly_english(sample := _sample(text, _SAMPLE_LENGTH)):
        return "en"
    with _loading:
        identifier = _identifier()
    language, confidence = DEFAULT_LANGUAGE, 0.0
    if sample is text and len(text) > 8 * _SHORT_SAMPLE_LENGTH:  # The model's time grows with the length.
        language, confidence = identifier.classify(_sample(text, _SHORT_SAMPLE_LENGTH))
    if confidence < _SURE:
        language, confidence = identifier.classify(sample)
    # A few plain words, or a page of names and numbers, resemble many languages a little.
    is_doubtful = language != DEFAULT_LANGUAGE and confidence < _SURE
    if is_doubtful and "".join(filter(str.isalpha, sample)).isascii():
        english = dict(identifier.rank(sample))[DEFAULT_LANGUAGE] if confidence >= 0.3 else 1
        language = language if confidence >= 10 * english else DEFAULT_LANGUAGE
    return _STANDARD_FORMS.get(language, str(language))


def _is_plainly_english(sample: str) -> bool:
    """The model takes longer than all the rest of indexing a short text, so clear cases do without it."""
    if has_other_letters(sample):
        return False
    found = words(sample.lower())
    own = list(filter(_ENGLISH.__contains__, found))
    enough = max(_FEWEST_ENGLISH, _ENGLISH_SHARE * len(found), 2 * count_foreign(found))
    return len(own) >= enough and len(set(own)) >= 3


def _sample(text: str, length: int) -> str:
    """Pieces from all through the text: a cover page or an abstract may be in another language."""
    if len(text) <= 4 * length:
        return text
    return " ".join(text[start : start + length] for start in range(0, len(text), len(text) // 4))


@cache
def _identifier() -> Any:
    import numpy as np
    from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier
    from py3langid.modelio import load_model

    def unpacked() -> bytes:
        np.savez(arrays := io.BytesIO(), *load_model(MODEL_DIR / MODEL_FILE))
        return arrays.getvalue()

    # Unpacking the model takes a second, which each parsing process would pay at its start.
    kept = cached_file("languages", identity(MODEL_DIR / MODEL_FILE), unpacked)
    with np.load(io.BytesIO(kept) if isinstance(kept, bytes) else kept) as arrays:
        weights, priors, languages, moves, rows, outputs = arrays.values()
    return LanguageIdentifier(
        weights,
        priors,
        languages.tolist(),
        moves.data,
        outputs.tolist(),
        norm_probs=True,
        tk_row=rows.tolist(),
    )
