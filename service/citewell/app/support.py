"""Chooses what checks citations, and does without a model that is missing."""

from citewell.answers.support import Judge
from citewell.answers.support.entailment import Entails
from citewell.answers.support.judging import SupportJudge
from citewell.app.installation import Installation, Warn
from citewell_indexer.errors import UnavailableError
from citewell_indexer.models.profiles import understands


def judge(installation: Installation, warn: Warn) -> Judge:
    """For one request. The model is loaded when a claim first needs it."""
    models = installation.models

    def model_for(language: str) -> Entails | None:
        if not (models.roles.checker and understands(models.roles.checker, language)):
            return None
        try:
            return models.checker(models.roles.checker).entails
        except UnavailableError as error:
            warn(f"Citations were checked by word overlap alone. {error}")
            return None

    return SupportJudge(model_for)
