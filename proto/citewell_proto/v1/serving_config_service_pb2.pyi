from citewell_proto.v1 import data_store_service_pb2 as _data_store_service_pb2
from google.protobuf import field_mask_pb2 as _field_mask_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ServingConfig(_message.Message):
    __slots__ = ("name", "display_name", "solution_type", "filter_control_ids", "boost_control_ids", "redirect_control_ids", "synonyms_control_ids", "promote_control_ids")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DISPLAY_NAME_FIELD_NUMBER: _ClassVar[int]
    SOLUTION_TYPE_FIELD_NUMBER: _ClassVar[int]
    FILTER_CONTROL_IDS_FIELD_NUMBER: _ClassVar[int]
    BOOST_CONTROL_IDS_FIELD_NUMBER: _ClassVar[int]
    REDIRECT_CONTROL_IDS_FIELD_NUMBER: _ClassVar[int]
    SYNONYMS_CONTROL_IDS_FIELD_NUMBER: _ClassVar[int]
    PROMOTE_CONTROL_IDS_FIELD_NUMBER: _ClassVar[int]
    name: str
    display_name: str
    solution_type: _data_store_service_pb2.SolutionType
    filter_control_ids: _containers.RepeatedScalarFieldContainer[str]
    boost_control_ids: _containers.RepeatedScalarFieldContainer[str]
    redirect_control_ids: _containers.RepeatedScalarFieldContainer[str]
    synonyms_control_ids: _containers.RepeatedScalarFieldContainer[str]
    promote_control_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., display_name: _Optional[str] = ..., solution_type: _Optional[_Union[_data_store_service_pb2.SolutionType, str]] = ..., filter_control_ids: _Optional[_Iterable[str]] = ..., boost_control_ids: _Optional[_Iterable[str]] = ..., redirect_control_ids: _Optional[_Iterable[str]] = ..., synonyms_control_ids: _Optional[_Iterable[str]] = ..., promote_control_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class GetServingConfigRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class ListServingConfigsRequest(_message.Message):
    __slots__ = ("parent", "page_size", "page_token")
    PARENT_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    parent: str
    page_size: int
    page_token: str
    def __init__(self, parent: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListServingConfigsResponse(_message.Message):
    __slots__ = ("serving_configs", "next_page_token")
    SERVING_CONFIGS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    serving_configs: _containers.RepeatedCompositeFieldContainer[ServingConfig]
    next_page_token: str
    def __init__(self, serving_configs: _Optional[_Iterable[_Union[ServingConfig, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class UpdateServingConfigRequest(_message.Message):
    __slots__ = ("serving_config", "update_mask")
    SERVING_CONFIG_FIELD_NUMBER: _ClassVar[int]
    UPDATE_MASK_FIELD_NUMBER: _ClassVar[int]
    serving_config: ServingConfig
    update_mask: _field_mask_pb2.FieldMask
    def __init__(self, serving_config: _Optional[_Union[ServingConfig, _Mapping]] = ..., update_mask: _Optional[_Union[_field_mask_pb2.FieldMask, _Mapping]] = ...) -> None: ...
