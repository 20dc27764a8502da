from quipu.v1 import event_pb2 as _event_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class EraseRequest(_message.Message):
    __slots__ = ("subject", "dry_run", "origin")
    SUBJECT_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    subject: str
    dry_run: bool
    origin: _event_pb2.Origin
    def __init__(self, subject: _Optional[str] = ..., dry_run: _Optional[bool] = ..., origin: _Optional[_Union[_event_pb2.Origin, _Mapping]] = ...) -> None: ...

class EraseResponse(_message.Message):
    __slots__ = ("erasure", "already_erased", "store_id", "checkpoint")
    ERASURE_FIELD_NUMBER: _ClassVar[int]
    ALREADY_ERASED_FIELD_NUMBER: _ClassVar[int]
    STORE_ID_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    erasure: _event_pb2.Erasure
    already_erased: bool
    store_id: str
    checkpoint: str
    def __init__(self, erasure: _Optional[_Union[_event_pb2.Erasure, _Mapping]] = ..., already_erased: _Optional[bool] = ..., store_id: _Optional[str] = ..., checkpoint: _Optional[str] = ...) -> None: ...

class ExportSubjectRequest(_message.Message):
    __slots__ = ("subject", "raw", "max_versions")
    class MaxVersionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    SUBJECT_FIELD_NUMBER: _ClassVar[int]
    RAW_FIELD_NUMBER: _ClassVar[int]
    MAX_VERSIONS_FIELD_NUMBER: _ClassVar[int]
    subject: str
    raw: bool
    max_versions: _containers.ScalarMap[str, int]
    def __init__(self, subject: _Optional[str] = ..., raw: _Optional[bool] = ..., max_versions: _Optional[_Mapping[str, int]] = ...) -> None: ...

class ExportSubjectResponse(_message.Message):
    __slots__ = ("events", "streams", "erasures")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    STREAMS_FIELD_NUMBER: _ClassVar[int]
    ERASURES_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[_event_pb2.Event]
    streams: _containers.RepeatedScalarFieldContainer[str]
    erasures: _containers.RepeatedCompositeFieldContainer[_event_pb2.Erasure]
    def __init__(self, events: _Optional[_Iterable[_Union[_event_pb2.Event, _Mapping]]] = ..., streams: _Optional[_Iterable[str]] = ..., erasures: _Optional[_Iterable[_Union[_event_pb2.Erasure, _Mapping]]] = ...) -> None: ...
