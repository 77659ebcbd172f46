"""Whether two questions ask the same thing.

A pinned answer to another question is worse than none, and vectors alone cannot tell "sick leave" from
"annual leave". So the words decide, and a model may only vouch for a word or two that differ.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from citewell.answers.extract.thesaurus import in_words_of, is_unambiguous, terms_in
from citewell.answers.verify.number_words import CARDINALS
from citewell_indexer.text.analysis import text_stems
from citewell_indexer.text.stopwords import is_stopword
from citewell_indexer.text.words import fold, words

MeansTheSame = Callable[[str, str], bool]
_MOST_DIFFERENT = 2  # Words on each side.
_COURTESY = re.compile(
    r"^\W*(?:(?:hi|hello|hey|please|quick question|sorry)\W+)*"
    r"(?:(?:(?:can|could|would) (?:you|someone) )?(?:please )?(?:tell me|let me know|explain|remind me)"
    r"|(?:do you|does anyone|i(?:'d| would) like to|i (?:want|need) to) know|i(?: was|'m) wondering)?\W*"
    r"|\W+(?:please|thanks|thank you)\W*$",
    re.IGNORECASE,
)
# What is asked for, by the first pattern that fits. Its words are then no part of the subject.
_WANTED = [
    (wanted, re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE))
    for wanted, pattern in (
        ("deadline", r"(?:(?:what|when)(?: is|'s) the )?(?:deadline|due date)|by (?:when|what date)"),
        ("frequency", r"how (?:often|frequently)"),
        ("duration", r"how long|what(?: is|'s) the (?:length|duration) of"),
        ("amount", r"how much(?! is the)|how many(?: (?:days|weeks|hours)(?= of))?|entitlement"),
        ("time", r"what time"),
        ("date", r"when|(?:what|which) (?:day|date)"),
        ("place", r"where"),
        ("owner", r"whose"),
        ("person", r"whom?"),
        ("reason", r"why"),
        ("outcome", r"what (?:happens )?if"),
        (
            "method",
            r"how(?! much)(?: do i go about)?|^i (?:need|want|would like) to"
            r"|(?:what(?: is| are|'s) the )?(?:best )?"
            r"(?:steps|process|procedure|way|instructions)(?= to| for)",
        ),
        ("thing", r"what|which|how much|^(?:can|could) you give me"),
    )
]
_MUST = re.compile(r"\b(?:must|(?:have|has|needs?) to(?: have)?|needs?|needed|required|mandatory)\b", re.I)
_MAY = re.compile(r"\b(?:can|could|may|(?:allowed|permitted|able|ok|okay|possible) to|allowed)\b", re.I)
_NO_APOSTROPHE = re.compile(
    r"\b(?:(?:what|where|when|who|how)(?=s\b)|(?:can|don|doesn|didn|isn|aren|won)(?=t\b))", re.IGNORECASE
)
_DENIES = re.compile(r"\b(?:not|no|never|cannot)\b|n't\b", re.IGNORECASE)
_IDLE = frozenset({"current", "currently", "actually", "exactly", "entitled", "ll", "m", "re", "ve"})
# Stop words that change a question.
_TELLING = frozenset(
    words("was were did had been if or tell he him his she her they them their who whose where why")
)
_QUESTION_WORD = re.compile(r"\b(?:what|which|when|where|who|whom|whose|why|how)\b", re.IGNORECASE)
_DOER = re.compile(r"(er|or|ee)s?$")
# Those that can stand for each other share a sense.
_PREPOSITIONS = {
    preposition: senses[0]
    for senses in map(str.split, ("in on at", "to into", "for of", "from", "about", "with", "by", "as"))
    for preposition in senses
}
_ASKS_WHETHER = re.compile(r"(?:am|is|are|do|does|has|have|will|would|should)\b(?! there)", re.IGNORECASE)
_ACTS = re.compile(  # Someone is named as the doer, or asked for.
    r"\b(?:do|does|did|if)\s+(?!you\b|one\b)\w|\bwho\s+(?!(?:is|are|to|do|should)\b)\w", re.IGNORECASE
)
_OPEN_TO_KEYWORDS = {"thing", "method"}


class _Gist(NamedTuple):
    wanted: str  # Empty for a yes-or-no question, and for keywords.
    mood: str  # "must", "may" or empty.
    is_denied: bool
    is_keywords: bool
    role: str  # Of the asker: "subject", "object", "bystander" if another acts, or empty.
    subject: tuple[str, ...]  # Stems, in order.
    relations: frozenset[tuple[str, str]]  # The sense of each preposition, with the stem after it.
    participles: frozenset[str]  # Stems of verbs that are past or passive.


def is_paraphrase(
    query: str, pinned: str, synonyms: Sequence[Sequence[str]], means_the_same: MeansTheSame | None
) -> bool:
    """`synonyms` are the operator's. Without a model, the two must have the same words or their synonyms."""
    if _spelling(query) == _spelling(pinned):
        return True
    query = in_words_of(pinned, query, _terms(query, tuple(map(tuple, synonyms))))[0]
    asked, known = _gist(query), _gist(pinned)
    if not (asked.subject and _asks_alike(asked, known)) or _are_opposed(asked, known):
        return False
    if asked.subject == known.subject:
        return True
    if sorted(asked.subject) == sorted(known.subject) and "bystander" in (asked.role, known.role):
        return False  # The order says who does what.
    if _is_rotation(asked.subject, known.subject):
        return True
    added, dropped = set(asked.subject) - set(known.subject), set(known.subject) - set(asked.subject)
    # A word more or less narrows or widens the question. Only one in place of another may mean the same.
    is_close = (
        bool(added) == bool(dropped)
        and max(len(added), len(dropped)) <= _MOST_DIFFERENT
        and added != set(asked.subject)
        and not any(character.isdigit() for stem in added | dropped for character in stem)
    )
    return is_close and means_the_same is not None and means_the_same(query, pinned)


def _asks_alike(asked: _Gist, known: _Gist) -> bool:
    if asked.is_denied != known.is_denied or (asked.role and known.role and asked.role != known.role):
        return False
    if (asked.participles ^ known.participles) & set(asked.subject) & set(known.subject):
        return False  # As "Can I record it?" and "Can I be recorded?", or "Who approves?" and "Who approved?"
    if not asked.wanted and not known.wanted:
        return asked.mood == known.mood
    for keywords, question in (asked, known), (known, asked):
        if keywords.is_keywords and question.wanted in _OPEN_TO_KEYWORDS:
            return True
    return asked.wanted == known.wanted and {asked.mood, known.mood} != {"must", "may"}


def _is_rotation(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """As in "the guest password" and "the password for guests". Any other order may swap who does what."""
    return any(first[at:] + first[:at] == second for at in range(len(first)))


def _are_opposed(first: _Gist, second: _Gist) -> bool:
    """As "from London" is to "to London" or "for London", and "to London" is to "to Berlin"."""
    own, other = first.relations - second.relations, second.relations - first.relations
    shared = set(first.subject) & set(second.subject)
    return any(
        stem == other_stem or (sense == other_sense in ("from", "to") and {stem, other_stem} <= shared)
        for sense, stem in own
        for other_sense, other_stem in other
    )


@lru_cache(maxsize=16)  # A query is compared with every pin.
def _terms(query: str, synonyms: tuple[tuple[str, ...], ...]) -> list[tuple[str, Sequence[str]]]:
    return [(term, group) for term, group in terms_in(query, synonyms) if is_unambiguous(group)]


@lru_cache(maxsize=1 << 14)
def _spelling(text: str) -> tuple[str, ...]:
    return tuple(map(fold, words(text)))


@lru_cache(maxsize=1 << 14)
def _gist(question: str) -> _Gist:
    text = _COURTESY.sub("", _NO_APOSTROPHE.sub(r"\g<0>'", question.replace("’", "'")))
    text = re.sub(r"\b(e|wi|co|re)-(?=\w)", r"\1", text, flags=re.IGNORECASE)
    role, asks_whether = _role(text), _ASKS_WHETHER.match(text)
    # A second question word starts a clause, as in "Who do I tell when I am ill?"
    end = next((own.start() for own in islice(_QUESTION_WORD.finditer(text), 1, None)), len(text))
    text = text[:end] + re.sub(r"(?i)\bwhen\b", "if", text[end:])
    main = text[: end + len("if")]  # As in "what happens if".
    wanted, pattern = next(((name, own) for name, own in _WANTED if own.search(main)), ("", None))
    text = pattern.sub(" ", text, 1) if pattern else text
    mood = "must" if _MUST.search(text) else "may" * bool(_MAY.search(text))
    if wanted == "date" and (mood == "must" or re.search(r"(?i)\bdue\b", text)):
        wanted, text = "deadline", re.sub(r"(?i)\bdue\b", " ", text)
    mood = mood or "must" * (wanted == "deadline")
    text, denials = _DENIES.subn(" ", _MAY.sub(" ", _MUST.sub(" ", text.replace("can't", "can not"))))
    # "My manager's email" is not "my manager" and "email".
    found = words(re.sub(r"(?i)(?<!what)(?<!it)(?<!there)(?<=\w)'s\b", " whose ", text))
    stems = [(fold(word), _stem(word, question.isupper())) for word in found]
    kept = [(_PREPOSITIONS.get(word, ""), stem) for word, stem in stems if stem or word in _PREPOSITIONS]
    relations = frozenset((sense, stem) for (sense, _), (_, stem) in pairwise(kept) if sense and stem)
    subject = tuple(stem for _, stem in stems if stem)
    is_keywords = not (wanted or mood or role or asks_whether)
    participles = frozenset(
        stem
        for (before, _), (word, stem) in pairwise([("", ""), *stems])
        if before == "be" or (word.endswith("ed") and word != stem)
    )
    return _Gist(wanted, mood, denials > 0, is_keywords, role, subject, relations, participles)


def _role(text: str) -> str:
    if re.search(r"(?i)\b(?:i|we)\b", text):
        return "subject"
    return "object" if re.search(r"\b(me|us)\b", text) else "bystander" * bool(_ACTS.search(text))


def _stem(word: str, shouts: bool) -> str:
    """Empty for a word that says nothing of the subject."""
    folded = fold(word)
    if is_stopword(folded, "en") and word.isupper() and len(word) > 1 and not shouts:
        return word  # Such as "US" or "IT".
    if folded in _IDLE or (is_stopword(folded, "en") and folded not in _TELLING):
        return ""
    stem, doer = text_stems(word, "en")[0], _DOER.search(folded)
    if doer and not stem.endswith(doer[1]):
        stem += doer[1]  # An interviewer is no interview.
    return str(CARDINALS["en"].get(folded, stem))
