import datetime

from google.protobuf import empty_pb2 as _empty_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GetInsightsRequest(_message.Message):
    __slots__ = ("name", "days", "page_size")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DAYS_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    name: str
    days: int
    page_size: int
    def __init__(self, name: _Optional[str] = ..., days: _Optional[int] = ..., page_size: _Optional[int] = ...) -> None: ...

class Insights(_message.Message):
    __slots__ = ("days", "top_queries", "unanswered", "voted_down", "voted_down_count", "voted_up", "voted_up_count", "never_found", "never_found_count")
    class Day(_message.Message):
        __slots__ = ("date", "search_count", "unanswered_count")
        DATE_FIELD_NUMBER: _ClassVar[int]
        SEARCH_COUNT_FIELD_NUMBER: _ClassVar[int]
        UNANSWERED_COUNT_FIELD_NUMBER: _ClassVar[int]
        date: str
        search_count: int
        unanswered_count: int
        def __init__(self, date: _Optional[str] = ..., search_count: _Optional[int] = ..., unanswered_count: _Optional[int] = ...) -> None: ...
    class TopQuery(_message.Message):
        __slots__ = ("query", "search_count", "click_count")
        QUERY_FIELD_NUMBER: _ClassVar[int]
        SEARCH_COUNT_FIELD_NUMBER: _ClassVar[int]
        CLICK_COUNT_FIELD_NUMBER: _ClassVar[int]
        query: str
        search_count: int
        click_count: int
        def __init__(self, query: _Optional[str] = ..., search_count: _Optional[int] = ..., click_count: _Optional[int] = ...) -> None: ...
    class Unanswered(_message.Message):
        __slots__ = ("query", "count", "near_count", "last_time", "answered_since")
        QUERY_FIELD_NUMBER: _ClassVar[int]
        COUNT_FIELD_NUMBER: _ClassVar[int]
        NEAR_COUNT_FIELD_NUMBER: _ClassVar[int]
        LAST_TIME_FIELD_NUMBER: _ClassVar[int]
        ANSWERED_SINCE_FIELD_NUMBER: _ClassVar[int]
        query: str
        count: int
        near_count: int
        last_time: _timestamp_pb2.Timestamp
        answered_since: bool
        def __init__(self, query: _Optional[str] = ..., count: _Optional[int] = ..., near_count: _Optional[int] = ..., last_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., answered_since: _Optional[bool] = ...) -> None: ...
    class Document(_message.Message):
        __slots__ = ("name", "title", "link")
        NAME_FIELD_NUMBER: _ClassVar[int]
        TITLE_FIELD_NUMBER: _ClassVar[int]
        LINK_FIELD_NUMBER: _ClassVar[int]
        name: str
        title: str
        link: str
        def __init__(self, name: _Optional[str] = ..., title: _Optional[str] = ..., link: _Optional[str] = ...) -> None: ...
    class Vote(_message.Message):
        __slots__ = ("question", "answer", "sources", "comment", "vote_time")
        QUESTION_FIELD_NUMBER: _ClassVar[int]
        ANSWER_FIELD_NUMBER: _ClassVar[int]
        SOURCES_FIELD_NUMBER: _ClassVar[int]
        COMMENT_FIELD_NUMBER: _ClassVar[int]
        VOTE_TIME_FIELD_NUMBER: _ClassVar[int]
        question: str
        answer: str
        sources: _containers.RepeatedCompositeFieldContainer[Insights.Document]
        comment: str
        vote_time: _timestamp_pb2.Timestamp
        def __init__(self, question: _Optional[str] = ..., answer: _Optional[str] = ..., sources: _Optional[_Iterable[_Union[Insights.Document, _Mapping]]] = ..., comment: _Optional[str] = ..., vote_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...
    DAYS_FIELD_NUMBER: _ClassVar[int]
    TOP_QUERIES_FIELD_NUMBER: _ClassVar[int]
    UNANSWERED_FIELD_NUMBER: _ClassVar[int]
    VOTED_DOWN_FIELD_NUMBER: _ClassVar[int]
    VOTED_DOWN_COUNT_FIELD_NUMBER: _ClassVar[int]
    VOTED_UP_FIELD_NUMBER: _ClassVar[int]
    VOTED_UP_COUNT_FIELD_NUMBER: _ClassVar[int]
    NEVER_FOUND_FIELD_NUMBER: _ClassVar[int]
    NEVER_FOUND_COUNT_FIELD_NUMBER: _ClassVar[int]
    days: _containers.RepeatedCompositeFieldContainer[Insights.Day]
    top_queries: _containers.RepeatedCompositeFieldContainer[Insights.TopQuery]
    unanswered: _containers.RepeatedCompositeFieldContainer[Insights.Unanswered]
    voted_down: _containers.RepeatedCompositeFieldContainer[Insights.Vote]
    voted_down_count: int
    voted_up: _containers.RepeatedCompositeFieldContainer[Insights.Vote]
    voted_up_count: int
    never_found: _containers.RepeatedCompositeFieldContainer[Insights.Document]
    never_found_count: int
    def __init__(self, days: _Optional[_Iterable[_Union[Insights.Day, _Mapping]]] = ..., top_queries: _Optional[_Iterable[_Union[Insights.TopQuery, _Mapping]]] = ..., unanswered: _Optional[_Iterable[_Union[Insights.Unanswered, _Mapping]]] = ..., voted_down: _Optional[_Iterable[_Union[Insights.Vote, _Mapping]]] = ..., voted_down_count: _Optional[int] = ..., voted_up: _Optional[_Iterable[_Union[Insights.Vote, _Mapping]]] = ..., voted_up_count: _Optional[int] = ..., never_found: _Optional[_Iterable[_Union[Insights.Document, _Mapping]]] = ..., never_found_count: _Optional[int] = ...) -> None: ...

class ExportInsightsRequest(_message.Message):
    __slots__ = ("name", "days", "list")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DAYS_FIELD_NUMBER: _ClassVar[int]
    LIST_FIELD_NUMBER: _ClassVar[int]
    name: str
    days: int
    list: str
    def __init__(self, name: _Optional[str] = ..., days: _Optional[int] = ..., list: _Optional[str] = ...) -> None: ...

class ExportInsightsResponse(_message.Message):
    __slots__ = ("csv",)
    CSV_FIELD_NUMBER: _ClassVar[int]
    csv: str
    def __init__(self, csv: _Optional[str] = ...) -> None: ...

class SuggestTestDocumentsRequest(_message.Message):
    __slots__ = ("name", "query")
    NAME_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    name: str
    query: str
    def __init__(self, name: _Optional[str] = ..., query: _Optional[str] = ...) -> None: ...

class SuggestTestDocumentsResponse(_message.Message):
    __slots__ = ("documents",)
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    documents: _containers.RepeatedCompositeFieldContainer[Insights.Document]
    def __init__(self, documents: _Optional[_Iterable[_Union[Insights.Document, _Mapping]]] = ...) -> None: ...

class TestQuestion(_message.Message):
    __slots__ = ("name", "question", "document_id", "must", "document_title")
    NAME_FIELD_NUMBER: _ClassVar[int]
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    DOCUMENT_ID_FIELD_NUMBER: _ClassVar[int]
    MUST_FIELD_NUMBER: _ClassVar[int]
    DOCUMENT_TITLE_FIELD_NUMBER: _ClassVar[int]
    name: str
    question: str
    document_id: str
    must: _containers.RepeatedScalarFieldContainer[str]
    document_title: str
    def __init__(self, name: _Optional[str] = ..., question: _Optional[str] = ..., document_id: _Optional[str] = ..., must: _Optional[_Iterable[str]] = ..., document_title: _Optional[str] = ...) -> None: ...

class CreateTestQuestionRequest(_message.Message):
    __slots__ = ("parent", "test_question")
    PARENT_FIELD_NUMBER: _ClassVar[int]
    TEST_QUESTION_FIELD_NUMBER: _ClassVar[int]
    parent: str
    test_question: TestQuestion
    def __init__(self, parent: _Optional[str] = ..., test_question: _Optional[_Union[TestQuestion, _Mapping]] = ...) -> None: ...

class ListTestQuestionsRequest(_message.Message):
    __slots__ = ("parent",)
    PARENT_FIELD_NUMBER: _ClassVar[int]
    parent: str
    def __init__(self, parent: _Optional[str] = ...) -> None: ...

class ListTestQuestionsResponse(_message.Message):
    __slots__ = ("test_questions",)
    TEST_QUESTIONS_FIELD_NUMBER: _ClassVar[int]
    test_questions: _containers.RepeatedCompositeFieldContainer[TestQuestion]
    def __init__(self, test_questions: _Optional[_Iterable[_Union[TestQuestion, _Mapping]]] = ...) -> None: ...

class DeleteTestQuestionRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...
