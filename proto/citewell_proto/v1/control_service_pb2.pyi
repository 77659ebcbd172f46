import datetime

from citewell_proto.v1 import data_store_service_pb2 as _data_store_service_pb2
from citewell_proto.v1 import search_service_pb2 as _search_service_pb2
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

class SearchUseCase(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SEARCH_USE_CASE_UNSPECIFIED: _ClassVar[SearchUseCase]
    SEARCH_USE_CASE_SEARCH: _ClassVar[SearchUseCase]
    SEARCH_USE_CASE_BROWSE: _ClassVar[SearchUseCase]
SEARCH_USE_CASE_UNSPECIFIED: SearchUseCase
SEARCH_USE_CASE_SEARCH: SearchUseCase
SEARCH_USE_CASE_BROWSE: SearchUseCase

class Condition(_message.Message):
    __slots__ = ("query_terms", "active_time_range")
    class QueryTerm(_message.Message):
        __slots__ = ("value", "full_match")
        VALUE_FIELD_NUMBER: _ClassVar[int]
        FULL_MATCH_FIELD_NUMBER: _ClassVar[int]
        value: str
        full_match: bool
        def __init__(self, value: _Optional[str] = ..., full_match: _Optional[bool] = ...) -> None: ...
    class TimeRange(_message.Message):
        __slots__ = ("start_time", "end_time")
        START_TIME_FIELD_NUMBER: _ClassVar[int]
        END_TIME_FIELD_NUMBER: _ClassVar[int]
        start_time: _timestamp_pb2.Timestamp
        end_time: _timestamp_pb2.Timestamp
        def __init__(self, start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...
    QUERY_TERMS_FIELD_NUMBER: _ClassVar[int]
    ACTIVE_TIME_RANGE_FIELD_NUMBER: _ClassVar[int]
    query_terms: _containers.RepeatedCompositeFieldContainer[Condition.QueryTerm]
    active_time_range: _containers.RepeatedCompositeFieldContainer[Condition.TimeRange]
    def __init__(self, query_terms: _Optional[_Iterable[_Union[Condition.QueryTerm, _Mapping]]] = ..., active_time_range: _Optional[_Iterable[_Union[Condition.TimeRange, _Mapping]]] = ...) -> None: ...

class Control(_message.Message):
    __slots__ = ("name", "display_name", "associated_serving_config_ids", "solution_type", "conditions", "boost_action", "filter_action", "redirect_action", "synonyms_action", "promote_action", "use_cases")
    class BoostAction(_message.Message):
        __slots__ = ("boost", "filter", "data_store", "fixed_boost", "interpolation_boost_spec")
        class InterpolationBoostSpec(_message.Message):
            __slots__ = ("field_name", "attribute_type", "interpolation_type", "control_points")
            class AttributeType(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
                __slots__ = ()
                ATTRIBUTE_TYPE_UNSPECIFIED: _ClassVar[Control.BoostAction.InterpolationBoostSpec.AttributeType]
                NUMERICAL: _ClassVar[Control.BoostAction.InterpolationBoostSpec.AttributeType]
                FRESHNESS: _ClassVar[Control.BoostAction.InterpolationBoostSpec.AttributeType]
            ATTRIBUTE_TYPE_UNSPECIFIED: Control.BoostAction.InterpolationBoostSpec.AttributeType
            NUMERICAL: Control.BoostAction.InterpolationBoostSpec.AttributeType
            FRESHNESS: Control.BoostAction.InterpolationBoostSpec.AttributeType
            class InterpolationType(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
                __slots__ = ()
                INTERPOLATION_TYPE_UNSPECIFIED: _ClassVar[Control.BoostAction.InterpolationBoostSpec.InterpolationType]
                LINEAR: _ClassVar[Control.BoostAction.InterpolationBoostSpec.InterpolationType]
            INTERPOLATION_TYPE_UNSPECIFIED: Control.BoostAction.InterpolationBoostSpec.InterpolationType
            LINEAR: Control.BoostAction.InterpolationBoostSpec.InterpolationType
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
            attribute_type: Control.BoostAction.InterpolationBoostSpec.AttributeType
            interpolation_type: Control.BoostAction.InterpolationBoostSpec.InterpolationType
            control_points: _containers.RepeatedCompositeFieldContainer[Control.BoostAction.InterpolationBoostSpec.ControlPoint]
            def __init__(self, field_name: _Optional[str] = ..., attribute_type: _Optional[_Union[Control.BoostAction.InterpolationBoostSpec.AttributeType, str]] = ..., interpolation_type: _Optional[_Union[Control.BoostAction.InterpolationBoostSpec.InterpolationType, str]] = ..., control_points: _Optional[_Iterable[_Union[Control.BoostAction.InterpolationBoostSpec.ControlPoint, _Mapping]]] = ...) -> None: ...
        BOOST_FIELD_NUMBER: _ClassVar[int]
        FILTER_FIELD_NUMBER: _ClassVar[int]
        DATA_STORE_FIELD_NUMBER: _ClassVar[int]
        FIXED_BOOST_FIELD_NUMBER: _ClassVar[int]
        INTERPOLATION_BOOST_SPEC_FIELD_NUMBER: _ClassVar[int]
        boost: float
        filter: str
        data_store: str
        fixed_boost: float
        interpolation_boost_spec: Control.BoostAction.InterpolationBoostSpec
        def __init__(self, boost: _Optional[float] = ..., filter: _Optional[str] = ..., data_store: _Optional[str] = ..., fixed_boost: _Optional[float] = ..., interpolation_boost_spec: _Optional[_Union[Control.BoostAction.InterpolationBoostSpec, _Mapping]] = ...) -> None: ...
    class FilterAction(_message.Message):
        __slots__ = ("filter", "data_store")
        FILTER_FIELD_NUMBER: _ClassVar[int]
        DATA_STORE_FIELD_NUMBER: _ClassVar[int]
        filter: str
        data_store: str
        def __init__(self, filter: _Optional[str] = ..., data_store: _Optional[str] = ...) -> None: ...
    class SynonymsAction(_message.Message):
        __slots__ = ("synonyms",)
        SYNONYMS_FIELD_NUMBER: _ClassVar[int]
        synonyms: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, synonyms: _Optional[_Iterable[str]] = ...) -> None: ...
    class RedirectAction(_message.Message):
        __slots__ = ("redirect_uri",)
        REDIRECT_URI_FIELD_NUMBER: _ClassVar[int]
        redirect_uri: str
        def __init__(self, redirect_uri: _Optional[str] = ...) -> None: ...
    class PromoteAction(_message.Message):
        __slots__ = ("data_store", "search_link_promotion")
        DATA_STORE_FIELD_NUMBER: _ClassVar[int]
        SEARCH_LINK_PROMOTION_FIELD_NUMBER: _ClassVar[int]
        data_store: str
        search_link_promotion: _search_service_pb2.SearchLinkPromotion
        def __init__(self, data_store: _Optional[str] = ..., search_link_promotion: _Optional[_Union[_search_service_pb2.SearchLinkPromotion, _Mapping]] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    DISPLAY_NAME_FIELD_NUMBER: _ClassVar[int]
    ASSOCIATED_SERVING_CONFIG_IDS_FIELD_NUMBER: _ClassVar[int]
    SOLUTION_TYPE_FIELD_NUMBER: _ClassVar[int]
    CONDITIONS_FIELD_NUMBER: _ClassVar[int]
    BOOST_ACTION_FIELD_NUMBER: _ClassVar[int]
    FILTER_ACTION_FIELD_NUMBER: _ClassVar[int]
    REDIRECT_ACTION_FIELD_NUMBER: _ClassVar[int]
    SYNONYMS_ACTION_FIELD_NUMBER: _ClassVar[int]
    PROMOTE_ACTION_FIELD_NUMBER: _ClassVar[int]
    USE_CASES_FIELD_NUMBER: _ClassVar[int]
    name: str
    display_name: str
    associated_serving_config_ids: _containers.RepeatedScalarFieldContainer[str]
    solution_type: _data_store_service_pb2.SolutionType
    conditions: _containers.RepeatedCompositeFieldContainer[Condition]
    boost_action: Control.BoostAction
    filter_action: Control.FilterAction
    redirect_action: Control.RedirectAction
    synonyms_action: Control.SynonymsAction
    promote_action: Control.PromoteAction
    use_cases: _containers.RepeatedScalarFieldContainer[SearchUseCase]
    def __init__(self, name: _Optional[str] = ..., display_name: _Optional[str] = ..., associated_serving_config_ids: _Optional[_Iterable[str]] = ..., solution_type: _Optional[_Union[_data_store_service_pb2.SolutionType, str]] = ..., conditions: _Optional[_Iterable[_Union[Condition, _Mapping]]] = ..., boost_action: _Optional[_Union[Control.BoostAction, _Mapping]] = ..., filter_action: _Optional[_Union[Control.FilterAction, _Mapping]] = ..., redirect_action: _Optional[_Union[Control.RedirectAction, _Mapping]] = ..., synonyms_action: _Optional[_Union[Control.SynonymsAction, _Mapping]] = ..., promote_action: _Optional[_Union[Control.PromoteAction, _Mapping]] = ..., use_cases: _Optional[_Iterable[_Union[SearchUseCase, str]]] = ...) -> None: ...

class CreateControlRequest(_message.Message):
    __slots__ = ("parent", "control", "control_id")
    PARENT_FIELD_NUMBER: _ClassVar[int]
    CONTROL_FIELD_NUMBER: _ClassVar[int]
    CONTROL_ID_FIELD_NUMBER: _ClassVar[int]
    parent: str
    control: Control
    control_id: str
    def __init__(self, parent: _Optional[str] = ..., control: _Optional[_Union[Control, _Mapping]] = ..., control_id: _Optional[str] = ...) -> None: ...

class GetControlRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class ListControlsRequest(_message.Message):
    __slots__ = ("parent", "page_size", "page_token")
    PARENT_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    parent: str
    page_size: int
    page_token: str
    def __init__(self, parent: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListControlsResponse(_message.Message):
    __slots__ = ("controls", "next_page_token")
    CONTROLS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    controls: _containers.RepeatedCompositeFieldContainer[Control]
    next_page_token: str
    def __init__(self, controls: _Optional[_Iterable[_Union[Control, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class UpdateControlRequest(_message.Message):
    __slots__ = ("control", "update_mask")
    CONTROL_FIELD_NUMBER: _ClassVar[int]
    UPDATE_MASK_FIELD_NUMBER: _ClassVar[int]
    control: Control
    update_mask: _field_mask_pb2.FieldMask
    def __init__(self, control: _Optional[_Union[Control, _Mapping]] = ..., update_mask: _Optional[_Union[_field_mask_pb2.FieldMask, _Mapping]] = ...) -> None: ...

class DeleteControlRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...
