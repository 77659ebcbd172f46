import datetime

from google.protobuf import struct_pb2 as _struct_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Principal(_message.Message):
    __slots__ = ("user_id", "group_id")
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    GROUP_ID_FIELD_NUMBER: _ClassVar[int]
    user_id: str
    group_id: str
    def __init__(self, user_id: _Optional[str] = ..., group_id: _Optional[str] = ...) -> None: ...

class Document(_message.Message):
    __slots__ = ("name", "id", "schema_id", "struct_data", "json_data", "derived_struct_data", "parent_document_id", "content", "acl_info", "index_time")
    class AclInfo(_message.Message):
        __slots__ = ("readers",)
        class AccessRestriction(_message.Message):
            __slots__ = ("principals", "idp_wide")
            PRINCIPALS_FIELD_NUMBER: _ClassVar[int]
            IDP_WIDE_FIELD_NUMBER: _ClassVar[int]
            principals: _containers.RepeatedCompositeFieldContainer[Principal]
            idp_wide: bool
            def __init__(self, principals: _Optional[_Iterable[_Union[Principal, _Mapping]]] = ..., idp_wide: _Optional[bool] = ...) -> None: ...
        READERS_FIELD_NUMBER: _ClassVar[int]
        readers: _containers.RepeatedCompositeFieldContainer[Document.AclInfo.AccessRestriction]
        def __init__(self, readers: _Optional[_Iterable[_Union[Document.AclInfo.AccessRestriction, _Mapping]]] = ...) -> None: ...
    class Content(_message.Message):
        __slots__ = ("mime_type", "raw_bytes", "uri")
        MIME_TYPE_FIELD_NUMBER: _ClassVar[int]
        RAW_BYTES_FIELD_NUMBER: _ClassVar[int]
        URI_FIELD_NUMBER: _ClassVar[int]
        mime_type: str
        raw_bytes: bytes
        uri: str
        def __init__(self, mime_type: _Optional[str] = ..., raw_bytes: _Optional[bytes] = ..., uri: _Optional[str] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_ID_FIELD_NUMBER: _ClassVar[int]
    STRUCT_DATA_FIELD_NUMBER: _ClassVar[int]
    JSON_DATA_FIELD_NUMBER: _ClassVar[int]
    DERIVED_STRUCT_DATA_FIELD_NUMBER: _ClassVar[int]
    PARENT_DOCUMENT_ID_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    ACL_INFO_FIELD_NUMBER: _ClassVar[int]
    INDEX_TIME_FIELD_NUMBER: _ClassVar[int]
    name: str
    id: str
    schema_id: str
    struct_data: _struct_pb2.Struct
    json_data: str
    derived_struct_data: _struct_pb2.Struct
    parent_document_id: str
    content: Document.Content
    acl_info: Document.AclInfo
    index_time: _timestamp_pb2.Timestamp
    def __init__(self, name: _Optional[str] = ..., id: _Optional[str] = ..., schema_id: _Optional[str] = ..., struct_data: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., json_data: _Optional[str] = ..., derived_struct_data: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., parent_document_id: _Optional[str] = ..., content: _Optional[_Union[Document.Content, _Mapping]] = ..., acl_info: _Optional[_Union[Document.AclInfo, _Mapping]] = ..., index_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Chunk(_message.Message):
    __slots__ = ("name", "id", "content", "derived_struct_data", "document_metadata", "page_span", "chunk_metadata", "relevance_score")
    class DocumentMetadata(_message.Message):
        __slots__ = ("uri", "title", "struct_data", "mime_type")
        URI_FIELD_NUMBER: _ClassVar[int]
        TITLE_FIELD_NUMBER: _ClassVar[int]
        STRUCT_DATA_FIELD_NUMBER: _ClassVar[int]
        MIME_TYPE_FIELD_NUMBER: _ClassVar[int]
        uri: str
        title: str
        struct_data: _struct_pb2.Struct
        mime_type: str
        def __init__(self, uri: _Optional[str] = ..., title: _Optional[str] = ..., struct_data: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., mime_type: _Optional[str] = ...) -> None: ...
    class PageSpan(_message.Message):
        __slots__ = ("page_start", "page_end")
        PAGE_START_FIELD_NUMBER: _ClassVar[int]
        PAGE_END_FIELD_NUMBER: _ClassVar[int]
        page_start: int
        page_end: int
        def __init__(self, page_start: _Optional[int] = ..., page_end: _Optional[int] = ...) -> None: ...
    class ChunkMetadata(_message.Message):
        __slots__ = ("previous_chunks", "next_chunks")
        PREVIOUS_CHUNKS_FIELD_NUMBER: _ClassVar[int]
        NEXT_CHUNKS_FIELD_NUMBER: _ClassVar[int]
        previous_chunks: _containers.RepeatedCompositeFieldContainer[Chunk]
        next_chunks: _containers.RepeatedCompositeFieldContainer[Chunk]
        def __init__(self, previous_chunks: _Optional[_Iterable[_Union[Chunk, _Mapping]]] = ..., next_chunks: _Optional[_Iterable[_Union[Chunk, _Mapping]]] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    DERIVED_STRUCT_DATA_FIELD_NUMBER: _ClassVar[int]
    DOCUMENT_METADATA_FIELD_NUMBER: _ClassVar[int]
    PAGE_SPAN_FIELD_NUMBER: _ClassVar[int]
    CHUNK_METADATA_FIELD_NUMBER: _ClassVar[int]
    RELEVANCE_SCORE_FIELD_NUMBER: _ClassVar[int]
    name: str
    id: str
    content: str
    derived_struct_data: _struct_pb2.Struct
    document_metadata: Chunk.DocumentMetadata
    page_span: Chunk.PageSpan
    chunk_metadata: Chunk.ChunkMetadata
    relevance_score: float
    def __init__(self, name: _Optional[str] = ..., id: _Optional[str] = ..., content: _Optional[str] = ..., derived_struct_data: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., document_metadata: _Optional[_Union[Chunk.DocumentMetadata, _Mapping]] = ..., page_span: _Optional[_Union[Chunk.PageSpan, _Mapping]] = ..., chunk_metadata: _Optional[_Union[Chunk.ChunkMetadata, _Mapping]] = ..., relevance_score: _Optional[float] = ...) -> None: ...
