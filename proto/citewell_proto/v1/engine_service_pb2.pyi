import datetime

from citewell_proto.v1 import data_store_service_pb2 as _data_store_service_pb2
from google.longrunning import operations_pb2 as _operations_pb2
from google.protobuf import field_mask_pb2 as _field_mask_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SearchTier(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SEARCH_TIER_UNSPECIFIED: _ClassVar[SearchTier]
    SEARCH_TIER_STANDARD: _ClassVar[SearchTier]
    SEARCH_TIER_ENTERPRISE: _ClassVar[SearchTier]

class SearchAddOn(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SEARCH_ADD_ON_UNSPECIFIED: _ClassVar[SearchAddOn]
    SEARCH_ADD_ON_LLM: _ClassVar[SearchAddOn]
SEARCH_TIER_UNSPECIFIED: SearchTier
SEARCH_TIER_STANDARD: SearchTier
SEARCH_TIER_ENTERPRISE: SearchTier
SEARCH_ADD_ON_UNSPECIFIED: SearchAddOn
SEARCH_ADD_ON_LLM: SearchAddOn

class Engine(_message.Message):
    __slots__ = ("name", "display_name", "create_time", "update_time", "data_store_ids", "solution_type", "search_engine_config", "common_config", "industry_vertical")
    class SearchEngineConfig(_message.Message):
        __slots__ = ("search_tier", "search_add_ons")
        SEARCH_TIER_FIELD_NUMBER: _ClassVar[int]
        SEARCH_ADD_ONS_FIELD_NUMBER: _ClassVar[int]
        search_tier: SearchTier
        search_add_ons: _containers.RepeatedScalarFieldContainer[SearchAddOn]
        def __init__(self, search_tier: _Optional[_Union[SearchTier, str]] = ..., search_add_ons: _Optional[_Iterable[_Union[SearchAddOn, str]]] = ...) -> None: ...
    class CommonConfig(_message.Message):
        __slots__ = ("company_name",)
        COMPANY_NAME_FIELD_NUMBER: _ClassVar[int]
        company_name: str
        def __init__(self, company_name: _Optional[str] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    DISPLAY_NAME_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    UPDATE_TIME_FIELD_NUMBER: _ClassVar[int]
    DATA_STORE_IDS_FIELD_NUMBER: _ClassVar[int]
    SOLUTION_TYPE_FIELD_NUMBER: _ClassVar[int]
    SEARCH_ENGINE_CONFIG_FIELD_NUMBER: _ClassVar[int]
    COMMON_CONFIG_FIELD_NUMBER: _ClassVar[int]
    INDUSTRY_VERTICAL_FIELD_NUMBER: _ClassVar[int]
    name: str
    display_name: str
    create_time: _timestamp_pb2.Timestamp
    update_time: _timestamp_pb2.Timestamp
    data_store_ids: _containers.RepeatedScalarFieldContainer[str]
    solution_type: _data_store_service_pb2.SolutionType
    search_engine_config: Engine.SearchEngineConfig
    common_config: Engine.CommonConfig
    industry_vertical: _data_store_service_pb2.IndustryVertical
    def __init__(self, name: _Optional[str] = ..., display_name: _Optional[str] = ..., create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., update_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., data_store_ids: _Optional[_Iterable[str]] = ..., solution_type: _Optional[_Union[_data_store_service_pb2.SolutionType, str]] = ..., search_engine_config: _Optional[_Union[Engine.SearchEngineConfig, _Mapping]] = ..., common_config: _Optional[_Union[Engine.CommonConfig, _Mapping]] = ..., industry_vertical: _Optional[_Union[_data_store_service_pb2.IndustryVertical, str]] = ...) -> None: ...

class CreateEngineRequest(_message.Message):
    __slots__ = ("parent", "engine", "engine_id")
    PARENT_FIELD_NUMBER: _ClassVar[int]
    ENGINE_FIELD_NUMBER: _ClassVar[int]
    ENGINE_ID_FIELD_NUMBER: _ClassVar[int]
    parent: str
    engine: Engine
    engine_id: str
    def __init__(self, parent: _Optional[str] = ..., engine: _Optional[_Union[Engine, _Mapping]] = ..., engine_id: _Optional[str] = ...) -> None: ...

class CreateEngineMetadata(_message.Message):
    __slots__ = ("create_time", "update_time")
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    UPDATE_TIME_FIELD_NUMBER: _ClassVar[int]
    create_time: _timestamp_pb2.Timestamp
    update_time: _timestamp_pb2.Timestamp
    def __init__(self, create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., update_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class GetEngineRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class ListEnginesRequest(_message.Message):
    __slots__ = ("parent", "page_size", "page_token")
    PARENT_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    parent: str
    page_size: int
    page_token: str
    def __init__(self, parent: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListEnginesResponse(_message.Message):
    __slots__ = ("engines", "next_page_token")
    ENGINES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    engines: _containers.RepeatedCompositeFieldContainer[Engine]
    next_page_token: str
    def __init__(self, engines: _Optional[_Iterable[_Union[Engine, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class UpdateEngineRequest(_message.Message):
    __slots__ = ("engine", "update_mask")
    ENGINE_FIELD_NUMBER: _ClassVar[int]
    UPDATE_MASK_FIELD_NUMBER: _ClassVar[int]
    engine: Engine
    update_mask: _field_mask_pb2.FieldMask
    def __init__(self, engine: _Optional[_Union[Engine, _Mapping]] = ..., update_mask: _Optional[_Union[_field_mask_pb2.FieldMask, _Mapping]] = ...) -> None: ...

class DeleteEngineRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class DeleteEngineMetadata(_message.Message):
    __slots__ = ("create_time", "update_time")
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    UPDATE_TIME_FIELD_NUMBER: _ClassVar[int]
    create_time: _timestamp_pb2.Timestamp
    update_time: _timestamp_pb2.Timestamp
    def __init__(self, create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., update_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...
