"""Chooses what checks citations, and does without a model that is missing."""

from collections.abc import Sequence

from citewell.answers.support import Judge, Premise, Verdict
from citewell.answers.support.entailment import Entails
from citewell.answers.support.judging import SupportJudge
from citewell.app.installation import Installation, Warn
from citewell.traffic.trace import fall_back, stage, time_left
from citewell_indexer.errors import UnavailableError
from citewell_indexer.models.profiles import understands

_MODEL_SECONDS = 0.5  # About the most that the model takes over a claim. It cannot be interrupted.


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
            fall_back("check", warn, "Citations were checked by word overlap alone, to meet the deadline.")

    thorough, hasty = SupportJudge(model_for), SupportJudge(no_time_for)

    def verdicts(claim: str, premises: Sequence[Premise], /) -> list[Verdict]:
        with stage("check"):
            return (thorough if time_left() > _MODEL_SECONDS else hasty)(claim, premises)

    return verdicts
