import datetime

from citewell_proto.v1 import search_service_pb2 as _search_service_pb2
from google.protobuf import field_mask_pb2 as _field_mask_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Conversation(_message.Message):
    __slots__ = ("name", "state", "user_pseudo_id", "messages", "start_time", "end_time")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE_UNSPECIFIED: _ClassVar[Conversation.State]
        IN_PROGRESS: _ClassVar[Conversation.State]
        COMPLETED: _ClassVar[Conversation.State]
    STATE_UNSPECIFIED: Conversation.State
    IN_PROGRESS: Conversation.State
    COMPLETED: Conversation.State
    NAME_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    USER_PSEUDO_ID_FIELD_NUMBER: _ClassVar[int]
    MESSAGES_FIELD_NUMBER: _ClassVar[int]
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    name: str
    state: Conversation.State
    user_pseudo_id: str
    messages: _containers.RepeatedCompositeFieldContainer[ConversationMessage]
    start_time: _timestamp_pb2.Timestamp
    end_time: _timestamp_pb2.Timestamp
    def __init__(self, name: _Optional[str] = ..., state: _Optional[_Union[Conversation.State, str]] = ..., user_pseudo_id: _Optional[str] = ..., messages: _Optional[_Iterable[_Union[ConversationMessage, _Mapping]]] = ..., start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ConversationMessage(_message.Message):
    __slots__ = ("user_input", "reply", "create_time")
    USER_INPUT_FIELD_NUMBER: _ClassVar[int]
    REPLY_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    user_input: TextInput
    reply: Reply
    create_time: _timestamp_pb2.Timestamp
    def __init__(self, user_input: _Optional[_Union[TextInput, _Mapping]] = ..., reply: _Optional[_Union[Reply, _Mapping]] = ..., create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class TextInput(_message.Message):
    __slots__ = ("input",)
    INPUT_FIELD_NUMBER: _ClassVar[int]
    input: str
    def __init__(self, input: _Optional[str] = ...) -> None: ...

class Reply(_message.Message):
    __slots__ = ("reply", "summary")
    REPLY_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    reply: str
    summary: _search_service_pb2.SearchResponse.Summary
    def __init__(self, reply: _Optional[str] = ..., summary: _Optional[_Union[_search_service_pb2.SearchResponse.Summary, _Mapping]] = ...) -> None: ...

class ConverseConversationRequest(_message.Message):
    __slots__ = ("name", "query", "serving_config", "conversation", "safe_search", "summary_spec", "filter", "boost_spec")
    NAME_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    SERVING_CONFIG_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    SAFE_SEARCH_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_SPEC_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    BOOST_SPEC_FIELD_NUMBER: _ClassVar[int]
    name: str
    query: TextInput
    serving_config: str
    conversation: Conversation
    safe_search: bool
    summary_spec: _search_service_pb2.SearchRequest.ContentSearchSpec.SummarySpec
    filter: str
    boost_spec: _search_service_pb2.SearchRequest.BoostSpec
    def __init__(self, name: _Optional[str] = ..., query: _Optional[_Union[TextInput, _Mapping]] = ..., serving_config: _Optional[str] = ..., conversation: _Optional[_Union[Conversation, _Mapping]] = ..., safe_search: _Optional[bool] = ..., summary_spec: _Optional[_Union[_search_service_pb2.SearchRequest.ContentSearchSpec.SummarySpec, _Mapping]] = ..., filter: _Optional[str] = ..., boost_spec: _Optional[_Union[_search_service_pb2.SearchRequest.BoostSpec, _Mapping]] = ...) -> None: ...

class ConverseConversationResponse(_message.Message):
    __slots__ = ("reply", "conversation", "search_results")
    REPLY_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    SEARCH_RESULTS_FIELD_NUMBER: _ClassVar[int]
    reply: Reply
    conversation: Conversation
    search_results: _containers.RepeatedCompositeFieldContainer[_search_service_pb2.SearchResponse.SearchResult]
    def __init__(self, reply: _Optional[_Union[Reply, _Mapping]] = ..., conversation: _Optional[_Union[Conversation, _Mapping]] = ..., search_results: _Optional[_Iterable[_Union[_search_service_pb2.SearchResponse.SearchResult, _Mapping]]] = ...) -> None: ...

class CreateConversationRequest(_message.Message):
    __slots__ = ("parent", "conversation")
    PARENT_FIELD_NUMBER: _ClassVar[int]
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    parent: str
    conversation: Conversation
    def __init__(self, parent: _Optional[str] = ..., conversation: _Optional[_Union[Conversation, _Mapping]] = ...) -> None: ...

class GetConversationRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class ListConversationsRequest(_message.Message):
    __slots__ = ("parent", "page_size", "page_token", "filter", "order_by")
    PARENT_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    ORDER_BY_FIELD_NUMBER: _ClassVar[int]
    parent: str
    page_size: int
    page_token: str
    filter: str
    order_by: str
    def __init__(self, parent: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., filter: _Optional[str] = ..., order_by: _Optional[str] = ...) -> None: ...

class ListConversationsResponse(_message.Message):
    __slots__ = ("conversations", "next_page_token")
    CONVERSATIONS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    conversations: _containers.RepeatedCompositeFieldContainer[Conversation]
    next_page_token: str
    def __init__(self, conversations: _Optional[_Iterable[_Union[Conversation, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class UpdateConversationRequest(_message.Message):
    __slots__ = ("conversation", "update_mask")
    CONVERSATION_FIELD_NUMBER: _ClassVar[int]
    UPDATE_MASK_FIELD_NUMBER: _ClassVar[int]
    conversation: Conversation
    update_mask: _field_mask_pb2.FieldMask
    def __init__(self, conversation: _Optional[_Union[Conversation, _Mapping]] = ..., update_mask: _Optional[_Union[_field_mask_pb2.FieldMask, _Mapping]] = ...) -> None: ...

class DeleteConversationRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...
