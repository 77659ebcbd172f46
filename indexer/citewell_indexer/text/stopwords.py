"""Words that carry a question's grammar and not its subject. They are indexed, so phrases still match."""

from citewell_indexer.text.words import fold

_LISTS = {
    "en": """a about also am an and any are as at be been being but by can could did do does doing for from
        get gets got had has have he her him his how i if in into is it its many me much my of on or our
        please s she should so some such t tell than that the their them then there these they this those to
        us was we were what when where which who whom whose why will with would you your""",
    "de": """aber als am an auch auf aus bei bin bis da das dass dem den der des die dies diese dieser du
        durch ein eine einem einen einer eines er es für gab gibt haben hat hatte ich ihr ihre im in ist
        kann man mein meine mit nach oder sein seine sich sie sind um und viel viele vom von wann war waren
        warum was welche welchem welchen welcher welches wem wen wer werden wie wir wird wo wurde wurden zu
        zum zur""",
    "fr": """au aux avec c ce ces cette combien comment d dans de des du elle en est et il ils j je l la le
        les leur ma mes mon nous on ont ou où par pour pourquoi qu quand que quel quelle quelles quels qui
        quoi s sa se ses son sont sur un une vous y à être""",
    "es": """a al como con cuál cuáles cuándo cuántas cuánto cuántos cómo de del dónde el en es este está
        fue hay la las lo los me mi o para por puedo que quién qué se son su sus un una y""",
    "it": """a al alla che chi ci come con cosa da dei del della di dove e gli ho i il in l la le lo nel
        nella o per perché qual quale quali quando quanti quanto si sono su un una è""",
    "pt": """a ao as com como da das de do dos e em eu foi na no o onde os ou para por quais qual quando
        quanto quantos que quem se são um uma é""",
    "nl": """aan als bij dat de die dit een en er het hoe hoeveel ik in is kan met mijn naar of om op te van
        voor waar waarom wanneer was wat welke wie wordt zijn""",
    "pl": """a był była było były co czego czy czym dla dlaczego do gdzie i ile jak jaka jaki jakich jakie
        jakiego jakiej jakim jaką jest kiedy kim kogo kto która które którego który którym lub na o od oraz
        po przez się są to w we z za ze został została że""",
    "ru": """а был была были было в во где для за и из или к как какая какие какой когда кто ли мне на о от
        по почему с сколько у что это я""",
    "ar": """أن أو أي أين إلى التي الذي ذلك على عن في كان كانت كم كيف لماذا ما ماذا متى مع من هذا هذه هل هو
        هي""",
    "he": """או איזה איזו איך אילו איפה את באיזה באיזו האם הוא היא היה הייתה היכן זה כיצד כמה למה מדוע מה
        מהו מהי מי מתי על עם של""",
    "zh": """为什么 了 什么 吗 呢 和 哪 哪个 哪些 哪里 在 多少 如何 怎么 是 有 的 被
        谁""",
    "ja": """いつ か が ください した する だ で です と どう どこ どの な なぜ に の は
        へ ます も を 何 誰""",
    "th": """การ กี่ ของ ความ คือ จะ ทำไม ที่ ที่ไหน มี หรือ อย่างไร อะไร เท่าใด เท่าไร เป็น เมื่อใด เมื่อไร
        และ ใคร ใด ใน ได้ ไหน ไหม""",
}
_FOLDED = {language: frozenset(map(fold, listed.split())) for language, listed in _LISTS.items()}
_LANGUAGES = {
    word: frozenset(language for language, listed in _FOLDED.items() if word in listed)
    for word in frozenset[str]().union(*_FOLDED.values())
}
_FOREIGN = frozenset(word for own in _FOLDED.values() for word in own - _FOLDED["en"] if len(word) > 1)


def is_stopword(folded: str, language: str) -> bool:
    return folded in _FOLDED.get(language, ())


def stopped_in(folded: str) -> frozenset[str]:
    """The languages in which it is a stop word."""
    return _LANGUAGES.get(folded, frozenset())


def count_foreign(folded: list[str]) -> int:
    """How many are stop words, but not in English."""
    return sum(map(_FOREIGN.__contains__, folded))
