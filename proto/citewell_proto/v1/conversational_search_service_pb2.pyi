from citewell_proto.v1 import answer_pb2 as _answer_pb2
from citewell_proto.v1 import conversation_pb2 as _conversation_pb2
from citewell_proto.v1 import search_service_pb2 as _search_service_pb2
from citewell_proto.v1 import session_service_pb2 as _session_service_pb2
from google.protobuf import empty_pb2 as _empty_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AnswerQueryRequest(_message.Message):
    __slots__ = ("serving_config", "query", "session", "grounding_spec", "answer_generation_spec", "search_spec", "query_understanding_spec", "user_pseudo_id")
    class GroundingSpec(_message.Message):
        __slots__ = ("include_grounding_supports", "filtering_level")
        class FilteringLevel(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
            __slots__ = ()
            FILTERING_LEVEL_UNSPECIFIED: _ClassVar[AnswerQueryRequest.GroundingSpec.FilteringLevel]
            FILTERING_LEVEL_LOW: _ClassVar[AnswerQueryRequest.GroundingSpec.FilteringLevel]
            FILTERING_LEVEL_HIGH: _ClassVar[AnswerQueryRequest.GroundingSpec.FilteringLevel]
        FILTERING_LEVEL_UNSPECIFIED: AnswerQueryRequest.GroundingSpec.FilteringLevel
        FILTERING_LEVEL_LOW: AnswerQueryRequest.GroundingSpec.FilteringLevel
        FILTERING_LEVEL_HIGH: AnswerQueryRequest.GroundingSpec.FilteringLevel
        INCLUDE_GROUNDING_SUPPORTS_FIELD_NUMBER: _ClassVar[int]
        FILTERING_LEVEL_FIELD_NUMBER: _ClassVar[int]
        include_grounding_supports: bool
        filtering_level: AnswerQueryRequest.GroundingSpec.FilteringLevel
        def __init__(self, include_grounding_supports: _Optional[bool] = ..., filtering_level: _Optional[_Union[AnswerQueryRequest.GroundingSpec.FilteringLevel, str]] = ...) -> None: ...
    class AnswerGenerationSpec(_message.Message):
        __slots__ = ("model_spec", "prompt_spec", "include_citations", "answer_language_code", "ignore_adversarial_query", "ignore_non_answer_seeking_query", "ignore_low_relevant_content", "ignore_jail_breaking_query")
        class ModelSpec(_message.Message):
            __slots__ = ("model_version",)
            MODEL_VERSION_FIELD_NUMBER: _ClassVar[int]
            model_version: str
            def __init__(self, model_version: _Optional[str] = ...) -> None: ...
        class PromptSpec(_message.Message):
            __slots__ = ("preamble",)
            PREAMBLE_FIELD_NUMBER: _ClassVar[int]
            preamble: str
            def __init__(self, preamble: _Optional[str] = ...) -> None: ...
        MODEL_SPEC_FIELD_NUMBER: _ClassVar[int]
        PROMPT_SPEC_FIELD_NUMBER: _ClassVar[int]
        INCLUDE_CITATIONS_FIELD_NUMBER: _ClassVar[int]
        ANSWER_LANGUAGE_CODE_FIELD_NUMBER: _ClassVar[int]
        IGNORE_ADVERSARIAL_QUERY_FIELD_NUMBER: _ClassVar[int]
        IGNORE_NON_ANSWER_SEEKING_QUERY_FIELD_NUMBER: _ClassVar[int]
        IGNORE_LOW_RELEVANT_CONTENT_FIELD_NUMBER: _ClassVar[int]
        IGNORE_JAIL_BREAKING_QUERY_FIELD_NUMBER: _ClassVar[int]
        model_spec: AnswerQueryRequest.AnswerGenerationSpec.ModelSpec
        prompt_spec: AnswerQueryRequest.AnswerGenerationSpec.PromptSpec
        include_citations: bool
        answer_language_code: str
        ignore_adversarial_query: bool
        ignore_non_answer_seeking_query: bool
        ignore_low_relevant_content: bool
        ignore_jail_breaking_query: bool
        def __init__(self, model_spec: _Optional[_Union[AnswerQueryRequest.AnswerGenerationSpec.ModelSpec, _Mapping]] = ..., prompt_spec: _Optional[_Union[AnswerQueryRequest.AnswerGenerationSpec.PromptSpec, _Mapping]] = ..., include_citations: _Optional[bool] = ..., answer_language_code: _Optional[str] = ..., ignore_adversarial_query: _Optional[bool] = ..., ignore_non_answer_seeking_query: _Optional[bool] = ..., ignore_low_relevant_content: _Optional[bool] = ..., ignore_jail_breaking_query: _Optional[bool] = ...) -> None: ...
    class SearchSpec(_message.Message):
        __slots__ = ("search_params", "search_result_list")
        class SearchParams(_message.Message):
            __slots__ = ("max_return_results", "filter", "boost_spec", "order_by", "search_result_mode", "data_store_specs")
            MAX_RETURN_RESULTS_FIELD_NUMBER: _ClassVar[int]
            FILTER_FIELD_NUMBER: _ClassVar[int]
            BOOST_SPEC_FIELD_NUMBER: _ClassVar[int]
            ORDER_BY_FIELD_NUMBER: _ClassVar[int]
            SEARCH_RESULT_MODE_FIELD_NUMBER: _ClassVar[int]
            DATA_STORE_SPECS_FIELD_NUMBER: _ClassVar[int]
            max_return_results: int
            filter: str
            boost_spec: _search_service_pb2.SearchRequest.BoostSpec
            order_by: str
            search_result_mode: _search_service_pb2.SearchRequest.ContentSearchSpec.SearchResultMode
            data_store_specs: _containers.RepeatedCompositeFieldContainer[_search_service_pb2.SearchRequest.DataStoreSpec]
            def __init__(self, max_return_results: _Optional[int] = ..., filter: _Optional[str] = ..., boost_spec: _Optional[_Union[_search_service_pb2.SearchRequest.BoostSpec, _Mapping]] = ..., order_by: _Optional[str] = ..., search_result_mode: _Optional[_Union[_search_service_pb2.SearchRequest.ContentSearchSpec.SearchResultMode, str]] = ..., data_store_specs: _Optional[_Iterable[_Union[_search_service_pb2.SearchRequest.DataStoreSpec, _Mapping]]] = ...) -> None: ...
        class SearchResultList(_message.Message):
            __slots__ = ("search_results",)
            class SearchResult(_message.Message):
                __slots__ = ("unstructured_document_info", "chunk_info")
                class UnstructuredDocumentInfo(_message.Message):
                    __slots__ = ("document", "uri", "title", "document_contexts", "extractive_segments", "extractive_answers")
                    class DocumentContext(_message.Message):
                        __slots__ = ("page_identifier", "content")
                        PAGE_IDENTIFIER_FIELD_NUMBER: _ClassVar[int]
                        CONTENT_FIELD_NUMBER: _ClassVar[int]
                        page_identifier: str
                        content: str
                        def __init__(self, page_identifier: _Optional[str] = ..., content: _Optional[str] = ...) -> None: ...
                    class ExtractiveSegment(_message.Message):
                        __slots__ = ("page_identifier", "content")
                        PAGE_IDENTIFIER_FIELD_NUMBER: _ClassVar[int]
                        CONTENT_FIELD_NUMBER: _ClassVar[int]
                        page_identifier: str
                        content: str
                        def __init__(self, page_identifier: _Optional[str] = ..., content: _Optional[str] = ...) -> None: ...
                    class ExtractiveAnswer(_message.Message):
                        __slots__ = ("page_identifier", "content")
                        PAGE_IDENTIFIER_FIELD_NUMBER: _ClassVar[int]
                        CONTENT_FIELD_NUMBER: _ClassVar[int]
                        page_identifier: str
                        content: str
                        def __init__(self, page_identifier: _Optional[str] = ..., content: _Optional[str] = ...) -> None: ...
                    DOCUMENT_FIELD_NUMBER: _ClassVar[int]
                    URI_FIELD_NUMBER: _ClassVar[int]
                    TITLE_FIELD_NUMBER: _ClassVar[int]
                    DOCUMENT_CONTEXTS_FIELD_NUMBER: _ClassVar[int]
                    EXTRACTIVE_SEGMENTS_FIELD_NUMBER: _ClassVar[int]
                    EXTRACTIVE_ANSWERS_FIELD_NUMBER: _ClassVar[int]
                    document: str
                    uri: str
                    title: str
                    document_contexts: _containers.RepeatedCompositeFieldContainer[AnswerQueryRequest.SearchSpec.SearchResultList.SearchResult.UnstructuredDocumentInfo.DocumentContext]
                    extractive_segments: _containers.RepeatedCompositeFieldContainer[AnswerQueryRequest.SearchSpec.SearchResultList.SearchResult.UnstructuredDocumentInfo.ExtractiveSegment]
                    extractive_answers: _containers.RepeatedCompositeFieldContainer[AnswerQueryRequest.SearchSpec.SearchResultList.SearchResult.UnstructuredDocumentInfo.ExtractiveAnswer]
                    def __init__(self, document: _Optional[str] = ..., uri: _Optional[str] = ..., title: _Optional[str] = ..., document_contexts: _Optional[_Iterable[_Union[AnswerQueryRequest.SearchSpec.SearchResultList.SearchResult.UnstructuredDocumentInfo.DocumentContext, _Mapping]]] = ..., extractive_segments: _Optional[_Iterable[_Union[AnswerQueryRequest.SearchSpec.SearchResultList.SearchResult.UnstructuredDocumentInfo.ExtractiveSegment, _Mapping]]] = ..., extractive_answers: _Optional[_Iterable[_Union[AnswerQueryRequest.SearchSpec.SearchResultList.SearchResult.UnstructuredDocumentInfo.ExtractiveAnswer, _Mapping]]] = ...) -> None: ...
                class ChunkInfo(_message.Message):
                    __slots__ = ("chunk", "content", "document_metadata")
                    class DocumentMetadata(_message.Message):
                        __slots__ = ("uri", "title")
                        URI_FIELD_NUMBER: _ClassVar[int]
                        TITLE_FIELD_NUMBER: _ClassVar[int]
                        uri: str
                        title: str
                        def __init__(self, uri: _Optional[str] = ..., title: _Optional[str] = ...) -> None: ...
                    CHUNK_FIELD_NUMBER: _ClassVar[int]
                    CONTENT_FIELD_NUMBER: _ClassVar[int]
                    DOCUMENT_METADATA_FIELD_NUMBER: _ClassVar[int]
                    chunk: str
                    content: str
                    document_metadata: AnswerQueryRequest.SearchSpec.SearchResultList.SearchResult.ChunkInfo.DocumentMetadata
                    def __init__(self, chunk: _Optional[str] = ..., content: _Optional[str] = ..., document_metadata: _Optional[_Union[AnswerQueryRequest.SearchSpec.SearchResultList.SearchResult.ChunkInfo.DocumentMetadata, _Mapping]] = ...) -> None: ...
                UNSTRUCTURED_DOCUMENT_INFO_FIELD_NUMBER: _ClassVar[int]
                CHUNK_INFO_FIELD_NUMBER: _ClassVar[int]
                unstructured_document_info: AnswerQueryRequest.SearchSpec.SearchResultList.SearchResult.UnstructuredDocumentInfo
                chunk_info: AnswerQueryRequest.SearchSpec.SearchResultList.SearchResult.ChunkInfo
                def __init__(self, unstructured_document_info: _Optional[_Union[AnswerQueryRequest.SearchSpec.SearchResultList.SearchResult.UnstructuredDocumentInfo, _Mapping]] = ..., chunk_info: _Optional[_Union[AnswerQueryRequest.SearchSpec.SearchResultList.SearchResult.ChunkInfo, _Mapping]] = ...) -> None: ...
            SEARCH_RESULTS_FIELD_NUMBER: _ClassVar[int]
            search_results: _containers.RepeatedCompositeFieldContainer[AnswerQueryRequest.SearchSpec.SearchResultList.SearchResult]
            def __init__(self, search_results: _Optional[_Iterable[_Union[AnswerQueryRequest.SearchSpec.SearchResultList.SearchResult, _Mapping]]] = ...) -> None: ...
        SEARCH_PARAMS_FIELD_NUMBER: _ClassVar[int]
        SEARCH_RESULT_LIST_FIELD_NUMBER: _ClassVar[int]
        search_params: AnswerQueryRequest.SearchSpec.SearchParams
        search_result_list: AnswerQueryRequest.SearchSpec.SearchResultList
        def __init__(self, search_params: _Optional[_Union[AnswerQueryRequest.SearchSpec.SearchParams, _Mapping]] = ..., search_result_list: _Optional[_Union[AnswerQueryRequest.SearchSpec.SearchResultList, _Mapping]] = ...) -> None: ...
    class QueryUnderstandingSpec(_message.Message):
        __slots__ = ("query_classification_spec", "query_rephraser_spec", "disable_spell_correction")
        class QueryClassificationSpec(_message.Message):
            __slots__ = ("types",)
            class Type(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
                __slots__ = ()
                TYPE_UNSPECIFIED: _ClassVar[AnswerQueryRequest.QueryUnderstandingSpec.QueryClassificationSpec.Type]
                ADVERSARIAL_QUERY: _ClassVar[AnswerQueryRequest.QueryUnderstandingSpec.QueryClassificationSpec.Type]
                NON_ANSWER_SEEKING_QUERY: _ClassVar[AnswerQueryRequest.QueryUnderstandingSpec.QueryClassificationSpec.Type]
                JAIL_BREAKING_QUERY: _ClassVar[AnswerQueryRequest.QueryUnderstandingSpec.QueryClassificationSpec.Type]
                NON_ANSWER_SEEKING_QUERY_V2: _ClassVar[AnswerQueryRequest.QueryUnderstandingSpec.QueryClassificationSpec.Type]
            TYPE_UNSPECIFIED: AnswerQueryRequest.QueryUnderstandingSpec.QueryClassificationSpec.Type
            ADVERSARIAL_QUERY: AnswerQueryRequest.QueryUnderstandingSpec.QueryClassificationSpec.Type
            NON_ANSWER_SEEKING_QUERY: AnswerQueryRequest.QueryUnderstandingSpec.QueryClassificationSpec.Type
            JAIL_BREAKING_QUERY: AnswerQueryRequest.QueryUnderstandingSpec.QueryClassificationSpec.Type
            NON_ANSWER_SEEKING_QUERY_V2: AnswerQueryRequest.QueryUnderstandingSpec.QueryClassificationSpec.Type
            TYPES_FIELD_NUMBER: _ClassVar[int]
            types: _containers.RepeatedScalarFieldContainer[AnswerQueryRequest.QueryUnderstandingSpec.QueryClassificationSpec.Type]
            def __init__(self, types: _Optional[_Iterable[_Union[AnswerQueryRequest.QueryUnderstandingSpec.QueryClassificationSpec.Type, str]]] = ...) -> None: ...
        class QueryRephraserSpec(_message.Message):
            __slots__ = ("disable",)
            DISABLE_FIELD_NUMBER: _ClassVar[int]
            disable: bool
            def __init__(self, disable: _Optional[bool] = ...) -> None: ...
        QUERY_CLASSIFICATION_SPEC_FIELD_NUMBER: _ClassVar[int]
        QUERY_REPHRASER_SPEC_FIELD_NUMBER: _ClassVar[int]
        DISABLE_SPELL_CORRECTION_FIELD_NUMBER: _ClassVar[int]
        query_classification_spec: AnswerQueryRequest.QueryUnderstandingSpec.QueryClassificationSpec
        query_rephraser_spec: AnswerQueryRequest.QueryUnderstandingSpec.QueryRephraserSpec
        disable_spell_correction: bool
        def __init__(self, query_classification_spec: _Optional[_Union[AnswerQueryRequest.QueryUnderstandingSpec.QueryClassificationSpec, _Mapping]] = ..., query_rephraser_spec: _Optional[_Union[AnswerQueryRequest.QueryUnderstandingSpec.QueryRephraserSpec, _Mapping]] = ..., disable_spell_correction: _Optional[bool] = ...) -> None: ...
    SERVING_CONFIG_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    SESSION_FIELD_NUMBER: _ClassVar[int]
    GROUNDING_SPEC_FIELD_NUMBER: _ClassVar[int]
    ANSWER_GENERATION_SPEC_FIELD_NUMBER: _ClassVar[int]
    SEARCH_SPEC_FIELD_NUMBER: _ClassVar[int]
    QUERY_UNDERSTANDING_SPEC_FIELD_NUMBER: _ClassVar[int]
    USER_PSEUDO_ID_FIELD_NUMBER: _ClassVar[int]
    serving_config: str
    query: _session_service_pb2.Query
    session: str
    grounding_spec: AnswerQueryRequest.GroundingSpec
    answer_generation_spec: AnswerQueryRequest.AnswerGenerationSpec
    search_spec: AnswerQueryRequest.SearchSpec
    query_understanding_spec: AnswerQueryRequest.QueryUnderstandingSpec
    user_pseudo_id: str
    def __init__(self, serving_config: _Optional[str] = ..., query: _Optional[_Union[_session_service_pb2.Query, _Mapping]] = ..., session: _Optional[str] = ..., grounding_spec: _Optional[_Union[AnswerQueryRequest.GroundingSpec, _Mapping]] = ..., answer_generation_spec: _Optional[_Union[AnswerQueryRequest.AnswerGenerationSpec, _Mapping]] = ..., search_spec: _Optional[_Union[AnswerQueryRequest.SearchSpec, _Mapping]] = ..., query_understanding_spec: _Optional[_Union[AnswerQueryRequest.QueryUnderstandingSpec, _Mapping]] = ..., user_pseudo_id: _Optional[str] = ...) -> None: ...

class AnswerQueryResponse(_message.Message):
    __slots__ = ("answer", "session", "answer_query_token")
    ANSWER_FIELD_NUMBER: _ClassVar[int]
    SESSION_FIELD_NUMBER: _ClassVar[int]
    ANSWER_QUERY_TOKEN_FIELD_NUMBER: _ClassVar[int]
    answer: _answer_pb2.Answer
    session: _session_service_pb2.Session
    answer_query_token: str
    def __init__(self, answer: _Optional[_Union[_answer_pb2.Answer, _Mapping]] = ..., session: _Optional[_Union[_session_service_pb2.Session, _Mapping]] = ..., answer_query_token: _Optional[str] = ...) -> None: ...

class GetAnswerRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...
