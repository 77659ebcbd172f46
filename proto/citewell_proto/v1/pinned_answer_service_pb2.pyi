import datetime

from google.protobuf import empty_pb2 as _empty_pb2
from google.protobuf import field_mask_pb2 as _field_mask_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class PinnedAnswer(_message.Message):
    __slots__ = ("name", "questions", "written_answer", "sources", "readers", "answer", "state", "author", "update_time")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE_UNSPECIFIED: _ClassVar[PinnedAnswer.State]
        CURRENT: _ClassVar[PinnedAnswer.State]
        SOURCE_EDITED: _ClassVar[PinnedAnswer.State]
        SOURCE_CHANGED: _ClassVar[PinnedAnswer.State]
        SOURCE_REMOVED: _ClassVar[PinnedAnswer.State]
        NO_READERS: _ClassVar[PinnedAnswer.State]
    STATE_UNSPECIFIED: PinnedAnswer.State
    CURRENT: PinnedAnswer.State
    SOURCE_EDITED: PinnedAnswer.State
    SOURCE_CHANGED: PinnedAnswer.State
    SOURCE_REMOVED: PinnedAnswer.State
    NO_READERS: PinnedAnswer.State
    class Quote(_message.Message):
        __slots__ = ("text", "start")
        TEXT_FIELD_NUMBER: _ClassVar[int]
        START_FIELD_NUMBER: _ClassVar[int]
        text: str
        start: int
        def __init__(self, text: _Optional[str] = ..., start: _Optional[int] = ...) -> None: ...
    class Source(_message.Message):
        __slots__ = ("document_id", "quotes", "title", "cited")
        DOCUMENT_ID_FIELD_NUMBER: _ClassVar[int]
        QUOTES_FIELD_NUMBER: _ClassVar[int]
        TITLE_FIELD_NUMBER: _ClassVar[int]
        CITED_FIELD_NUMBER: _ClassVar[int]
        document_id: str
        quotes: _containers.RepeatedCompositeFieldContainer[PinnedAnswer.Quote]
        title: str
        cited: _containers.RepeatedCompositeFieldContainer[PinnedAnswer.Quote]
        def __init__(self, document_id: _Optional[str] = ..., quotes: _Optional[_Iterable[_Union[PinnedAnswer.Quote, _Mapping]]] = ..., title: _Optional[str] = ..., cited: _Optional[_Iterable[_Union[PinnedAnswer.Quote, _Mapping]]] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    QUESTIONS_FIELD_NUMBER: _ClassVar[int]
    WRITTEN_ANSWER_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    READERS_FIELD_NUMBER: _ClassVar[int]
    ANSWER_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    AUTHOR_FIELD_NUMBER: _ClassVar[int]
    UPDATE_TIME_FIELD_NUMBER: _ClassVar[int]
    name: str
    questions: _containers.RepeatedScalarFieldContainer[str]
    written_answer: str
    sources: _containers.RepeatedCompositeFieldContainer[PinnedAnswer.Source]
    readers: _containers.RepeatedScalarFieldContainer[str]
    answer: str
    state: PinnedAnswer.State
    author: str
    update_time: _timestamp_pb2.Timestamp
    def __init__(self, name: _Optional[str] = ..., questions: _Optional[_Iterable[str]] = ..., written_answer: _Optional[str] = ..., sources: _Optional[_Iterable[_Union[PinnedAnswer.Source, _Mapping]]] = ..., readers: _Optional[_Iterable[str]] = ..., answer: _Optional[str] = ..., state: _Optional[_Union[PinnedAnswer.State, str]] = ..., author: _Optional[str] = ..., update_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class CreatePinnedAnswerRequest(_message.Message):
    __slots__ = ("parent", "pinned_answer")
    PARENT_FIELD_NUMBER: _ClassVar[int]
    PINNED_ANSWER_FIELD_NUMBER: _ClassVar[int]
    parent: str
    pinned_answer: PinnedAnswer
    def __init__(self, parent: _Optional[str] = ..., pinned_answer: _Optional[_Union[PinnedAnswer, _Mapping]] = ...) -> None: ...

class GetPinnedAnswerRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class ListPinnedAnswersRequest(_message.Message):
    __slots__ = ("parent", "page_size", "page_token")
    PARENT_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    parent: str
    page_size: int
    page_token: str
    def __init__(self, parent: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListPinnedAnswersResponse(_message.Message):
    __slots__ = ("pinned_answers", "next_page_token")
    PINNED_ANSWERS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    pinned_answers: _containers.RepeatedCompositeFieldContainer[PinnedAnswer]
    next_page_token: str
    def __init__(self, pinned_answers: _Optional[_Iterable[_Union[PinnedAnswer, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class UpdatePinnedAnswerRequest(_message.Message):
    __slots__ = ("pinned_answer", "update_mask")
    PINNED_ANSWER_FIELD_NUMBER: _ClassVar[int]
    UPDATE_MASK_FIELD_NUMBER: _ClassVar[int]
    pinned_answer: PinnedAnswer
    update_mask: _field_mask_pb2.FieldMask
    def __init__(self, pinned_answer: _Optional[_Union[PinnedAnswer, _Mapping]] = ..., update_mask: _Optional[_Union[_field_mask_pb2.FieldMask, _Mapping]] = ...) -> None: ...

class DeletePinnedAnswerRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...
