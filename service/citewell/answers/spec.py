"""What a caller wants with the results: ContentSearchSpec in plain types, already checked."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SummarySpec:
    result_count: int = 5
    include_citations: bool = False
    ignore_adversarial_query: bool = False
    ignore_non_summary_seeking_query: bool = False
    ignore_low_relevant_content: bool = False
    ignore_jail_breaking_query: bool = False
    preamble: str = ""
    language_code: str = ""
    model_version: str = ""
    use_semantic_chunks: bool = False


@dataclass(frozen=True)
class ContentSpec:
    chunk_results: bool = False
    snippet: bool = False
    answer_count: int = 0
    segment_count: int = 0
    segment_scores: bool = False
    # Neighbours of each segment, or of each chunk result.
    previous: int = 0
    following: int = 0
    summary: SummarySpec | None = None
