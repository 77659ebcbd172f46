from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GroundingFact(_message.Message):
    __slots__ = ("fact_text", "attributes")
    class AttributesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    FACT_TEXT_FIELD_NUMBER: _ClassVar[int]
    ATTRIBUTES_FIELD_NUMBER: _ClassVar[int]
    fact_text: str
    attributes: _containers.ScalarMap[str, str]
    def __init__(self, fact_text: _Optional[str] = ..., attributes: _Optional[_Mapping[str, str]] = ...) -> None: ...

class FactChunk(_message.Message):
    __slots__ = ("chunk_text", "source", "source_metadata", "uri", "title")
    class SourceMetadataEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    CHUNK_TEXT_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    SOURCE_METADATA_FIELD_NUMBER: _ClassVar[int]
    URI_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    chunk_text: str
    source: str
    source_metadata: _containers.ScalarMap[str, str]
    uri: str
    title: str
    def __init__(self, chunk_text: _Optional[str] = ..., source: _Optional[str] = ..., source_metadata: _Optional[_Mapping[str, str]] = ..., uri: _Optional[str] = ..., title: _Optional[str] = ...) -> None: ...

class CheckGroundingSpec(_message.Message):
    __slots__ = ("citation_threshold", "enable_claim_level_score")
    CITATION_THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    ENABLE_CLAIM_LEVEL_SCORE_FIELD_NUMBER: _ClassVar[int]
    citation_threshold: float
    enable_claim_level_score: bool
    def __init__(self, citation_threshold: _Optional[float] = ..., enable_claim_level_score: _Optional[bool] = ...) -> None: ...

class CheckGroundingRequest(_message.Message):
    __slots__ = ("grounding_config", "answer_candidate", "facts", "grounding_spec")
    GROUNDING_CONFIG_FIELD_NUMBER: _ClassVar[int]
    ANSWER_CANDIDATE_FIELD_NUMBER: _ClassVar[int]
    FACTS_FIELD_NUMBER: _ClassVar[int]
    GROUNDING_SPEC_FIELD_NUMBER: _ClassVar[int]
    grounding_config: str
    answer_candidate: str
    facts: _containers.RepeatedCompositeFieldContainer[GroundingFact]
    grounding_spec: CheckGroundingSpec
    def __init__(self, grounding_config: _Optional[str] = ..., answer_candidate: _Optional[str] = ..., facts: _Optional[_Iterable[_Union[GroundingFact, _Mapping]]] = ..., grounding_spec: _Optional[_Union[CheckGroundingSpec, _Mapping]] = ...) -> None: ...

class CheckGroundingResponse(_message.Message):
    __slots__ = ("support_score", "cited_chunks", "claims", "cited_facts")
    class CheckGroundingFactChunk(_message.Message):
        __slots__ = ("chunk_text",)
        CHUNK_TEXT_FIELD_NUMBER: _ClassVar[int]
        chunk_text: str
        def __init__(self, chunk_text: _Optional[str] = ...) -> None: ...
    class Claim(_message.Message):
        __slots__ = ("start_pos", "end_pos", "claim_text", "citation_indices", "grounding_check_required", "score")
        START_POS_FIELD_NUMBER: _ClassVar[int]
        END_POS_FIELD_NUMBER: _ClassVar[int]
        CLAIM_TEXT_FIELD_NUMBER: _ClassVar[int]
        CITATION_INDICES_FIELD_NUMBER: _ClassVar[int]
        GROUNDING_CHECK_REQUIRED_FIELD_NUMBER: _ClassVar[int]
        SCORE_FIELD_NUMBER: _ClassVar[int]
        start_pos: int
        end_pos: int
        claim_text: str
        citation_indices: _containers.RepeatedScalarFieldContainer[int]
        grounding_check_required: bool
        score: float
        def __init__(self, start_pos: _Optional[int] = ..., end_pos: _Optional[int] = ..., claim_text: _Optional[str] = ..., citation_indices: _Optional[_Iterable[int]] = ..., grounding_check_required: _Optional[bool] = ..., score: _Optional[float] = ...) -> None: ...
    SUPPORT_SCORE_FIELD_NUMBER: _ClassVar[int]
    CITED_CHUNKS_FIELD_NUMBER: _ClassVar[int]
    CLAIMS_FIELD_NUMBER: _ClassVar[int]
    CITED_FACTS_FIELD_NUMBER: _ClassVar[int]
    support_score: float
    cited_chunks: _containers.RepeatedCompositeFieldContainer[FactChunk]
    claims: _containers.RepeatedCompositeFieldContainer[CheckGroundingResponse.Claim]
    cited_facts: _containers.RepeatedCompositeFieldContainer[CheckGroundingResponse.CheckGroundingFactChunk]
    def __init__(self, support_score: _Optional[float] = ..., cited_chunks: _Optional[_Iterable[_Union[FactChunk, _Mapping]]] = ..., claims: _Optional[_Iterable[_Union[CheckGroundingResponse.Claim, _Mapping]]] = ..., cited_facts: _Optional[_Iterable[_Union[CheckGroundingResponse.CheckGroundingFactChunk, _Mapping]]] = ...) -> None: ...
