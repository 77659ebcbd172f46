"""Which model plays each role."""

from dataclasses import dataclass

from citewell_indexer.settings import Settings

REMOTE = "remote:"  # Before the name of an embedder that an embeddings server runs.


@dataclass(frozen=True)
class Roles:
    """Each is a model's name or folder, or empty for none."""

    embedder: str = ""
    reader: str = ""  # Finds the sentence that answers a question of fact.
    ranker: str = ""  # Serves Rank, and ranks passages for an answer.
    checker: str = ""  # Tells whether a source supports a claim.
    reranker: str = ""  # Ranks the best few passages again. It is slower and better.


_ENGLISH = Roles(
    "ibm-granite/granite-embedding-30m-english",
    "deepset/tinyroberta-squad2",
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "cross-encoder/nli-deberta-v3-xsmall",
    "mixedbread-ai/mxbai-rerank-xsmall-v1",
)
_MMARCO = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
_PROFILES = {
    "english": _ENGLISH,
    "multilingual": Roles("ibm-granite/granite-embedding-107m-multilingual", _MMARCO, _MMARCO),
    "keyword": Roles(),
}


def roles_of(settings: Settings) -> Roles:
    def chosen(setting: str | None, default: str) -> str:
        return "" if setting == "none" else setting or default

    profile = _PROFILES[settings.profile]
    embedder = chosen(settings.embedder, profile.embedder)
    return Roles(
        REMOTE + embedder if embedder and settings.embeddings_base_url else embedder,
        chosen(settings.reader, profile.reader),
        chosen(settings.ranker, profile.ranker),
        chosen(settings.checker, profile.checker),
        chosen(settings.reranker, profile.reranker),
    )


def understands(model: str, language: str) -> bool:
    """Outside its language a model is worse than keywords. One that is not ours is taken to know them all."""
    return language == "en" or model not in vars(_ENGLISH).values()
