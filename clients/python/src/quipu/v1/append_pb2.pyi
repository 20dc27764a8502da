from quipu.v1 import event_pb2 as _event_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AppendRequest(_message.Message):
    __slots__ = ("streams", "condition", "idempotency_key")
    STREAMS_FIELD_NUMBER: _ClassVar[int]
    CONDITION_FIELD_NUMBER: _ClassVar[int]
    IDEMPOTENCY_KEY_FIELD_NUMBER: _ClassVar[int]
    streams: _containers.RepeatedCompositeFieldContainer[StreamAppend]
    condition: AppendCondition
    idempotency_key: str
    def __init__(self, streams: _Optional[_Iterable[_Union[StreamAppend, _Mapping]]] = ..., condition: _Optional[_Union[AppendCondition, _Mapping]] = ..., idempotency_key: _Optional[str] = ...) -> None: ...

class StreamAppend(_message.Message):
    __slots__ = ("stream", "expected_version", "any_version", "events")
    STREAM_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_VERSION_FIELD_NUMBER: _ClassVar[int]
    ANY_VERSION_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    stream: str
    expected_version: int
    any_version: bool
    events: _containers.RepeatedCompositeFieldContainer[_event_pb2.NewEvent]
    def __init__(self, stream: _Optional[str] = ..., expected_version: _Optional[int] = ..., any_version: _Optional[bool] = ..., events: _Optional[_Iterable[_Union[_event_pb2.NewEvent, _Mapping]]] = ...) -> None: ...

class AppendCondition(_message.Message):
    __slots__ = ("query", "after_position")
    QUERY_FIELD_NUMBER: _ClassVar[int]
    AFTER_POSITION_FIELD_NUMBER: _ClassVar[int]
    query: _event_pb2.Query
    after_position: int
    def __init__(self, query: _Optional[_Union[_event_pb2.Query, _Mapping]] = ..., after_position: _Optional[int] = ...) -> None: ...

class AppendResponse(_message.Message):
    __slots__ = ("streams", "first_position", "last_position", "duplicate", "raised_times")
    STREAMS_FIELD_NUMBER: _ClassVar[int]
    FIRST_POSITION_FIELD_NUMBER: _ClassVar[int]
    LAST_POSITION_FIELD_NUMBER: _ClassVar[int]
    DUPLICATE_FIELD_NUMBER: _ClassVar[int]
    RAISED_TIMES_FIELD_NUMBER: _ClassVar[int]
    streams: _containers.RepeatedCompositeFieldContainer[StreamVersion]
    first_position: int
    last_position: int
    duplicate: bool
    raised_times: int
    def __init__(self, streams: _Optional[_Iterable[_Union[StreamVersion, _Mapping]]] = ..., first_position: _Optional[int] = ..., last_position: _Optional[int] = ..., duplicate: _Optional[bool] = ..., raised_times: _Optional[int] = ...) -> None: ...

class StreamVersion(_message.Message):
    __slots__ = ("stream", "version")
    STREAM_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    stream: str
    version: int
    def __init__(self, stream: _Optional[str] = ..., version: _Optional[int] = ...) -> None: ...
