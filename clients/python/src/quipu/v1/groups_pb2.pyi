import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from quipu.v1 import event_pb2 as _event_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ConsumeRequest(_message.Message):
    __slots__ = ("join", "acks", "fails", "parks", "erasure_acks")
    JOIN_FIELD_NUMBER: _ClassVar[int]
    ACKS_FIELD_NUMBER: _ClassVar[int]
    FAILS_FIELD_NUMBER: _ClassVar[int]
    PARKS_FIELD_NUMBER: _ClassVar[int]
    ERASURE_ACKS_FIELD_NUMBER: _ClassVar[int]
    join: Join
    acks: _containers.RepeatedScalarFieldContainer[int]
    fails: _containers.RepeatedScalarFieldContainer[int]
    parks: _containers.RepeatedScalarFieldContainer[int]
    erasure_acks: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, join: _Optional[_Union[Join, _Mapping]] = ..., acks: _Optional[_Iterable[int]] = ..., fails: _Optional[_Iterable[int]] = ..., parks: _Optional[_Iterable[int]] = ..., erasure_acks: _Optional[_Iterable[int]] = ...) -> None: ...

class Join(_message.Message):
    __slots__ = ("group", "stream", "query", "start", "member", "window", "ack_timeout_ms", "max_attempts", "backoff_ms", "heartbeat_ms", "withhold_personal", "raw", "max_versions", "must_exist")
    class MaxVersionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    GROUP_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    MEMBER_FIELD_NUMBER: _ClassVar[int]
    WINDOW_FIELD_NUMBER: _ClassVar[int]
    ACK_TIMEOUT_MS_FIELD_NUMBER: _ClassVar[int]
    MAX_ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    BACKOFF_MS_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_MS_FIELD_NUMBER: _ClassVar[int]
    WITHHOLD_PERSONAL_FIELD_NUMBER: _ClassVar[int]
    RAW_FIELD_NUMBER: _ClassVar[int]
    MAX_VERSIONS_FIELD_NUMBER: _ClassVar[int]
    MUST_EXIST_FIELD_NUMBER: _ClassVar[int]
    group: str
    stream: str
    query: _event_pb2.Query
    start: GroupStart
    member: str
    window: int
    ack_timeout_ms: int
    max_attempts: int
    backoff_ms: int
    heartbeat_ms: int
    withhold_personal: bool
    raw: bool
    max_versions: _containers.ScalarMap[str, int]
    must_exist: bool
    def __init__(self, group: _Optional[str] = ..., stream: _Optional[str] = ..., query: _Optional[_Union[_event_pb2.Query, _Mapping]] = ..., start: _Optional[_Union[GroupStart, _Mapping]] = ..., member: _Optional[str] = ..., window: _Optional[int] = ..., ack_timeout_ms: _Optional[int] = ..., max_attempts: _Optional[int] = ..., backoff_ms: _Optional[int] = ..., heartbeat_ms: _Optional[int] = ..., withhold_personal: _Optional[bool] = ..., raw: _Optional[bool] = ..., max_versions: _Optional[_Mapping[str, int]] = ..., must_exist: _Optional[bool] = ...) -> None: ...

class GroupStart(_message.Message):
    __slots__ = ("after_position", "after_checkpoint", "from_now")
    AFTER_POSITION_FIELD_NUMBER: _ClassVar[int]
    AFTER_CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    FROM_NOW_FIELD_NUMBER: _ClassVar[int]
    after_position: int
    after_checkpoint: str
    from_now: bool
    def __init__(self, after_position: _Optional[int] = ..., after_checkpoint: _Optional[str] = ..., from_now: _Optional[bool] = ...) -> None: ...

class ConsumeResponse(_message.Message):
    __slots__ = ("events", "redeliveries", "confirmed", "caught_up", "erasures")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REDELIVERIES_FIELD_NUMBER: _ClassVar[int]
    CONFIRMED_FIELD_NUMBER: _ClassVar[int]
    CAUGHT_UP_FIELD_NUMBER: _ClassVar[int]
    ERASURES_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[_event_pb2.Event]
    redeliveries: _containers.RepeatedCompositeFieldContainer[Redelivery]
    confirmed: int
    caught_up: bool
    erasures: _containers.RepeatedCompositeFieldContainer[_event_pb2.Erasure]
    def __init__(self, events: _Optional[_Iterable[_Union[_event_pb2.Event, _Mapping]]] = ..., redeliveries: _Optional[_Iterable[_Union[Redelivery, _Mapping]]] = ..., confirmed: _Optional[int] = ..., caught_up: _Optional[bool] = ..., erasures: _Optional[_Iterable[_Union[_event_pb2.Erasure, _Mapping]]] = ...) -> None: ...

class Redelivery(_message.Message):
    __slots__ = ("position", "delivery")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    DELIVERY_FIELD_NUMBER: _ClassVar[int]
    position: int
    delivery: int
    def __init__(self, position: _Optional[int] = ..., delivery: _Optional[int] = ...) -> None: ...

class ListGroupsRequest(_message.Message):
    __slots__ = ("group", "parked_limit", "parked_after")
    GROUP_FIELD_NUMBER: _ClassVar[int]
    PARKED_LIMIT_FIELD_NUMBER: _ClassVar[int]
    PARKED_AFTER_FIELD_NUMBER: _ClassVar[int]
    group: str
    parked_limit: int
    parked_after: str
    def __init__(self, group: _Optional[str] = ..., parked_limit: _Optional[int] = ..., parked_after: _Optional[str] = ...) -> None: ...

class ListGroupsResponse(_message.Message):
    __slots__ = ("group", "query", "members", "lag_events", "lag_is_estimate", "lag_seconds", "parked_count", "held_events", "parked", "erasures_passed_position", "erasures_pending")
    GROUP_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    MEMBERS_FIELD_NUMBER: _ClassVar[int]
    LAG_EVENTS_FIELD_NUMBER: _ClassVar[int]
    LAG_IS_ESTIMATE_FIELD_NUMBER: _ClassVar[int]
    LAG_SECONDS_FIELD_NUMBER: _ClassVar[int]
    PARKED_COUNT_FIELD_NUMBER: _ClassVar[int]
    HELD_EVENTS_FIELD_NUMBER: _ClassVar[int]
    PARKED_FIELD_NUMBER: _ClassVar[int]
    ERASURES_PASSED_POSITION_FIELD_NUMBER: _ClassVar[int]
    ERASURES_PENDING_FIELD_NUMBER: _ClassVar[int]
    group: str
    query: _event_pb2.Query
    members: _containers.RepeatedCompositeFieldContainer[Member]
    lag_events: int
    lag_is_estimate: bool
    lag_seconds: int
    parked_count: int
    held_events: int
    parked: _containers.RepeatedCompositeFieldContainer[ParkedEvent]
    erasures_passed_position: int
    erasures_pending: int
    def __init__(self, group: _Optional[str] = ..., query: _Optional[_Union[_event_pb2.Query, _Mapping]] = ..., members: _Optional[_Iterable[_Union[Member, _Mapping]]] = ..., lag_events: _Optional[int] = ..., lag_is_estimate: _Optional[bool] = ..., lag_seconds: _Optional[int] = ..., parked_count: _Optional[int] = ..., held_events: _Optional[int] = ..., parked: _Optional[_Iterable[_Union[ParkedEvent, _Mapping]]] = ..., erasures_passed_position: _Optional[int] = ..., erasures_pending: _Optional[int] = ...) -> None: ...

class Member(_message.Message):
    __slots__ = ("name", "joined_at", "window", "unanswered")
    NAME_FIELD_NUMBER: _ClassVar[int]
    JOINED_AT_FIELD_NUMBER: _ClassVar[int]
    WINDOW_FIELD_NUMBER: _ClassVar[int]
    UNANSWERED_FIELD_NUMBER: _ClassVar[int]
    name: str
    joined_at: _timestamp_pb2.Timestamp
    window: int
    unanswered: int
    def __init__(self, name: _Optional[str] = ..., joined_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., window: _Optional[int] = ..., unanswered: _Optional[int] = ...) -> None: ...

class ParkedEvent(_message.Message):
    __slots__ = ("stream", "version", "position", "type", "attempts", "timed_out", "parked_at")
    STREAM_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    TIMED_OUT_FIELD_NUMBER: _ClassVar[int]
    PARKED_AT_FIELD_NUMBER: _ClassVar[int]
    stream: str
    version: int
    position: int
    type: str
    attempts: int
    timed_out: bool
    parked_at: _timestamp_pb2.Timestamp
    def __init__(self, stream: _Optional[str] = ..., version: _Optional[int] = ..., position: _Optional[int] = ..., type: _Optional[str] = ..., attempts: _Optional[int] = ..., timed_out: _Optional[bool] = ..., parked_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ResetGroupRequest(_message.Message):
    __slots__ = ("group", "start")
    GROUP_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    group: str
    start: GroupStart
    def __init__(self, group: _Optional[str] = ..., start: _Optional[_Union[GroupStart, _Mapping]] = ...) -> None: ...

class ResetGroupResponse(_message.Message):
    __slots__ = ("position",)
    POSITION_FIELD_NUMBER: _ClassVar[int]
    position: int
    def __init__(self, position: _Optional[int] = ...) -> None: ...

class ReleaseParkedRequest(_message.Message):
    __slots__ = ("group", "streams", "all", "skip")
    GROUP_FIELD_NUMBER: _ClassVar[int]
    STREAMS_FIELD_NUMBER: _ClassVar[int]
    ALL_FIELD_NUMBER: _ClassVar[int]
    SKIP_FIELD_NUMBER: _ClassVar[int]
    group: str
    streams: _containers.RepeatedScalarFieldContainer[str]
    all: bool
    skip: bool
    def __init__(self, group: _Optional[str] = ..., streams: _Optional[_Iterable[str]] = ..., all: _Optional[bool] = ..., skip: _Optional[bool] = ...) -> None: ...

class ReleaseParkedResponse(_message.Message):
    __slots__ = ("released",)
    RELEASED_FIELD_NUMBER: _ClassVar[int]
    released: int
    def __init__(self, released: _Optional[int] = ...) -> None: ...

class DeleteGroupRequest(_message.Message):
    __slots__ = ("group",)
    GROUP_FIELD_NUMBER: _ClassVar[int]
    group: str
    def __init__(self, group: _Optional[str] = ...) -> None: ...

class DeleteGroupResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
