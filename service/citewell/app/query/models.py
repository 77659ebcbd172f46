"""Chooses the models that read for a query and classify it, and does without those that are missing."""

from collections.abc import Callable, Sequence
from functools import partial

from citewell.answers.extract import reader
from citewell.answers.extract.hits import AnyHit
from citewell.answers.extract.passages import Passage
from citewell.answers.forms import Form
from citewell.answers.intents import Classifier, Intent, rules
from citewell.answers.verify import Judge, Premise, Verdict
from citewell.answers.verify.entailment import Entails
from citewell.answers.verify.judging import SupportJudge
from citewell.app.installation import Installation, Warn
from citewell.traffic.trace import fall_back, stage, time_left
from citewell_indexer.errors import UnavailableError
from citewell_indexer.models.profiles import understands

_MODEL_SECONDS = 0.5  # About the most that the model takes over a claim. It cannot be interrupted.
_OUT_OF_TIME = "Citations were checked by word overlap alone, to meet the deadline."
_OVER_BUDGET = (
    "The last claims were checked by word overlap alone, since the model had read all that one call may. "
    "Check a long text in parts."
)


def read_hits(
    installation: Installation,
    question: str,
    form: Form,
    hits: Sequence[AnyHit],
    passages: Sequence[list[Passage]],
    warn: Warn,
) -> list[list[Passage]]:
    roles = installation.models.roles
    # A span reader finds no answer to anything but a question of fact.
    names = list(filter(None, dict.fromkeys([roles.ranker, roles.reader if form is Form.FACT else ""])))
    if not (names and any(passages)):
        return list(passages)
    readable = [all(understands(name, hit.document.language) for name in names) for hit in hits]
    if not readable[0]:
        fall_back(
            "read",
            warn,
            "The best result is not in English, so its answers were chosen by keyword. Use the "
            "multilingual profile.",
        )
        return list(passages)
    try:
        with stage("read"):
            readers = [installation.models.reader(name) for name in names]
            return reader.read(readers, question, hits, passages, readable)
    except UnavailableError as error:
        fall_back("read", warn, f"Answers were chosen by keyword alone. {error}")
        return list(passages)


def classifier(installation: Installation, warn: Warn) -> Classifier:
    def classify(query: str, /) -> frozenset[Intent]:
        try:
            with stage("classify"):
                return load_classifier(installation)(query)
        except UnavailableError as error:
            fall_back("classify", warn, f"The query was classified by rules alone. {error}")
            return rules.classify(query)

    return classify


def load_classifier(installation: Installation) -> Classifier:
    models = installation.models
    if not models.roles.embedder:
        return rules.classify
    from citewell.answers.intents.heads import Heads, read_examples

    embedder = models.embedder(models.roles.embedder)
    return models.load(
        "The classifier", lambda: Heads(embedder, read_examples(installation.settings.intent_examples))
    )


def load_models(installation: Installation, warn: Warn) -> None:
    """Download and load what searches and answers use now, so that no request has to."""
    models = installation.models
    loaders: list[Callable[[], object]] = [partial(load_classifier, installation)]
    loaders += [partial(models.reader, name) for name in (models.roles.reader, models.roles.ranker) if name]
    # Without an LLM every answer is a quotation, and only CheckGrounding needs the checker.
    if models.roles.checker and installation.settings.llm_base_url:
        loaders.append(partial(models.checker, models.roles.checker))
    for load in loaders:
        try:
            load()
        except UnavailableError as error:
            warn(f"Keywords stand in for a model. {error}")


def judge(installation: Installation, warn: Warn) -> Judge:
    """For one request. The model is loaded when a claim first needs it."""
    models = installation.models

    def model_for(language: str) -> Entails | None:
        if not (models.roles.checker and understands(models.roles.checker, language)):
            return None
        try:
            return models.checker(models.roles.checker).entails
        except UnavailableError as error:
            fall_back("check", warn, f"Citations were checked by word overlap alone. {error}")
            return None

    def no_time_for(language: str) -> None:
        if models.roles.checker and understands(models.roles.checker, language):
            fall_back("check", warn, _OVER_BUDGET if thorough.is_spent else _OUT_OF_TIME)

    thorough, hasty = SupportJudge(model_for), SupportJudge(no_time_for)

    def verdicts(claim: str, premises: Sequence[Premise], /) -> list[Verdict]:
        with stage("check"):
            can_read = time_left() > _MODEL_SECONDS and not thorough.is_spent
            return (thorough if can_read else hasty)(claim, premises)

    return verdicts
