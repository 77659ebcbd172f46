import datetime

from citewell_proto.v1 import document_service_pb2 as _document_service_pb2
from citewell_proto.v1 import search_service_pb2 as _search_service_pb2
from citewell_proto.v1 import session_service_pb2 as _session_service_pb2
from google.api import httpbody_pb2 as _httpbody_pb2
from google.longrunning import operations_pb2 as _operations_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.rpc import status_pb2 as _status_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class UserEvent(_message.Message):
    __slots__ = ("event_type", "user_pseudo_id", "event_time", "user_info", "page_info", "attribution_token", "documents", "search_info", "attributes", "engine", "data_store", "feedback")
    class AttributesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: CustomAttribute
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[CustomAttribute, _Mapping]] = ...) -> None: ...
    EVENT_TYPE_FIELD_NUMBER: _ClassVar[int]
    USER_PSEUDO_ID_FIELD_NUMBER: _ClassVar[int]
    EVENT_TIME_FIELD_NUMBER: _ClassVar[int]
    USER_INFO_FIELD_NUMBER: _ClassVar[int]
    PAGE_INFO_FIELD_NUMBER: _ClassVar[int]
    ATTRIBUTION_TOKEN_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    SEARCH_INFO_FIELD_NUMBER: _ClassVar[int]
    ATTRIBUTES_FIELD_NUMBER: _ClassVar[int]
    ENGINE_FIELD_NUMBER: _ClassVar[int]
    DATA_STORE_FIELD_NUMBER: _ClassVar[int]
    FEEDBACK_FIELD_NUMBER: _ClassVar[int]
    event_type: str
    user_pseudo_id: str
    event_time: _timestamp_pb2.Timestamp
    user_info: _search_service_pb2.UserInfo
    page_info: PageInfo
    attribution_token: str
    documents: _containers.RepeatedCompositeFieldContainer[DocumentInfo]
    search_info: SearchInfo
    attributes: _containers.MessageMap[str, CustomAttribute]
    engine: str
    data_store: str
    feedback: Feedback
    def __init__(self, event_type: _Optional[str] = ..., user_pseudo_id: _Optional[str] = ..., event_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., user_info: _Optional[_Union[_search_service_pb2.UserInfo, _Mapping]] = ..., page_info: _Optional[_Union[PageInfo, _Mapping]] = ..., attribution_token: _Optional[str] = ..., documents: _Optional[_Iterable[_Union[DocumentInfo, _Mapping]]] = ..., search_info: _Optional[_Union[SearchInfo, _Mapping]] = ..., attributes: _Optional[_Mapping[str, CustomAttribute]] = ..., engine: _Optional[str] = ..., data_store: _Optional[str] = ..., feedback: _Optional[_Union[Feedback, _Mapping]] = ...) -> None: ...

class PageInfo(_message.Message):
    __slots__ = ("page_category",)
    PAGE_CATEGORY_FIELD_NUMBER: _ClassVar[int]
    page_category: str
    def __init__(self, page_category: _Optional[str] = ...) -> None: ...

class DocumentInfo(_message.Message):
    __slots__ = ("id", "name", "uri", "joined")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    URI_FIELD_NUMBER: _ClassVar[int]
    JOINED_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    uri: str
    joined: bool
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., uri: _Optional[str] = ..., joined: _Optional[bool] = ...) -> None: ...

class SearchInfo(_message.Message):
    __slots__ = ("search_query", "offset")
    SEARCH_QUERY_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    search_query: str
    offset: int
    def __init__(self, search_query: _Optional[str] = ..., offset: _Optional[int] = ...) -> None: ...

class CustomAttribute(_message.Message):
    __slots__ = ("text",)
    TEXT_FIELD_NUMBER: _ClassVar[int]
    text: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, text: _Optional[_Iterable[str]] = ...) -> None: ...

class Feedback(_message.Message):
    __slots__ = ("feedback_type", "comment", "conversation_info")
    class FeedbackType(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        FEEDBACK_TYPE_UNSPECIFIED: _ClassVar[Feedback.FeedbackType]
        LIKE: _ClassVar[Feedback.FeedbackType]
        DISLIKE: _ClassVar[Feedback.FeedbackType]
    FEEDBACK_TYPE_UNSPECIFIED: Feedback.FeedbackType
    LIKE: Feedback.FeedbackType
    DISLIKE: Feedback.FeedbackType
    class ConversationInfo(_message.Message):
        __slots__ = ("question_index", "session", "query", "answer_query_token")
        QUESTION_INDEX_FIELD_NUMBER: _ClassVar[int]
        SESSION_FIELD_NUMBER: _ClassVar[int]
        QUERY_FIELD_NUMBER: _ClassVar[int]
        ANSWER_QUERY_TOKEN_FIELD_NUMBER: _ClassVar[int]
        question_index: int
        session: str
        query: _session_service_pb2.Query
        answer_query_token: str
        def __init__(self, question_index: _Optional[int] = ..., session: _Optional[str] = ..., query: _Optional[_Union[_session_service_pb2.Query, _Mapping]] = ..., answer_query_token: _Optional[str] = ...) -> None: ...
    FEEDBACK_TYPE_FIELD_NUMBER: _ClassVar[int]
    COMMENT_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_INFO_FIELD_NUMBER: _ClassVar[int]
    feedback_type: Feedback.FeedbackType
    comment: str
    conversation_info: Feedback.ConversationInfo
    def __init__(self, feedback_type: _Optional[_Union[Feedback.FeedbackType, str]] = ..., comment: _Optional[str] = ..., conversation_info: _Optional[_Union[Feedback.ConversationInfo, _Mapping]] = ...) -> None: ...

class WriteUserEventRequest(_message.Message):
    __slots__ = ("parent", "user_event", "write_async")
    PARENT_FIELD_NUMBER: _ClassVar[int]
    USER_EVENT_FIELD_NUMBER: _ClassVar[int]
    WRITE_ASYNC_FIELD_NUMBER: _ClassVar[int]
    parent: str
    user_event: UserEvent
    write_async: bool
    def __init__(self, parent: _Optional[str] = ..., user_event: _Optional[_Union[UserEvent, _Mapping]] = ..., write_async: _Optional[bool] = ...) -> None: ...

class CollectUserEventRequest(_message.Message):
    __slots__ = ("parent", "user_event", "uri", "ets")
    PARENT_FIELD_NUMBER: _ClassVar[int]
    USER_EVENT_FIELD_NUMBER: _ClassVar[int]
    URI_FIELD_NUMBER: _ClassVar[int]
    ETS_FIELD_NUMBER: _ClassVar[int]
    parent: str
    user_event: str
    uri: str
    ets: int
    def __init__(self, parent: _Optional[str] = ..., user_event: _Optional[str] = ..., uri: _Optional[str] = ..., ets: _Optional[int] = ...) -> None: ...

class PurgeUserEventsRequest(_message.Message):
    __slots__ = ("parent", "filter", "force")
    PARENT_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    FORCE_FIELD_NUMBER: _ClassVar[int]
    parent: str
    filter: str
    force: bool
    def __init__(self, parent: _Optional[str] = ..., filter: _Optional[str] = ..., force: _Optional[bool] = ...) -> None: ...

class PurgeUserEventsResponse(_message.Message):
    __slots__ = ("purge_count",)
    PURGE_COUNT_FIELD_NUMBER: _ClassVar[int]
    purge_count: int
    def __init__(self, purge_count: _Optional[int] = ...) -> None: ...

class PurgeUserEventsMetadata(_message.Message):
    __slots__ = ("create_time", "update_time", "success_count")
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    UPDATE_TIME_FIELD_NUMBER: _ClassVar[int]
    SUCCESS_COUNT_FIELD_NUMBER: _ClassVar[int]
    create_time: _timestamp_pb2.Timestamp
    update_time: _timestamp_pb2.Timestamp
    success_count: int
    def __init__(self, create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., update_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., success_count: _Optional[int] = ...) -> None: ...

class ImportUserEventsRequest(_message.Message):
    __slots__ = ("parent", "inline_source", "gcs_source")
    class InlineSource(_message.Message):
        __slots__ = ("user_events",)
        USER_EVENTS_FIELD_NUMBER: _ClassVar[int]
        user_events: _containers.RepeatedCompositeFieldContainer[UserEvent]
        def __init__(self, user_events: _Optional[_Iterable[_Union[UserEvent, _Mapping]]] = ...) -> None: ...
    PARENT_FIELD_NUMBER: _ClassVar[int]
    INLINE_SOURCE_FIELD_NUMBER: _ClassVar[int]
    GCS_SOURCE_FIELD_NUMBER: _ClassVar[int]
    parent: str
    inline_source: ImportUserEventsRequest.InlineSource
    gcs_source: _document_service_pb2.GcsSource
    def __init__(self, parent: _Optional[str] = ..., inline_source: _Optional[_Union[ImportUserEventsRequest.InlineSource, _Mapping]] = ..., gcs_source: _Optional[_Union[_document_service_pb2.GcsSource, _Mapping]] = ...) -> None: ...

class ImportUserEventsResponse(_message.Message):
    __slots__ = ("error_samples", "joined_events_count", "unjoined_events_count")
    ERROR_SAMPLES_FIELD_NUMBER: _ClassVar[int]
    JOINED_EVENTS_COUNT_FIELD_NUMBER: _ClassVar[int]
    UNJOINED_EVENTS_COUNT_FIELD_NUMBER: _ClassVar[int]
    error_samples: _containers.RepeatedCompositeFieldContainer[_status_pb2.Status]
    joined_events_count: int
    unjoined_events_count: int
    def __init__(self, error_samples: _Optional[_Iterable[_Union[_status_pb2.Status, _Mapping]]] = ..., joined_events_count: _Optional[int] = ..., unjoined_events_count: _Optional[int] = ...) -> None: ...

class ImportUserEventsMetadata(_message.Message):
    __slots__ = ("create_time", "update_time", "success_count", "failure_count")
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    UPDATE_TIME_FIELD_NUMBER: _ClassVar[int]
    SUCCESS_COUNT_FIELD_NUMBER: _ClassVar[int]
    FAILURE_COUNT_FIELD_NUMBER: _ClassVar[int]
    create_time: _timestamp_pb2.Timestamp
    update_time: _timestamp_pb2.Timestamp
    success_count: int
    failure_count: int
    def __init__(self, create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., update_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., success_count: _Optional[int] = ..., failure_count: _Optional[int] = ...) -> None: ...
