import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class InfoRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class InfoResponse(_message.Message):
    __slots__ = ("server_version", "store_id", "format", "head", "checkpoint", "events", "streams", "disk_bytes", "open_calls", "subscriptions", "started_at", "subjects", "erasures", "schema_revision")
    SERVER_VERSION_FIELD_NUMBER: _ClassVar[int]
    STORE_ID_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    HEAD_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    STREAMS_FIELD_NUMBER: _ClassVar[int]
    DISK_BYTES_FIELD_NUMBER: _ClassVar[int]
    OPEN_CALLS_FIELD_NUMBER: _ClassVar[int]
    SUBSCRIPTIONS_FIELD_NUMBER: _ClassVar[int]
    STARTED_AT_FIELD_NUMBER: _ClassVar[int]
    SUBJECTS_FIELD_NUMBER: _ClassVar[int]
    ERASURES_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_REVISION_FIELD_NUMBER: _ClassVar[int]
    server_version: str
    store_id: str
    format: int
    head: int
    checkpoint: str
    events: int
    streams: int
    disk_bytes: int
    open_calls: int
    subscriptions: int
    started_at: _timestamp_pb2.Timestamp
    subjects: int
    erasures: int
    schema_revision: int
    def __init__(self, server_version: _Optional[str] = ..., store_id: _Optional[str] = ..., format: _Optional[int] = ..., head: _Optional[int] = ..., checkpoint: _Optional[str] = ..., events: _Optional[int] = ..., streams: _Optional[int] = ..., disk_bytes: _Optional[int] = ..., open_calls: _Optional[int] = ..., subscriptions: _Optional[int] = ..., started_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., subjects: _Optional[int] = ..., erasures: _Optional[int] = ..., schema_revision: _Optional[int] = ...) -> None: ...
