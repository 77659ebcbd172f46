from citewell_proto.v1 import document_pb2 as _document_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class UserInfo(_message.Message):
    __slots__ = ("user_id", "user_agent", "time_zone")
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    USER_AGENT_FIELD_NUMBER: _ClassVar[int]
    TIME_ZONE_FIELD_NUMBER: _ClassVar[int]
    user_id: str
    user_agent: str
    time_zone: str
    def __init__(self, user_id: _Optional[str] = ..., user_agent: _Optional[str] = ..., time_zone: _Optional[str] = ...) -> None: ...

class Interval(_message.Message):
    __slots__ = ("minimum", "exclusive_minimum", "maximum", "exclusive_maximum")
    MINIMUM_FIELD_NUMBER: _ClassVar[int]
    EXCLUSIVE_MINIMUM_FIELD_NUMBER: _ClassVar[int]
    MAXIMUM_FIELD_NUMBER: _ClassVar[int]
    EXCLUSIVE_MAXIMUM_FIELD_NUMBER: _ClassVar[int]
    minimum: float
    exclusive_minimum: float
    maximum: float
    exclusive_maximum: float
    def __init__(self, minimum: _Optional[float] = ..., exclusive_minimum: _Optional[float] = ..., maximum: _Optional[float] = ..., exclusive_maximum: _Optional[float] = ...) -> None: ...

class SearchRequest(_message.Message):
    __slots__ = ("serving_config", "branch", "query", "page_size", "page_token", "offset", "filter", "order_by", "facet_specs", "boost_spec", "query_expansion_spec", "spell_correction_spec", "user_pseudo_id", "safe_search", "user_info", "user_labels", "content_search_spec", "data_store_specs", "language_code", "relevance_threshold", "relevance_score_spec", "session")
    class RelevanceThreshold(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        RELEVANCE_THRESHOLD_UNSPECIFIED: _ClassVar[SearchRequest.RelevanceThreshold]
        LOWEST: _ClassVar[SearchRequest.RelevanceThreshold]
        LOW: _ClassVar[SearchRequest.RelevanceThreshold]
        MEDIUM: _ClassVar[SearchRequest.RelevanceThreshold]
        HIGH: _ClassVar[SearchRequest.RelevanceThreshold]
    RELEVANCE_THRESHOLD_UNSPECIFIED: SearchRequest.RelevanceThreshold
    LOWEST: SearchRequest.RelevanceThreshold
    LOW: SearchRequest.RelevanceThreshold
    MEDIUM: SearchRequest.RelevanceThreshold
    HIGH: SearchRequest.RelevanceThreshold
    class DataStoreSpec(_message.Message):
        __slots__ = ("data_store", "filter", "boost_spec")
        DATA_STORE_FIELD_NUMBER: _ClassVar[int]
        FILTER_FIELD_NUMBER: _ClassVar[int]
        BOOST_SPEC_FIELD_NUMBER: _ClassVar[int]
        data_store: str
        filter: str
        boost_spec: SearchRequest.BoostSpec
        def __init__(self, data_store: _Optional[str] = ..., filter: _Optional[str] = ..., boost_spec: _Optional[_Union[SearchRequest.BoostSpec, _Mapping]] = ...) -> None: ...
    class FacetSpec(_message.Message):
        __slots__ = ("facet_key", "limit", "excluded_filter_keys")
        class FacetKey(_message.Message):
            __slots__ = ("key", "intervals", "restricted_values", "prefixes", "contains", "case_insensitive", "order_by")
            KEY_FIELD_NUMBER: _ClassVar[int]
            INTERVALS_FIELD_NUMBER: _ClassVar[int]
            RESTRICTED_VALUES_FIELD_NUMBER: _ClassVar[int]
            PREFIXES_FIELD_NUMBER: _ClassVar[int]
            CONTAINS_FIELD_NUMBER: _ClassVar[int]
            CASE_INSENSITIVE_FIELD_NUMBER: _ClassVar[int]
            ORDER_BY_FIELD_NUMBER: _ClassVar[int]
            key: str
            intervals: _containers.RepeatedCompositeFieldContainer[Interval]
            restricted_values: _containers.RepeatedScalarFieldContainer[str]
            prefixes: _containers.RepeatedScalarFieldContainer[str]
            contains: _containers.RepeatedScalarFieldContainer[str]
            case_insensitive: bool
            order_by: str
            def __init__(self, key: _Optional[str] = ..., intervals: _Optional[_Iterable[_Union[Interval, _Mapping]]] = ..., restricted_values: _Optional[_Iterable[str]] = ..., prefixes: _Optional[_Iterable[str]] = ..., contains: _Optional[_Iterable[str]] = ..., case_insensitive: _Optional[bool] = ..., order_by: _Optional[str] = ...) -> None: ...
        FACET_KEY_FIELD_NUMBER: _ClassVar[int]
        LIMIT_FIELD_NUMBER: _ClassVar[int]
        EXCLUDED_FILTER_KEYS_FIELD_NUMBER: _ClassVar[int]
        facet_key: SearchRequest.FacetSpec.FacetKey
        limit: int
        excluded_filter_keys: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, facet_key: _Optional[_Union[SearchRequest.FacetSpec.FacetKey, _Mapping]] = ..., limit: _Optional[int] = ..., excluded_filter_keys: _Optional[_Iterable[str]] = ...) -> None: ...
    class BoostSpec(_message.Message):
        __slots__ = ("condition_boost_specs",)
        class ConditionBoostSpec(_message.Message):
            __slots__ = ("condition", "boost", "boost_control_spec")
            class BoostControlSpec(_message.Message):
                __slots__ = ("field_name", "attribute_type", "interpolation_type", "control_points")
                class AttributeType(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
                    __slots__ = ()
                    ATTRIBUTE_TYPE_UNSPECIFIED: _ClassVar[SearchRequest.BoostSpec.ConditionBoostSpec.BoostControlSpec.AttributeType]
                    NUMERICAL: _ClassVar[SearchRequest.BoostSpec.ConditionBoostSpec.BoostControlSpec.AttributeType]
                    FRESHNESS: _ClassVar[SearchRequest.BoostSpec.ConditionBoostSpec.BoostControlSpec.AttributeType]
                ATTRIBUTE_TYPE_UNSPECIFIED: SearchRequest.BoostSpec.ConditionBoostSpec.BoostControlSpec.AttributeType
                NUMERICAL: SearchRequest.BoostSpec.ConditionBoostSpec.BoostControlSpec.AttributeType
                FRESHNESS: SearchRequest.BoostSpec.ConditionBoostSpec.BoostControlSpec.AttributeType
                class InterpolationType(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
                    __slots__ = ()
                    INTERPOLATION_TYPE_UNSPECIFIED: _ClassVar[SearchRequest.BoostSpec.ConditionBoostSpec.BoostControlSpec.InterpolationType]
                    LINEAR: _ClassVar[SearchRequest.BoostSpec.ConditionBoostSpec.BoostControlSpec.InterpolationType]
                INTERPOLATION_TYPE_UNSPECIFIED: SearchRequest.BoostSpec.ConditionBoostSpec.BoostControlSpec.InterpolationType
                LINEAR: SearchRequest.BoostSpec.ConditionBoostSpec.BoostControlSpec.InterpolationType
                class ControlPoint(_message.Message):
                    __slots__ = ("attribute_value", "boost_amount")
                    ATTRIBUTE_VALUE_FIELD_NUMBER: _ClassVar[int]
                    BOOST_AMOUNT_FIELD_NUMBER: _ClassVar[int]
                    attribute_value: str
                    boost_amount: float
                    def __init__(self, attribute_value: _Optional[str] = ..., boost_amount: _Optional[float] = ...) -> None: ...
                FIELD_NAME_FIELD_NUMBER: _ClassVar[int]
                ATTRIBUTE_TYPE_FIELD_NUMBER: _ClassVar[int]
                INTERPOLATION_TYPE_FIELD_NUMBER: _ClassVar[int]
                CONTROL_POINTS_FIELD_NUMBER: _ClassVar[int]
                field_name: str
                attribute_type: SearchRequest.BoostSpec.ConditionBoostSpec.BoostControlSpec.AttributeType
                interpolation_type: SearchRequest.BoostSpec.ConditionBoostSpec.BoostControlSpec.InterpolationType
                control_points: _containers.RepeatedCompositeFieldContainer[SearchRequest.BoostSpec.ConditionBoostSpec.BoostControlSpec.ControlPoint]
                def __init__(self, field_name: _Optional[str] = ..., attribute_type: _Optional[_Union[SearchRequest.BoostSpec.ConditionBoostSpec.BoostControlSpec.AttributeType, str]] = ..., interpolation_type: _Optional[_Union[SearchRequest.BoostSpec.ConditionBoostSpec.BoostControlSpec.InterpolationType, str]] = ..., control_points: _Optional[_Iterable[_Union[SearchRequest.BoostSpec.ConditionBoostSpec.BoostControlSpec.ControlPoint, _Mapping]]] = ...) -> None: ...
            CONDITION_FIELD_NUMBER: _ClassVar[int]
            BOOST_FIELD_NUMBER: _ClassVar[int]
            BOOST_CONTROL_SPEC_FIELD_NUMBER: _ClassVar[int]
            condition: str
            boost: float
            boost_control_spec: SearchRequest.BoostSpec.ConditionBoostSpec.BoostControlSpec
            def __init__(self, condition: _Optional[str] = ..., boost: _Optional[float] = ..., boost_control_spec: _Optional[_Union[SearchRequest.BoostSpec.ConditionBoostSpec.BoostControlSpec, _Mapping]] = ...) -> None: ...
        CONDITION_BOOST_SPECS_FIELD_NUMBER: _ClassVar[int]
        condition_boost_specs: _containers.RepeatedCompositeFieldContainer[SearchRequest.BoostSpec.ConditionBoostSpec]
        def __init__(self, condition_boost_specs: _Optional[_Iterable[_Union[SearchRequest.BoostSpec.ConditionBoostSpec, _Mapping]]] = ...) -> None: ...
    class QueryExpansionSpec(_message.Message):
        __slots__ = ("condition",)
        class Condition(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
            __slots__ = ()
            CONDITION_UNSPECIFIED: _ClassVar[SearchRequest.QueryExpansionSpec.Condition]
            DISABLED: _ClassVar[SearchRequest.QueryExpansionSpec.Condition]
            AUTO: _ClassVar[SearchRequest.QueryExpansionSpec.Condition]
        CONDITION_UNSPECIFIED: SearchRequest.QueryExpansionSpec.Condition
        DISABLED: SearchRequest.QueryExpansionSpec.Condition
        AUTO: SearchRequest.QueryExpansionSpec.Condition
        CONDITION_FIELD_NUMBER: _ClassVar[int]
        condition: SearchRequest.QueryExpansionSpec.Condition
        def __init__(self, condition: _Optional[_Union[SearchRequest.QueryExpansionSpec.Condition, str]] = ...) -> None: ...
    class SpellCorrectionSpec(_message.Message):
        __slots__ = ("mode",)
        class Mode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
            __slots__ = ()
            MODE_UNSPECIFIED: _ClassVar[SearchRequest.SpellCorrectionSpec.Mode]
            SUGGESTION_ONLY: _ClassVar[SearchRequest.SpellCorrectionSpec.Mode]
            AUTO: _ClassVar[SearchRequest.SpellCorrectionSpec.Mode]
        MODE_UNSPECIFIED: SearchRequest.SpellCorrectionSpec.Mode
        SUGGESTION_ONLY: SearchRequest.SpellCorrectionSpec.Mode
        AUTO: SearchRequest.SpellCorrectionSpec.Mode
        MODE_FIELD_NUMBER: _ClassVar[int]
        mode: SearchRequest.SpellCorrectionSpec.Mode
        def __init__(self, mode: _Optional[_Union[SearchRequest.SpellCorrectionSpec.Mode, str]] = ...) -> None: ...
    class ContentSearchSpec(_message.Message):
        __slots__ = ("snippet_spec", "summary_spec", "extractive_content_spec", "search_result_mode", "chunk_spec")
        class SearchResultMode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
            __slots__ = ()
            SEARCH_RESULT_MODE_UNSPECIFIED: _ClassVar[SearchRequest.ContentSearchSpec.SearchResultMode]
            DOCUMENTS: _ClassVar[SearchRequest.ContentSearchSpec.SearchResultMode]
            CHUNKS: _ClassVar[SearchRequest.ContentSearchSpec.SearchResultMode]
        SEARCH_RESULT_MODE_UNSPECIFIED: SearchRequest.ContentSearchSpec.SearchResultMode
        DOCUMENTS: SearchRequest.ContentSearchSpec.SearchResultMode
        CHUNKS: SearchRequest.ContentSearchSpec.SearchResultMode
        class SnippetSpec(_message.Message):
            __slots__ = ("max_snippet_count", "reference_only", "return_snippet")
            MAX_SNIPPET_COUNT_FIELD_NUMBER: _ClassVar[int]
            REFERENCE_ONLY_FIELD_NUMBER: _ClassVar[int]
            RETURN_SNIPPET_FIELD_NUMBER: _ClassVar[int]
            max_snippet_count: int
            reference_only: bool
            return_snippet: bool
            def __init__(self, max_snippet_count: _Optional[int] = ..., reference_only: _Optional[bool] = ..., return_snippet: _Optional[bool] = ...) -> None: ...
        class SummarySpec(_message.Message):
            __slots__ = ("summary_result_count", "include_citations", "ignore_adversarial_query", "ignore_non_summary_seeking_query", "model_prompt_spec", "language_code", "model_spec", "use_semantic_chunks", "ignore_low_relevant_content", "ignore_jail_breaking_query")
            class ModelPromptSpec(_message.Message):
                __slots__ = ("preamble",)
                PREAMBLE_FIELD_NUMBER: _ClassVar[int]
                preamble: str
                def __init__(self, preamble: _Optional[str] = ...) -> None: ...
            class ModelSpec(_message.Message):
                __slots__ = ("version",)
                VERSION_FIELD_NUMBER: _ClassVar[int]
                version: str
                def __init__(self, version: _Optional[str] = ...) -> None: ...
            SUMMARY_RESULT_COUNT_FIELD_NUMBER: _ClassVar[int]
            INCLUDE_CITATIONS_FIELD_NUMBER: _ClassVar[int]
            IGNORE_ADVERSARIAL_QUERY_FIELD_NUMBER: _ClassVar[int]
            IGNORE_NON_SUMMARY_SEEKING_QUERY_FIELD_NUMBER: _ClassVar[int]
            MODEL_PROMPT_SPEC_FIELD_NUMBER: _ClassVar[int]
            LANGUAGE_CODE_FIELD_NUMBER: _ClassVar[int]
            MODEL_SPEC_FIELD_NUMBER: _ClassVar[int]
            USE_SEMANTIC_CHUNKS_FIELD_NUMBER: _ClassVar[int]
            IGNORE_LOW_RELEVANT_CONTENT_FIELD_NUMBER: _ClassVar[int]
            IGNORE_JAIL_BREAKING_QUERY_FIELD_NUMBER: _ClassVar[int]
            summary_result_count: int
            include_citations: bool
            ignore_adversarial_query: bool
            ignore_non_summary_seeking_query: bool
            model_prompt_spec: SearchRequest.ContentSearchSpec.SummarySpec.ModelPromptSpec
            language_code: str
            model_spec: SearchRequest.ContentSearchSpec.SummarySpec.ModelSpec
            use_semantic_chunks: bool
            ignore_low_relevant_content: bool
            ignore_jail_breaking_query: bool
            def __init__(self, summary_result_count: _Optional[int] = ..., include_citations: _Optional[bool] = ..., ignore_adversarial_query: _Optional[bool] = ..., ignore_non_summary_seeking_query: _Optional[bool] = ..., model_prompt_spec: _Optional[_Union[SearchRequest.ContentSearchSpec.SummarySpec.ModelPromptSpec, _Mapping]] = ..., language_code: _Optional[str] = ..., model_spec: _Optional[_Union[SearchRequest.ContentSearchSpec.SummarySpec.ModelSpec, _Mapping]] = ..., use_semantic_chunks: _Optional[bool] = ..., ignore_low_relevant_content: _Optional[bool] = ..., ignore_jail_breaking_query: _Optional[bool] = ...) -> None: ...
        class ExtractiveContentSpec(_message.Message):
            __slots__ = ("max_extractive_answer_count", "max_extractive_segment_count", "return_extractive_segment_score", "num_previous_segments", "num_next_segments")
            MAX_EXTRACTIVE_ANSWER_COUNT_FIELD_NUMBER: _ClassVar[int]
            MAX_EXTRACTIVE_SEGMENT_COUNT_FIELD_NUMBER: _ClassVar[int]
            RETURN_EXTRACTIVE_SEGMENT_SCORE_FIELD_NUMBER: _ClassVar[int]
            NUM_PREVIOUS_SEGMENTS_FIELD_NUMBER: _ClassVar[int]
            NUM_NEXT_SEGMENTS_FIELD_NUMBER: _ClassVar[int]
            max_extractive_answer_count: int
            max_extractive_segment_count: int
            return_extractive_segment_score: bool
            num_previous_segments: int
            num_next_segments: int
            def __init__(self, max_extractive_answer_count: _Optional[int] = ..., max_extractive_segment_count: _Optional[int] = ..., return_extractive_segment_score: _Optional[bool] = ..., num_previous_segments: _Optional[int] = ..., num_next_segments: _Optional[int] = ...) -> None: ...
        class ChunkSpec(_message.Message):
            __slots__ = ("num_previous_chunks", "num_next_chunks")
            NUM_PREVIOUS_CHUNKS_FIELD_NUMBER: _ClassVar[int]
            NUM_NEXT_CHUNKS_FIELD_NUMBER: _ClassVar[int]
            num_previous_chunks: int
            num_next_chunks: int
            def __init__(self, num_previous_chunks: _Optional[int] = ..., num_next_chunks: _Optional[int] = ...) -> None: ...
        SNIPPET_SPEC_FIELD_NUMBER: _ClassVar[int]
        SUMMARY_SPEC_FIELD_NUMBER: _ClassVar[int]
        EXTRACTIVE_CONTENT_SPEC_FIELD_NUMBER: _ClassVar[int]
        SEARCH_RESULT_MODE_FIELD_NUMBER: _ClassVar[int]
        CHUNK_SPEC_FIELD_NUMBER: _ClassVar[int]
        snippet_spec: SearchRequest.ContentSearchSpec.SnippetSpec
        summary_spec: SearchRequest.ContentSearchSpec.SummarySpec
        extractive_content_spec: SearchRequest.ContentSearchSpec.ExtractiveContentSpec
        search_result_mode: SearchRequest.ContentSearchSpec.SearchResultMode
        chunk_spec: SearchRequest.ContentSearchSpec.ChunkSpec
        def __init__(self, snippet_spec: _Optional[_Union[SearchRequest.ContentSearchSpec.SnippetSpec, _Mapping]] = ..., summary_spec: _Optional[_Union[SearchRequest.ContentSearchSpec.SummarySpec, _Mapping]] = ..., extractive_content_spec: _Optional[_Union[SearchRequest.ContentSearchSpec.ExtractiveContentSpec, _Mapping]] = ..., search_result_mode: _Optional[_Union[SearchRequest.ContentSearchSpec.SearchResultMode, str]] = ..., chunk_spec: _Optional[_Union[SearchRequest.ContentSearchSpec.ChunkSpec, _Mapping]] = ...) -> None: ...
    class RelevanceScoreSpec(_message.Message):
        __slots__ = ("return_relevance_score",)
        RETURN_RELEVANCE_SCORE_FIELD_NUMBER: _ClassVar[int]
        return_relevance_score: bool
        def __init__(self, return_relevance_score: _Optional[bool] = ...) -> None: ...
    class UserLabelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    SERVING_CONFIG_FIELD_NUMBER: _ClassVar[int]
    BRANCH_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    ORDER_BY_FIELD_NUMBER: _ClassVar[int]
    FACET_SPECS_FIELD_NUMBER: _ClassVar[int]
    BOOST_SPEC_FIELD_NUMBER: _ClassVar[int]
    QUERY_EXPANSION_SPEC_FIELD_NUMBER: _ClassVar[int]
    SPELL_CORRECTION_SPEC_FIELD_NUMBER: _ClassVar[int]
    USER_PSEUDO_ID_FIELD_NUMBER: _ClassVar[int]
    SAFE_SEARCH_FIELD_NUMBER: _ClassVar[int]
    USER_INFO_FIELD_NUMBER: _ClassVar[int]
    USER_LABELS_FIELD_NUMBER: _ClassVar[int]
    CONTENT_SEARCH_SPEC_FIELD_NUMBER: _ClassVar[int]
    DATA_STORE_SPECS_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_CODE_FIELD_NUMBER: _ClassVar[int]
    RELEVANCE_THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    RELEVANCE_SCORE_SPEC_FIELD_NUMBER: _ClassVar[int]
    SESSION_FIELD_NUMBER: _ClassVar[int]
    serving_config: str
    branch: str
    query: str
    page_size: int
    page_token: str
    offset: int
    filter: str
    order_by: str
    facet_specs: _containers.RepeatedCompositeFieldContainer[SearchRequest.FacetSpec]
    boost_spec: SearchRequest.BoostSpec
    query_expansion_spec: SearchRequest.QueryExpansionSpec
    spell_correction_spec: SearchRequest.SpellCorrectionSpec
    user_pseudo_id: str
    safe_search: bool
    user_info: UserInfo
    user_labels: _containers.ScalarMap[str, str]
    content_search_spec: SearchRequest.ContentSearchSpec
    data_store_specs: _containers.RepeatedCompositeFieldContainer[SearchRequest.DataStoreSpec]
    language_code: str
    relevance_threshold: SearchRequest.RelevanceThreshold
    relevance_score_spec: SearchRequest.RelevanceScoreSpec
    session: str
    def __init__(self, serving_config: _Optional[str] = ..., branch: _Optional[str] = ..., query: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., offset: _Optional[int] = ..., filter: _Optional[str] = ..., order_by: _Optional[str] = ..., facet_specs: _Optional[_Iterable[_Union[SearchRequest.FacetSpec, _Mapping]]] = ..., boost_spec: _Optional[_Union[SearchRequest.BoostSpec, _Mapping]] = ..., query_expansion_spec: _Optional[_Union[SearchRequest.QueryExpansionSpec, _Mapping]] = ..., spell_correction_spec: _Optional[_Union[SearchRequest.SpellCorrectionSpec, _Mapping]] = ..., user_pseudo_id: _Optional[str] = ..., safe_search: _Optional[bool] = ..., user_info: _Optional[_Union[UserInfo, _Mapping]] = ..., user_labels: _Optional[_Mapping[str, str]] = ..., content_search_spec: _Optional[_Union[SearchRequest.ContentSearchSpec, _Mapping]] = ..., data_store_specs: _Optional[_Iterable[_Union[SearchRequest.DataStoreSpec, _Mapping]]] = ..., language_code: _Optional[str] = ..., relevance_threshold: _Optional[_Union[SearchRequest.RelevanceThreshold, str]] = ..., relevance_score_spec: _Optional[_Union[SearchRequest.RelevanceScoreSpec, _Mapping]] = ..., session: _Optional[str] = ...) -> None: ...

class DoubleList(_message.Message):
    __slots__ = ("values",)
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, values: _Optional[_Iterable[float]] = ...) -> None: ...

class SearchResponse(_message.Message):
    __slots__ = ("results", "facets", "total_size", "attribution_token", "next_page_token", "corrected_query", "summary", "applied_controls", "session_info", "redirect_uri", "search_link_promotions")
    class SessionInfo(_message.Message):
        __slots__ = ("name", "query_id")
        NAME_FIELD_NUMBER: _ClassVar[int]
        QUERY_ID_FIELD_NUMBER: _ClassVar[int]
        name: str
        query_id: str
        def __init__(self, name: _Optional[str] = ..., query_id: _Optional[str] = ...) -> None: ...
    class SearchResult(_message.Message):
        __slots__ = ("id", "document", "model_scores", "chunk")
        class ModelScoresEntry(_message.Message):
            __slots__ = ("key", "value")
            KEY_FIELD_NUMBER: _ClassVar[int]
            VALUE_FIELD_NUMBER: _ClassVar[int]
            key: str
            value: DoubleList
            def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[DoubleList, _Mapping]] = ...) -> None: ...
        ID_FIELD_NUMBER: _ClassVar[int]
        DOCUMENT_FIELD_NUMBER: _ClassVar[int]
        MODEL_SCORES_FIELD_NUMBER: _ClassVar[int]
        CHUNK_FIELD_NUMBER: _ClassVar[int]
        id: str
        document: _document_pb2.Document
        model_scores: _containers.MessageMap[str, DoubleList]
        chunk: _document_pb2.Chunk
        def __init__(self, id: _Optional[str] = ..., document: _Optional[_Union[_document_pb2.Document, _Mapping]] = ..., model_scores: _Optional[_Mapping[str, DoubleList]] = ..., chunk: _Optional[_Union[_document_pb2.Chunk, _Mapping]] = ...) -> None: ...
    class Facet(_message.Message):
        __slots__ = ("key", "values")
        class FacetValue(_message.Message):
            __slots__ = ("value", "interval", "count")
            VALUE_FIELD_NUMBER: _ClassVar[int]
            INTERVAL_FIELD_NUMBER: _ClassVar[int]
            COUNT_FIELD_NUMBER: _ClassVar[int]
            value: str
            interval: Interval
            count: int
            def __init__(self, value: _Optional[str] = ..., interval: _Optional[_Union[Interval, _Mapping]] = ..., count: _Optional[int] = ...) -> None: ...
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUES_FIELD_NUMBER: _ClassVar[int]
        key: str
        values: _containers.RepeatedCompositeFieldContainer[SearchResponse.Facet.FacetValue]
        def __init__(self, key: _Optional[str] = ..., values: _Optional[_Iterable[_Union[SearchResponse.Facet.FacetValue, _Mapping]]] = ...) -> None: ...
    class Summary(_message.Message):
        __slots__ = ("summary_text", "summary_skipped_reasons", "summary_with_metadata")
        class SummarySkippedReason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
            __slots__ = ()
            SUMMARY_SKIPPED_REASON_UNSPECIFIED: _ClassVar[SearchResponse.Summary.SummarySkippedReason]
            ADVERSARIAL_QUERY_IGNORED: _ClassVar[SearchResponse.Summary.SummarySkippedReason]
            NON_SUMMARY_SEEKING_QUERY_IGNORED: _ClassVar[SearchResponse.Summary.SummarySkippedReason]
            OUT_OF_DOMAIN_QUERY_IGNORED: _ClassVar[SearchResponse.Summary.SummarySkippedReason]
            NO_RELEVANT_CONTENT: _ClassVar[SearchResponse.Summary.SummarySkippedReason]
            JAIL_BREAKING_QUERY_IGNORED: _ClassVar[SearchResponse.Summary.SummarySkippedReason]
            NON_SUMMARY_SEEKING_QUERY_IGNORED_V2: _ClassVar[SearchResponse.Summary.SummarySkippedReason]
        SUMMARY_SKIPPED_REASON_UNSPECIFIED: SearchResponse.Summary.SummarySkippedReason
        ADVERSARIAL_QUERY_IGNORED: SearchResponse.Summary.SummarySkippedReason
        NON_SUMMARY_SEEKING_QUERY_IGNORED: SearchResponse.Summary.SummarySkippedReason
        OUT_OF_DOMAIN_QUERY_IGNORED: SearchResponse.Summary.SummarySkippedReason
        NO_RELEVANT_CONTENT: SearchResponse.Summary.SummarySkippedReason
        JAIL_BREAKING_QUERY_IGNORED: SearchResponse.Summary.SummarySkippedReason
        NON_SUMMARY_SEEKING_QUERY_IGNORED_V2: SearchResponse.Summary.SummarySkippedReason
        class CitationMetadata(_message.Message):
            __slots__ = ("citations",)
            CITATIONS_FIELD_NUMBER: _ClassVar[int]
            citations: _containers.RepeatedCompositeFieldContainer[SearchResponse.Summary.Citation]
            def __init__(self, citations: _Optional[_Iterable[_Union[SearchResponse.Summary.Citation, _Mapping]]] = ...) -> None: ...
        class Citation(_message.Message):
            __slots__ = ("start_index", "end_index", "sources")
            START_INDEX_FIELD_NUMBER: _ClassVar[int]
            END_INDEX_FIELD_NUMBER: _ClassVar[int]
            SOURCES_FIELD_NUMBER: _ClassVar[int]
            start_index: int
            end_index: int
            sources: _containers.RepeatedCompositeFieldContainer[SearchResponse.Summary.CitationSource]
            def __init__(self, start_index: _Optional[int] = ..., end_index: _Optional[int] = ..., sources: _Optional[_Iterable[_Union[SearchResponse.Summary.CitationSource, _Mapping]]] = ...) -> None: ...
        class CitationSource(_message.Message):
            __slots__ = ("reference_index",)
            REFERENCE_INDEX_FIELD_NUMBER: _ClassVar[int]
            reference_index: int
            def __init__(self, reference_index: _Optional[int] = ...) -> None: ...
        class Reference(_message.Message):
            __slots__ = ("title", "document", "uri", "chunk_contents")
            class ChunkContent(_message.Message):
                __slots__ = ("content", "page_identifier")
                CONTENT_FIELD_NUMBER: _ClassVar[int]
                PAGE_IDENTIFIER_FIELD_NUMBER: _ClassVar[int]
                content: str
                page_identifier: str
                def __init__(self, content: _Optional[str] = ..., page_identifier: _Optional[str] = ...) -> None: ...
            TITLE_FIELD_NUMBER: _ClassVar[int]
            DOCUMENT_FIELD_NUMBER: _ClassVar[int]
            URI_FIELD_NUMBER: _ClassVar[int]
            CHUNK_CONTENTS_FIELD_NUMBER: _ClassVar[int]
            title: str
            document: str
            uri: str
            chunk_contents: _containers.RepeatedCompositeFieldContainer[SearchResponse.Summary.Reference.ChunkContent]
            def __init__(self, title: _Optional[str] = ..., document: _Optional[str] = ..., uri: _Optional[str] = ..., chunk_contents: _Optional[_Iterable[_Union[SearchResponse.Summary.Reference.ChunkContent, _Mapping]]] = ...) -> None: ...
        class SummaryWithMetadata(_message.Message):
            __slots__ = ("summary", "citation_metadata", "references")
            SUMMARY_FIELD_NUMBER: _ClassVar[int]
            CITATION_METADATA_FIELD_NUMBER: _ClassVar[int]
            REFERENCES_FIELD_NUMBER: _ClassVar[int]
            summary: str
            citation_metadata: SearchResponse.Summary.CitationMetadata
            references: _containers.RepeatedCompositeFieldContainer[SearchResponse.Summary.Reference]
            def __init__(self, summary: _Optional[str] = ..., citation_metadata: _Optional[_Union[SearchResponse.Summary.CitationMetadata, _Mapping]] = ..., references: _Optional[_Iterable[_Union[SearchResponse.Summary.Reference, _Mapping]]] = ...) -> None: ...
        SUMMARY_TEXT_FIELD_NUMBER: _ClassVar[int]
        SUMMARY_SKIPPED_REASONS_FIELD_NUMBER: _ClassVar[int]
        SUMMARY_WITH_METADATA_FIELD_NUMBER: _ClassVar[int]
        summary_text: str
        summary_skipped_reasons: _containers.RepeatedScalarFieldContainer[SearchResponse.Summary.SummarySkippedReason]
        summary_with_metadata: SearchResponse.Summary.SummaryWithMetadata
        def __init__(self, summary_text: _Optional[str] = ..., summary_skipped_reasons: _Optional[_Iterable[_Union[SearchResponse.Summary.SummarySkippedReason, str]]] = ..., summary_with_metadata: _Optional[_Union[SearchResponse.Summary.SummaryWithMetadata, _Mapping]] = ...) -> None: ...
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    FACETS_FIELD_NUMBER: _ClassVar[int]
    TOTAL_SIZE_FIELD_NUMBER: _ClassVar[int]
    ATTRIBUTION_TOKEN_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_QUERY_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    APPLIED_CONTROLS_FIELD_NUMBER: _ClassVar[int]
    SESSION_INFO_FIELD_NUMBER: _ClassVar[int]
    REDIRECT_URI_FIELD_NUMBER: _ClassVar[int]
    SEARCH_LINK_PROMOTIONS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[SearchResponse.SearchResult]
    facets: _containers.RepeatedCompositeFieldContainer[SearchResponse.Facet]
    total_size: int
    attribution_token: str
    next_page_token: str
    corrected_query: str
    summary: SearchResponse.Summary
    applied_controls: _containers.RepeatedScalarFieldContainer[str]
    session_info: SearchResponse.SessionInfo
    redirect_uri: str
    search_link_promotions: _containers.RepeatedCompositeFieldContainer[SearchLinkPromotion]
    def __init__(self, results: _Optional[_Iterable[_Union[SearchResponse.SearchResult, _Mapping]]] = ..., facets: _Optional[_Iterable[_Union[SearchResponse.Facet, _Mapping]]] = ..., total_size: _Optional[int] = ..., attribution_token: _Optional[str] = ..., next_page_token: _Optional[str] = ..., corrected_query: _Optional[str] = ..., summary: _Optional[_Union[SearchResponse.Summary, _Mapping]] = ..., applied_controls: _Optional[_Iterable[str]] = ..., session_info: _Optional[_Union[SearchResponse.SessionInfo, _Mapping]] = ..., redirect_uri: _Optional[str] = ..., search_link_promotions: _Optional[_Iterable[_Union[SearchLinkPromotion, _Mapping]]] = ...) -> None: ...

class SearchLinkPromotion(_message.Message):
    __slots__ = ("title", "uri", "image_uri", "description", "enabled", "document")
    TITLE_FIELD_NUMBER: _ClassVar[int]
    URI_FIELD_NUMBER: _ClassVar[int]
    IMAGE_URI_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    ENABLED_FIELD_NUMBER: _ClassVar[int]
    DOCUMENT_FIELD_NUMBER: _ClassVar[int]
    title: str
    uri: str
    image_uri: str
    description: str
    enabled: bool
    document: str
    def __init__(self, title: _Optional[str] = ..., uri: _Optional[str] = ..., image_uri: _Optional[str] = ..., description: _Optional[str] = ..., enabled: _Optional[bool] = ..., document: _Optional[str] = ...) -> None: ...
