"""Finds an embedder's scale. One model gives unrelated texts a cosine of 0.0, and another gives them 0.6."""

import numpy as np

from citewell_indexer.models.embedders import Embedder

# Model-written. Each question is answered by its own passage and has nothing to do with the others.
_PAIRS = (
    (
        "how often should a bicycle chain be oiled",
        "Lubricate the chain every 200 km, and after any wet ride.",
    ),
    ("Why does bread rise?", "Yeast ferments the sugars in dough, and the gas is trapped by the gluten."),
    (
        "notice period for ending a tenancy",
        "A tenant who wants to move out must tell the landlord a month ahead.",
    ),
    (
        "What causes tides?",
        "The pull of the Moon raises two bulges in the oceans, and the Earth turns under them.",
    ),
    ("printer shows paper jam", "Open the rear cover, pull out any sheets stuck in the rollers, and resume."),
    (
        "Who elects the club's treasurer?",
        "Officers are chosen by a vote of all members at the annual meeting.",
    ),
    ("symptoms of iron deficiency", "People with anaemia often feel tired and breathless, and look pale."),
    ("When should tulips be planted?", "Put the bulbs in the ground in late autumn, before the first frost."),
    (
        "How is compound interest calculated?",
        "Each period's return is added to the balance, and earns in turn.",
    ),
    (
        "offside rule",
        "An attacker may not be nearer the goal than the last defender when the ball is passed.",
    ),
    ("Can I take a cat on the ferry?", "Pets travel free, but must stay in a carrier during the crossing."),
    ("tuning a violin", "The four strings are a fifth apart. Set the A first, turning its peg slowly."),
)


def calibrate(embedder: Embedder) -> tuple[int, float, float]:
    """The dimensions, and the usual cosine of a query with an unrelated text and with its answer."""
    asked, answers = zip(*_PAIRS, strict=True)
    questions, passages = embedder.embed(asked, as_queries=True), embedder.embed(answers)
    cosines, matching = questions @ passages.T, np.eye(len(_PAIRS), dtype=bool)
    return questions.shape[1], float(cosines[~matching].mean()), float(cosines[matching].mean())
