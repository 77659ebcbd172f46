import datetime

from citewell_proto.v1 import document_pb2 as _document_pb2
from citewell_proto.v1 import search_service_pb2 as _search_service_pb2
from google.protobuf import empty_pb2 as _empty_pb2
from google.protobuf import struct_pb2 as _struct_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SearchWithEvidenceResponse(_message.Message):
    __slots__ = ("response", "claims", "snippets")
    RESPONSE_FIELD_NUMBER: _ClassVar[int]
    CLAIMS_FIELD_NUMBER: _ClassVar[int]
    SNIPPETS_FIELD_NUMBER: _ClassVar[int]
    response: _search_service_pb2.SearchResponse
    claims: _containers.RepeatedCompositeFieldContainer[SummaryClaim]
    snippets: _containers.RepeatedCompositeFieldContainer[Evidence]
    def __init__(self, response: _Optional[_Union[_search_service_pb2.SearchResponse, _Mapping]] = ..., claims: _Optional[_Iterable[_Union[SummaryClaim, _Mapping]]] = ..., snippets: _Optional[_Iterable[_Union[Evidence, _Mapping]]] = ...) -> None: ...

class StreamAnswerWithEvidenceRequest(_message.Message):
    __slots__ = ("serving_config", "query", "filter", "summary_spec", "earlier_turns", "web_search", "user_info", "spell_correction_spec", "user_pseudo_id")
    class Turn(_message.Message):
        __slots__ = ("question", "answer")
        QUESTION_FIELD_NUMBER: _ClassVar[int]
        ANSWER_FIELD_NUMBER: _ClassVar[int]
        question: str
        answer: str
        def __init__(self, question: _Optional[str] = ..., answer: _Optional[str] = ...) -> None: ...
    SERVING_CONFIG_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_SPEC_FIELD_NUMBER: _ClassVar[int]
    EARLIER_TURNS_FIELD_NUMBER: _ClassVar[int]
    WEB_SEARCH_FIELD_NUMBER: _ClassVar[int]
    USER_INFO_FIELD_NUMBER: _ClassVar[int]
    SPELL_CORRECTION_SPEC_FIELD_NUMBER: _ClassVar[int]
    USER_PSEUDO_ID_FIELD_NUMBER: _ClassVar[int]
    serving_config: str
    query: str
    filter: str
    summary_spec: _search_service_pb2.SearchRequest.ContentSearchSpec.SummarySpec
    earlier_turns: _containers.RepeatedCompositeFieldContainer[StreamAnswerWithEvidenceRequest.Turn]
    web_search: bool
    user_info: _search_service_pb2.UserInfo
    spell_correction_spec: _search_service_pb2.SearchRequest.SpellCorrectionSpec
    user_pseudo_id: str
    def __init__(self, serving_config: _Optional[str] = ..., query: _Optional[str] = ..., filter: _Optional[str] = ..., summary_spec: _Optional[_Union[_search_service_pb2.SearchRequest.ContentSearchSpec.SummarySpec, _Mapping]] = ..., earlier_turns: _Optional[_Iterable[_Union[StreamAnswerWithEvidenceRequest.Turn, _Mapping]]] = ..., web_search: _Optional[bool] = ..., user_info: _Optional[_Union[_search_service_pb2.UserInfo, _Mapping]] = ..., spell_correction_spec: _Optional[_Union[_search_service_pb2.SearchRequest.SpellCorrectionSpec, _Mapping]] = ..., user_pseudo_id: _Optional[str] = ...) -> None: ...

class AnswerPart(_message.Message):
    __slots__ = ("references", "claim", "done", "skipped_reasons", "warnings", "error", "attribution_token")
    class Reference(_message.Message):
        __slots__ = ("document", "title", "uri", "text")
        DOCUMENT_FIELD_NUMBER: _ClassVar[int]
        TITLE_FIELD_NUMBER: _ClassVar[int]
        URI_FIELD_NUMBER: _ClassVar[int]
        TEXT_FIELD_NUMBER: _ClassVar[int]
        document: str
        title: str
        uri: str
        text: str
        def __init__(self, document: _Optional[str] = ..., title: _Optional[str] = ..., uri: _Optional[str] = ..., text: _Optional[str] = ...) -> None: ...
    REFERENCES_FIELD_NUMBER: _ClassVar[int]
    CLAIM_FIELD_NUMBER: _ClassVar[int]
    DONE_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_REASONS_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    ATTRIBUTION_TOKEN_FIELD_NUMBER: _ClassVar[int]
    references: _containers.RepeatedCompositeFieldContainer[AnswerPart.Reference]
    claim: SummaryClaim
    done: bool
    skipped_reasons: _containers.RepeatedScalarFieldContainer[_search_service_pb2.SearchResponse.Summary.SummarySkippedReason]
    warnings: _containers.RepeatedScalarFieldContainer[str]
    error: str
    attribution_token: str
    def __init__(self, references: _Optional[_Iterable[_Union[AnswerPart.Reference, _Mapping]]] = ..., claim: _Optional[_Union[SummaryClaim, _Mapping]] = ..., done: _Optional[bool] = ..., skipped_reasons: _Optional[_Iterable[_Union[_search_service_pb2.SearchResponse.Summary.SummarySkippedReason, str]]] = ..., warnings: _Optional[_Iterable[str]] = ..., error: _Optional[str] = ..., attribution_token: _Optional[str] = ...) -> None: ...

class SuggestFacetsRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class SuggestFacetsResponse(_message.Message):
    __slots__ = ("keys",)
    KEYS_FIELD_NUMBER: _ClassVar[int]
    keys: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, keys: _Optional[_Iterable[str]] = ...) -> None: ...

class SummaryClaim(_message.Message):
    __slots__ = ("text", "evidence", "unsupported", "before", "after", "quoted", "table_row", "table_header", "heading", "code", "pinned")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    UNSUPPORTED_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    QUOTED_FIELD_NUMBER: _ClassVar[int]
    TABLE_ROW_FIELD_NUMBER: _ClassVar[int]
    TABLE_HEADER_FIELD_NUMBER: _ClassVar[int]
    HEADING_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    PINNED_FIELD_NUMBER: _ClassVar[int]
    text: str
    evidence: _containers.RepeatedCompositeFieldContainer[Evidence]
    unsupported: bool
    before: str
    after: str
    quoted: bool
    table_row: bool
    table_header: bool
    heading: bool
    code: bool
    pinned: bool
    def __init__(self, text: _Optional[str] = ..., evidence: _Optional[_Iterable[_Union[Evidence, _Mapping]]] = ..., unsupported: _Optional[bool] = ..., before: _Optional[str] = ..., after: _Optional[str] = ..., quoted: _Optional[bool] = ..., table_row: _Optional[bool] = ..., table_header: _Optional[bool] = ..., heading: _Optional[bool] = ..., code: _Optional[bool] = ..., pinned: _Optional[bool] = ...) -> None: ...

class Evidence(_message.Message):
    __slots__ = ("document", "reference_index", "start", "end", "text", "page", "heading", "paragraph", "unchecked", "link", "fingerprint")
    DOCUMENT_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_INDEX_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    HEADING_FIELD_NUMBER: _ClassVar[int]
    PARAGRAPH_FIELD_NUMBER: _ClassVar[int]
    UNCHECKED_FIELD_NUMBER: _ClassVar[int]
    LINK_FIELD_NUMBER: _ClassVar[int]
    FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    document: str
    reference_index: int
    start: int
    end: int
    text: str
    page: int
    heading: str
    paragraph: str
    unchecked: bool
    link: str
    fingerprint: str
    def __init__(self, document: _Optional[str] = ..., reference_index: _Optional[int] = ..., start: _Optional[int] = ..., end: _Optional[int] = ..., text: _Optional[str] = ..., page: _Optional[int] = ..., heading: _Optional[str] = ..., paragraph: _Optional[str] = ..., unchecked: _Optional[bool] = ..., link: _Optional[str] = ..., fingerprint: _Optional[str] = ...) -> None: ...

class GetPassageRequest(_message.Message):
    __slots__ = ("name", "start", "end", "context", "fingerprint")
    NAME_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    FINGERPRINT_FIELD_NUMBER: _ClassVar[int]
    name: str
    start: int
    end: int
    context: int
    fingerprint: str
    def __init__(self, name: _Optional[str] = ..., start: _Optional[int] = ..., end: _Optional[int] = ..., context: _Optional[int] = ..., fingerprint: _Optional[str] = ...) -> None: ...

class Passage(_message.Message):
    __slots__ = ("before", "text", "after", "page", "headings", "title", "link", "document_length", "heading_spans", "struct_data", "out_of_date", "start", "changed", "lost", "rows", "table_header")
    class Span(_message.Message):
        __slots__ = ("start", "end")
        START_FIELD_NUMBER: _ClassVar[int]
        END_FIELD_NUMBER: _ClassVar[int]
        start: int
        end: int
        def __init__(self, start: _Optional[int] = ..., end: _Optional[int] = ...) -> None: ...
    class Row(_message.Message):
        __slots__ = ("start", "end", "header")
        START_FIELD_NUMBER: _ClassVar[int]
        END_FIELD_NUMBER: _ClassVar[int]
        HEADER_FIELD_NUMBER: _ClassVar[int]
        start: int
        end: int
        header: bool
        def __init__(self, start: _Optional[int] = ..., end: _Optional[int] = ..., header: _Optional[bool] = ...) -> None: ...
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    HEADINGS_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    LINK_FIELD_NUMBER: _ClassVar[int]
    DOCUMENT_LENGTH_FIELD_NUMBER: _ClassVar[int]
    HEADING_SPANS_FIELD_NUMBER: _ClassVar[int]
    STRUCT_DATA_FIELD_NUMBER: _ClassVar[int]
    OUT_OF_DATE_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    CHANGED_FIELD_NUMBER: _ClassVar[int]
    LOST_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    TABLE_HEADER_FIELD_NUMBER: _ClassVar[int]
    before: str
    text: str
    after: str
    page: int
    headings: _containers.RepeatedScalarFieldContainer[str]
    title: str
    link: str
    document_length: int
    heading_spans: _containers.RepeatedCompositeFieldContainer[Passage.Span]
    struct_data: _struct_pb2.Struct
    out_of_date: bool
    start: int
    changed: bool
    lost: bool
    rows: _containers.RepeatedCompositeFieldContainer[Passage.Row]
    table_header: str
    def __init__(self, before: _Optional[str] = ..., text: _Optional[str] = ..., after: _Optional[str] = ..., page: _Optional[int] = ..., headings: _Optional[_Iterable[str]] = ..., title: _Optional[str] = ..., link: _Optional[str] = ..., document_length: _Optional[int] = ..., heading_spans: _Optional[_Iterable[_Union[Passage.Span, _Mapping]]] = ..., struct_data: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., out_of_date: _Optional[bool] = ..., start: _Optional[int] = ..., changed: _Optional[bool] = ..., lost: _Optional[bool] = ..., rows: _Optional[_Iterable[_Union[Passage.Row, _Mapping]]] = ..., table_header: _Optional[str] = ...) -> None: ...

class GetOriginalRequest(_message.Message):
    __slots__ = ("name", "offset", "length")
    NAME_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    name: str
    offset: int
    length: int
    def __init__(self, name: _Optional[str] = ..., offset: _Optional[int] = ..., length: _Optional[int] = ...) -> None: ...

class Original(_message.Message):
    __slots__ = ("data", "size", "mime_type", "file_name")
    DATA_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    MIME_TYPE_FIELD_NUMBER: _ClassVar[int]
    FILE_NAME_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    size: int
    mime_type: str
    file_name: str
    def __init__(self, data: _Optional[bytes] = ..., size: _Optional[int] = ..., mime_type: _Optional[str] = ..., file_name: _Optional[str] = ...) -> None: ...

class CreateOriginalLinkRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class OriginalLink(_message.Message):
    __slots__ = ("url", "expire_time")
    URL_FIELD_NUMBER: _ClassVar[int]
    EXPIRE_TIME_FIELD_NUMBER: _ClassVar[int]
    url: str
    expire_time: _timestamp_pb2.Timestamp
    def __init__(self, url: _Optional[str] = ..., expire_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class UploadDocumentRequest(_message.Message):
    __slots__ = ("parent", "file_name", "data", "document", "keep_existing")
    PARENT_FIELD_NUMBER: _ClassVar[int]
    FILE_NAME_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    DOCUMENT_FIELD_NUMBER: _ClassVar[int]
    KEEP_EXISTING_FIELD_NUMBER: _ClassVar[int]
    parent: str
    file_name: str
    data: bytes
    document: _document_pb2.Document
    keep_existing: bool
    def __init__(self, parent: _Optional[str] = ..., file_name: _Optional[str] = ..., data: _Optional[bytes] = ..., document: _Optional[_Union[_document_pb2.Document, _Mapping]] = ..., keep_existing: _Optional[bool] = ...) -> None: ...

class PrepareUploadRequest(_message.Message):
    __slots__ = ("parent", "files")
    class File(_message.Message):
        __slots__ = ("file_name", "size")
        FILE_NAME_FIELD_NUMBER: _ClassVar[int]
        SIZE_FIELD_NUMBER: _ClassVar[int]
        file_name: str
        size: int
        def __init__(self, file_name: _Optional[str] = ..., size: _Optional[int] = ...) -> None: ...
    PARENT_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    parent: str
    files: _containers.RepeatedCompositeFieldContainer[PrepareUploadRequest.File]
    def __init__(self, parent: _Optional[str] = ..., files: _Optional[_Iterable[_Union[PrepareUploadRequest.File, _Mapping]]] = ...) -> None: ...

class PrepareUploadResponse(_message.Message):
    __slots__ = ("files",)
    class File(_message.Message):
        __slots__ = ("earlier", "free_name", "error")
        EARLIER_FIELD_NUMBER: _ClassVar[int]
        FREE_NAME_FIELD_NUMBER: _ClassVar[int]
        ERROR_FIELD_NUMBER: _ClassVar[int]
        earlier: _containers.RepeatedCompositeFieldContainer[DocumentSummary]
        free_name: str
        error: str
        def __init__(self, earlier: _Optional[_Iterable[_Union[DocumentSummary, _Mapping]]] = ..., free_name: _Optional[str] = ..., error: _Optional[str] = ...) -> None: ...
    FILES_FIELD_NUMBER: _ClassVar[int]
    files: _containers.RepeatedCompositeFieldContainer[PrepareUploadResponse.File]
    def __init__(self, files: _Optional[_Iterable[_Union[PrepareUploadResponse.File, _Mapping]]] = ...) -> None: ...

class ParseReadersRequest(_message.Message):
    __slots__ = ("parent", "text")
    PARENT_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    parent: str
    text: str
    def __init__(self, parent: _Optional[str] = ..., text: _Optional[str] = ...) -> None: ...

class ParseReadersResponse(_message.Message):
    __slots__ = ("acl_info", "readers")
    ACL_INFO_FIELD_NUMBER: _ClassVar[int]
    READERS_FIELD_NUMBER: _ClassVar[int]
    acl_info: _document_pb2.Document.AclInfo
    readers: str
    def __init__(self, acl_info: _Optional[_Union[_document_pb2.Document.AclInfo, _Mapping]] = ..., readers: _Optional[str] = ...) -> None: ...

class ListDocumentSummariesRequest(_message.Message):
    __slots__ = ("parent", "query", "no_readers", "page_size", "page_token")
    PARENT_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    NO_READERS_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    parent: str
    query: str
    no_readers: bool
    page_size: int
    page_token: str
    def __init__(self, parent: _Optional[str] = ..., query: _Optional[str] = ..., no_readers: _Optional[bool] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListDocumentSummariesResponse(_message.Message):
    __slots__ = ("documents", "next_page_token")
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    documents: _containers.RepeatedCompositeFieldContainer[DocumentSummary]
    next_page_token: str
    def __init__(self, documents: _Optional[_Iterable[_Union[DocumentSummary, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class DocumentSummary(_message.Message):
    __slots__ = ("name", "path", "title", "readers", "source", "index_time", "out_of_date", "uploaded")
    NAME_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    READERS_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    INDEX_TIME_FIELD_NUMBER: _ClassVar[int]
    OUT_OF_DATE_FIELD_NUMBER: _ClassVar[int]
    UPLOADED_FIELD_NUMBER: _ClassVar[int]
    name: str
    path: str
    title: str
    readers: str
    source: str
    index_time: _timestamp_pb2.Timestamp
    out_of_date: bool
    uploaded: bool
    def __init__(self, name: _Optional[str] = ..., path: _Optional[str] = ..., title: _Optional[str] = ..., readers: _Optional[str] = ..., source: _Optional[str] = ..., index_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., out_of_date: _Optional[bool] = ..., uploaded: _Optional[bool] = ...) -> None: ...

class DismissProblemsRequest(_message.Message):
    __slots__ = ("name", "file", "skipped")
    NAME_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    name: str
    file: str
    skipped: bool
    def __init__(self, name: _Optional[str] = ..., file: _Optional[str] = ..., skipped: _Optional[bool] = ...) -> None: ...

class ListSourcesRequest(_message.Message):
    __slots__ = ("parent",)
    PARENT_FIELD_NUMBER: _ClassVar[int]
    parent: str
    def __init__(self, parent: _Optional[str] = ...) -> None: ...

class ListSourcesResponse(_message.Message):
    __slots__ = ("sources",)
    class Source(_message.Message):
        __slots__ = ("status", "location", "document_count", "readers")
        STATUS_FIELD_NUMBER: _ClassVar[int]
        LOCATION_FIELD_NUMBER: _ClassVar[int]
        DOCUMENT_COUNT_FIELD_NUMBER: _ClassVar[int]
        READERS_FIELD_NUMBER: _ClassVar[int]
        status: StoreStatus.Source
        location: str
        document_count: int
        readers: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, status: _Optional[_Union[StoreStatus.Source, _Mapping]] = ..., location: _Optional[str] = ..., document_count: _Optional[int] = ..., readers: _Optional[_Iterable[str]] = ...) -> None: ...
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    sources: _containers.RepeatedCompositeFieldContainer[ListSourcesResponse.Source]
    def __init__(self, sources: _Optional[_Iterable[_Union[ListSourcesResponse.Source, _Mapping]]] = ...) -> None: ...

class SourceRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class GetStoreStatusRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class StoreStatus(_message.Message):
    __slots__ = ("document_count", "chunk_count", "embedding_backlog", "importing", "failure_count", "failures", "partly_read", "out_of_date_count", "sources", "skipped_count", "skipped", "no_readers_count", "no_readers", "flagged_pin_count")
    class Problem(_message.Message):
        __slots__ = ("file", "cause", "kind", "source")
        FILE_FIELD_NUMBER: _ClassVar[int]
        CAUSE_FIELD_NUMBER: _ClassVar[int]
        KIND_FIELD_NUMBER: _ClassVar[int]
        SOURCE_FIELD_NUMBER: _ClassVar[int]
        file: str
        cause: str
        kind: str
        source: str
        def __init__(self, file: _Optional[str] = ..., cause: _Optional[str] = ..., kind: _Optional[str] = ..., source: _Optional[str] = ...) -> None: ...
    class Source(_message.Message):
        __slots__ = ("name", "type", "last_run", "next_run_time", "progress", "permissions_time", "permissions_stale", "permissions_error", "sync_requested")
        class Run(_message.Message):
            __slots__ = ("end_time", "counts", "error")
            class CountsEntry(_message.Message):
                __slots__ = ("key", "value")
                KEY_FIELD_NUMBER: _ClassVar[int]
                VALUE_FIELD_NUMBER: _ClassVar[int]
                key: str
                value: int
                def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
            END_TIME_FIELD_NUMBER: _ClassVar[int]
            COUNTS_FIELD_NUMBER: _ClassVar[int]
            ERROR_FIELD_NUMBER: _ClassVar[int]
            end_time: _timestamp_pb2.Timestamp
            counts: _containers.ScalarMap[str, int]
            error: str
            def __init__(self, end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., counts: _Optional[_Mapping[str, int]] = ..., error: _Optional[str] = ...) -> None: ...
        class Progress(_message.Message):
            __slots__ = ("start_time", "done_count", "total_count", "interrupted")
            START_TIME_FIELD_NUMBER: _ClassVar[int]
            DONE_COUNT_FIELD_NUMBER: _ClassVar[int]
            TOTAL_COUNT_FIELD_NUMBER: _ClassVar[int]
            INTERRUPTED_FIELD_NUMBER: _ClassVar[int]
            start_time: _timestamp_pb2.Timestamp
            done_count: int
            total_count: int
            interrupted: bool
            def __init__(self, start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., done_count: _Optional[int] = ..., total_count: _Optional[int] = ..., interrupted: _Optional[bool] = ...) -> None: ...
        NAME_FIELD_NUMBER: _ClassVar[int]
        TYPE_FIELD_NUMBER: _ClassVar[int]
        LAST_RUN_FIELD_NUMBER: _ClassVar[int]
        NEXT_RUN_TIME_FIELD_NUMBER: _ClassVar[int]
        PROGRESS_FIELD_NUMBER: _ClassVar[int]
        PERMISSIONS_TIME_FIELD_NUMBER: _ClassVar[int]
        PERMISSIONS_STALE_FIELD_NUMBER: _ClassVar[int]
        PERMISSIONS_ERROR_FIELD_NUMBER: _ClassVar[int]
        SYNC_REQUESTED_FIELD_NUMBER: _ClassVar[int]
        name: str
        type: str
        last_run: StoreStatus.Source.Run
        next_run_time: _timestamp_pb2.Timestamp
        progress: StoreStatus.Source.Progress
        permissions_time: _timestamp_pb2.Timestamp
        permissions_stale: bool
        permissions_error: str
        sync_requested: bool
        def __init__(self, name: _Optional[str] = ..., type: _Optional[str] = ..., last_run: _Optional[_Union[StoreStatus.Source.Run, _Mapping]] = ..., next_run_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., progress: _Optional[_Union[StoreStatus.Source.Progress, _Mapping]] = ..., permissions_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., permissions_stale: _Optional[bool] = ..., permissions_error: _Optional[str] = ..., sync_requested: _Optional[bool] = ...) -> None: ...
    DOCUMENT_COUNT_FIELD_NUMBER: _ClassVar[int]
    CHUNK_COUNT_FIELD_NUMBER: _ClassVar[int]
    EMBEDDING_BACKLOG_FIELD_NUMBER: _ClassVar[int]
    IMPORTING_FIELD_NUMBER: _ClassVar[int]
    FAILURE_COUNT_FIELD_NUMBER: _ClassVar[int]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    PARTLY_READ_FIELD_NUMBER: _ClassVar[int]
    OUT_OF_DATE_COUNT_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_COUNT_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    NO_READERS_COUNT_FIELD_NUMBER: _ClassVar[int]
    NO_READERS_FIELD_NUMBER: _ClassVar[int]
    FLAGGED_PIN_COUNT_FIELD_NUMBER: _ClassVar[int]
    document_count: int
    chunk_count: int
    embedding_backlog: int
    importing: bool
    failure_count: int
    failures: _containers.RepeatedCompositeFieldContainer[StoreStatus.Problem]
    partly_read: _containers.RepeatedCompositeFieldContainer[StoreStatus.Problem]
    out_of_date_count: int
    sources: _containers.RepeatedCompositeFieldContainer[StoreStatus.Source]
    skipped_count: int
    skipped: _containers.RepeatedCompositeFieldContainer[StoreStatus.Problem]
    no_readers_count: int
    no_readers: _containers.RepeatedCompositeFieldContainer[StoreStatus.Problem]
    flagged_pin_count: int
    def __init__(self, document_count: _Optional[int] = ..., chunk_count: _Optional[int] = ..., embedding_backlog: _Optional[int] = ..., importing: _Optional[bool] = ..., failure_count: _Optional[int] = ..., failures: _Optional[_Iterable[_Union[StoreStatus.Problem, _Mapping]]] = ..., partly_read: _Optional[_Iterable[_Union[StoreStatus.Problem, _Mapping]]] = ..., out_of_date_count: _Optional[int] = ..., sources: _Optional[_Iterable[_Union[StoreStatus.Source, _Mapping]]] = ..., skipped_count: _Optional[int] = ..., skipped: _Optional[_Iterable[_Union[StoreStatus.Problem, _Mapping]]] = ..., no_readers_count: _Optional[int] = ..., no_readers: _Optional[_Iterable[_Union[StoreStatus.Problem, _Mapping]]] = ..., flagged_pin_count: _Optional[int] = ...) -> None: ...

class ListMissedQueriesRequest(_message.Message):
    __slots__ = ("parent", "page_size")
    PARENT_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    parent: str
    page_size: int
    def __init__(self, parent: _Optional[str] = ..., page_size: _Optional[int] = ...) -> None: ...

class ListMissedQueriesResponse(_message.Message):
    __slots__ = ("missed_queries",)
    class MissedQuery(_message.Message):
        __slots__ = ("query", "searched", "count", "last_time")
        QUERY_FIELD_NUMBER: _ClassVar[int]
        SEARCHED_FIELD_NUMBER: _ClassVar[int]
        COUNT_FIELD_NUMBER: _ClassVar[int]
        LAST_TIME_FIELD_NUMBER: _ClassVar[int]
        query: str
        searched: str
        count: int
        last_time: _timestamp_pb2.Timestamp
        def __init__(self, query: _Optional[str] = ..., searched: _Optional[str] = ..., count: _Optional[int] = ..., last_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...
    MISSED_QUERIES_FIELD_NUMBER: _ClassVar[int]
    missed_queries: _containers.RepeatedCompositeFieldContainer[ListMissedQueriesResponse.MissedQuery]
    def __init__(self, missed_queries: _Optional[_Iterable[_Union[ListMissedQueriesResponse.MissedQuery, _Mapping]]] = ...) -> None: ...

class DescribeCallerRequest(_message.Message):
    __slots__ = ("parent",)
    PARENT_FIELD_NUMBER: _ClassVar[int]
    parent: str
    def __init__(self, parent: _Optional[str] = ...) -> None: ...

class CallerDescription(_message.Message):
    __slots__ = ("user_id", "admin", "web_search", "display_name")
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    ADMIN_FIELD_NUMBER: _ClassVar[int]
    WEB_SEARCH_FIELD_NUMBER: _ClassVar[int]
    DISPLAY_NAME_FIELD_NUMBER: _ClassVar[int]
    user_id: str
    admin: bool
    web_search: bool
    display_name: str
    def __init__(self, user_id: _Optional[str] = ..., admin: _Optional[bool] = ..., web_search: _Optional[bool] = ..., display_name: _Optional[str] = ...) -> None: ...
