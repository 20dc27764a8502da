import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class InfoRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class InfoResponse(_message.Message):
    __slots__ = ("server_version", "store_id", "format", "head", "checkpoint", "events", "streams", "disk_bytes", "open_calls", "subscriptions", "started_at", "subjects", "erasures", "schema_revision", "counts_withheld")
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
    COUNTS_WITHHELD_FIELD_NUMBER: _ClassVar[int]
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
    counts_withheld: bool
    def __init__(self, server_version: _Optional[str] = ..., store_id: _Optional[str] = ..., format: _Optional[int] = ..., head: _Optional[int] = ..., checkpoint: _Optional[str] = ..., events: _Optional[int] = ..., streams: _Optional[int] = ..., disk_bytes: _Optional[int] = ..., open_calls: _Optional[int] = ..., subscriptions: _Optional[int] = ..., started_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., subjects: _Optional[int] = ..., erasures: _Optional[int] = ..., schema_revision: _Optional[int] = ..., counts_withheld: _Optional[bool] = ...) -> None: ...

class BackupRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class BackupResponse(_message.Message):
    __slots__ = ("copied_bytes", "bytes_to_copy", "folder", "generation")
    COPIED_BYTES_FIELD_NUMBER: _ClassVar[int]
    BYTES_TO_COPY_FIELD_NUMBER: _ClassVar[int]
    FOLDER_FIELD_NUMBER: _ClassVar[int]
    GENERATION_FIELD_NUMBER: _ClassVar[int]
    copied_bytes: int
    bytes_to_copy: int
    folder: str
    generation: Generation
    def __init__(self, copied_bytes: _Optional[int] = ..., bytes_to_copy: _Optional[int] = ..., folder: _Optional[str] = ..., generation: _Optional[_Union[Generation, _Mapping]] = ...) -> None: ...

class Generation(_message.Message):
    __slots__ = ("number", "taken_at", "head", "checkpoint", "size_bytes")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    TAKEN_AT_FIELD_NUMBER: _ClassVar[int]
    HEAD_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    number: int
    taken_at: _timestamp_pb2.Timestamp
    head: int
    checkpoint: str
    size_bytes: int
    def __init__(self, number: _Optional[int] = ..., taken_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., head: _Optional[int] = ..., checkpoint: _Optional[str] = ..., size_bytes: _Optional[int] = ...) -> None: ...

class VerifyRequest(_message.Message):
    __slots__ = ("checkpoint",)
    CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    checkpoint: str
    def __init__(self, checkpoint: _Optional[str] = ...) -> None: ...

class VerifyResponse(_message.Message):
    __slots__ = ("position", "head", "permille", "problems", "result")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    HEAD_FIELD_NUMBER: _ClassVar[int]
    PERMILLE_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    position: int
    head: int
    permille: int
    problems: _containers.RepeatedCompositeFieldContainer[Problem]
    result: VerifyResult
    def __init__(self, position: _Optional[int] = ..., head: _Optional[int] = ..., permille: _Optional[int] = ..., problems: _Optional[_Iterable[_Union[Problem, _Mapping]]] = ..., result: _Optional[_Union[VerifyResult, _Mapping]] = ...) -> None: ...

class Problem(_message.Message):
    __slots__ = ("part", "first_position", "last_position", "message")
    PART_FIELD_NUMBER: _ClassVar[int]
    FIRST_POSITION_FIELD_NUMBER: _ClassVar[int]
    LAST_POSITION_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    part: str
    first_position: int
    last_position: int
    message: str
    def __init__(self, part: _Optional[str] = ..., first_position: _Optional[int] = ..., last_position: _Optional[int] = ..., message: _Optional[str] = ...) -> None: ...

class VerifyResult(_message.Message):
    __slots__ = ("checkpoint", "index_entries", "keys")
    CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    INDEX_ENTRIES_FIELD_NUMBER: _ClassVar[int]
    KEYS_FIELD_NUMBER: _ClassVar[int]
    checkpoint: str
    index_entries: int
    keys: int
    def __init__(self, checkpoint: _Optional[str] = ..., index_entries: _Optional[int] = ..., keys: _Optional[int] = ...) -> None: ...
