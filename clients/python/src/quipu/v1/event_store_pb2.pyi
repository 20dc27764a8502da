import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from quipu.v1 import append_pb2 as _append_pb2
from quipu.v1 import event_pb2 as _event_pb2
from quipu.v1 import failure_pb2 as _failure_pb2
from quipu.v1 import snapshot_pb2 as _snapshot_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AppendBatchRequest(_message.Message):
    __slots__ = ("appends", "stop_at_failure")
    APPENDS_FIELD_NUMBER: _ClassVar[int]
    STOP_AT_FAILURE_FIELD_NUMBER: _ClassVar[int]
    appends: _containers.RepeatedCompositeFieldContainer[_append_pb2.AppendRequest]
    stop_at_failure: bool
    def __init__(self, appends: _Optional[_Iterable[_Union[_append_pb2.AppendRequest, _Mapping]]] = ..., stop_at_failure: _Optional[bool] = ...) -> None: ...

class AppendBatchResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[AppendResult]
    def __init__(self, results: _Optional[_Iterable[_Union[AppendResult, _Mapping]]] = ...) -> None: ...

class AppendResult(_message.Message):
    __slots__ = ("response", "failure")
    RESPONSE_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    response: _append_pb2.AppendResponse
    failure: _failure_pb2.Failure
    def __init__(self, response: _Optional[_Union[_append_pb2.AppendResponse, _Mapping]] = ..., failure: _Optional[_Union[_failure_pb2.Failure, _Mapping]] = ...) -> None: ...

class ReadRequest(_message.Message):
    __slots__ = ("stream", "query", "backwards", "limit", "after_position", "after_checkpoint", "to_position", "after_version", "to_version", "recorded_from", "recorded_until", "occurred_from", "occurred_until", "withhold_personal", "raw", "max_versions", "snapshot_kind")
    class MaxVersionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    STREAM_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    BACKWARDS_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    AFTER_POSITION_FIELD_NUMBER: _ClassVar[int]
    AFTER_CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    TO_POSITION_FIELD_NUMBER: _ClassVar[int]
    AFTER_VERSION_FIELD_NUMBER: _ClassVar[int]
    TO_VERSION_FIELD_NUMBER: _ClassVar[int]
    RECORDED_FROM_FIELD_NUMBER: _ClassVar[int]
    RECORDED_UNTIL_FIELD_NUMBER: _ClassVar[int]
    OCCURRED_FROM_FIELD_NUMBER: _ClassVar[int]
    OCCURRED_UNTIL_FIELD_NUMBER: _ClassVar[int]
    WITHHOLD_PERSONAL_FIELD_NUMBER: _ClassVar[int]
    RAW_FIELD_NUMBER: _ClassVar[int]
    MAX_VERSIONS_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_KIND_FIELD_NUMBER: _ClassVar[int]
    stream: str
    query: _event_pb2.Query
    backwards: bool
    limit: int
    after_position: int
    after_checkpoint: str
    to_position: int
    after_version: int
    to_version: int
    recorded_from: _timestamp_pb2.Timestamp
    recorded_until: _timestamp_pb2.Timestamp
    occurred_from: _timestamp_pb2.Timestamp
    occurred_until: _timestamp_pb2.Timestamp
    withhold_personal: bool
    raw: bool
    max_versions: _containers.ScalarMap[str, int]
    snapshot_kind: str
    def __init__(self, stream: _Optional[str] = ..., query: _Optional[_Union[_event_pb2.Query, _Mapping]] = ..., backwards: _Optional[bool] = ..., limit: _Optional[int] = ..., after_position: _Optional[int] = ..., after_checkpoint: _Optional[str] = ..., to_position: _Optional[int] = ..., after_version: _Optional[int] = ..., to_version: _Optional[int] = ..., recorded_from: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., recorded_until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., occurred_from: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., occurred_until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., withhold_personal: _Optional[bool] = ..., raw: _Optional[bool] = ..., max_versions: _Optional[_Mapping[str, int]] = ..., snapshot_kind: _Optional[str] = ...) -> None: ...

class ReadResponse(_message.Message):
    __slots__ = ("events", "head", "checkpoint", "stream_version", "snapshot", "snapshot_token")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    HEAD_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    STREAM_VERSION_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_TOKEN_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[_event_pb2.Event]
    head: int
    checkpoint: str
    stream_version: int
    snapshot: _snapshot_pb2.Snapshot
    snapshot_token: str
    def __init__(self, events: _Optional[_Iterable[_Union[_event_pb2.Event, _Mapping]]] = ..., head: _Optional[int] = ..., checkpoint: _Optional[str] = ..., stream_version: _Optional[int] = ..., snapshot: _Optional[_Union[_snapshot_pb2.Snapshot, _Mapping]] = ..., snapshot_token: _Optional[str] = ...) -> None: ...

class SubscribeRequest(_message.Message):
    __slots__ = ("stream", "query", "after_position", "after_checkpoint", "after_version", "from_now", "heartbeat_ms", "withhold_personal", "raw", "max_versions")
    class MaxVersionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    STREAM_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    AFTER_POSITION_FIELD_NUMBER: _ClassVar[int]
    AFTER_CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    AFTER_VERSION_FIELD_NUMBER: _ClassVar[int]
    FROM_NOW_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_MS_FIELD_NUMBER: _ClassVar[int]
    WITHHOLD_PERSONAL_FIELD_NUMBER: _ClassVar[int]
    RAW_FIELD_NUMBER: _ClassVar[int]
    MAX_VERSIONS_FIELD_NUMBER: _ClassVar[int]
    stream: str
    query: _event_pb2.Query
    after_position: int
    after_checkpoint: str
    after_version: int
    from_now: bool
    heartbeat_ms: int
    withhold_personal: bool
    raw: bool
    max_versions: _containers.ScalarMap[str, int]
    def __init__(self, stream: _Optional[str] = ..., query: _Optional[_Union[_event_pb2.Query, _Mapping]] = ..., after_position: _Optional[int] = ..., after_checkpoint: _Optional[str] = ..., after_version: _Optional[int] = ..., from_now: _Optional[bool] = ..., heartbeat_ms: _Optional[int] = ..., withhold_personal: _Optional[bool] = ..., raw: _Optional[bool] = ..., max_versions: _Optional[_Mapping[str, int]] = ...) -> None: ...

class SubscribeResponse(_message.Message):
    __slots__ = ("events", "head", "checkpoint", "position", "caught_up", "append_continues", "erasures")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    HEAD_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    CAUGHT_UP_FIELD_NUMBER: _ClassVar[int]
    APPEND_CONTINUES_FIELD_NUMBER: _ClassVar[int]
    ERASURES_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[_event_pb2.Event]
    head: int
    checkpoint: str
    position: int
    caught_up: bool
    append_continues: bool
    erasures: _containers.RepeatedCompositeFieldContainer[_event_pb2.Erasure]
    def __init__(self, events: _Optional[_Iterable[_Union[_event_pb2.Event, _Mapping]]] = ..., head: _Optional[int] = ..., checkpoint: _Optional[str] = ..., position: _Optional[int] = ..., caught_up: _Optional[bool] = ..., append_continues: _Optional[bool] = ..., erasures: _Optional[_Iterable[_Union[_event_pb2.Erasure, _Mapping]]] = ...) -> None: ...

class ListStreamsRequest(_message.Message):
    __slots__ = ("prefix", "after", "limit")
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    prefix: str
    after: str
    limit: int
    def __init__(self, prefix: _Optional[str] = ..., after: _Optional[str] = ..., limit: _Optional[int] = ...) -> None: ...

class ListStreamsResponse(_message.Message):
    __slots__ = ("streams", "next_after")
    STREAMS_FIELD_NUMBER: _ClassVar[int]
    NEXT_AFTER_FIELD_NUMBER: _ClassVar[int]
    streams: _containers.RepeatedCompositeFieldContainer[StreamInfo]
    next_after: str
    def __init__(self, streams: _Optional[_Iterable[_Union[StreamInfo, _Mapping]]] = ..., next_after: _Optional[str] = ...) -> None: ...

class StreamInfo(_message.Message):
    __slots__ = ("stream", "version", "position", "recorded_at")
    STREAM_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    RECORDED_AT_FIELD_NUMBER: _ClassVar[int]
    stream: str
    version: int
    position: int
    recorded_at: _timestamp_pb2.Timestamp
    def __init__(self, stream: _Optional[str] = ..., version: _Optional[int] = ..., position: _Optional[int] = ..., recorded_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...
