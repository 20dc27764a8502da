from quipu.v1 import event_pb2 as _event_pb2
from quipu.v1 import failure_pb2 as _failure_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ApplyRequest(_message.Message):
    __slots__ = ("document", "dry_run", "replace", "accept_clear", "origin")
    DOCUMENT_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    REPLACE_FIELD_NUMBER: _ClassVar[int]
    ACCEPT_CLEAR_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    document: str
    dry_run: bool
    replace: bool
    accept_clear: bool
    origin: _event_pb2.Origin
    def __init__(self, document: _Optional[str] = ..., dry_run: _Optional[bool] = ..., replace: _Optional[bool] = ..., accept_clear: _Optional[bool] = ..., origin: _Optional[_Union[_event_pb2.Origin, _Mapping]] = ...) -> None: ...

class ApplyResponse(_message.Message):
    __slots__ = ("checked_events", "position", "head", "result")
    CHECKED_EVENTS_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    HEAD_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    checked_events: int
    position: int
    head: int
    result: ApplyResult
    def __init__(self, checked_events: _Optional[int] = ..., position: _Optional[int] = ..., head: _Optional[int] = ..., result: _Optional[_Union[ApplyResult, _Mapping]] = ...) -> None: ...

class ApplyResult(_message.Message):
    __slots__ = ("changes", "revision", "clear_events", "refusal", "failed_events", "failures", "samples")
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    CLEAR_EVENTS_FIELD_NUMBER: _ClassVar[int]
    REFUSAL_FIELD_NUMBER: _ClassVar[int]
    FAILED_EVENTS_FIELD_NUMBER: _ClassVar[int]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    SAMPLES_FIELD_NUMBER: _ClassVar[int]
    changes: str
    revision: int
    clear_events: int
    refusal: _failure_pb2.Failure
    failed_events: int
    failures: _containers.RepeatedCompositeFieldContainer[UpcastFailure]
    samples: _containers.RepeatedCompositeFieldContainer[UpcastSample]
    def __init__(self, changes: _Optional[str] = ..., revision: _Optional[int] = ..., clear_events: _Optional[int] = ..., refusal: _Optional[_Union[_failure_pb2.Failure, _Mapping]] = ..., failed_events: _Optional[int] = ..., failures: _Optional[_Iterable[_Union[UpcastFailure, _Mapping]]] = ..., samples: _Optional[_Iterable[_Union[UpcastSample, _Mapping]]] = ...) -> None: ...

class UpcastFailure(_message.Message):
    __slots__ = ("position", "stream", "version", "message")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    position: int
    stream: str
    version: int
    message: str
    def __init__(self, position: _Optional[int] = ..., stream: _Optional[str] = ..., version: _Optional[int] = ..., message: _Optional[str] = ...) -> None: ...

class UpcastSample(_message.Message):
    __slots__ = ("position", "type", "from_version", "to_version", "before", "after")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    FROM_VERSION_FIELD_NUMBER: _ClassVar[int]
    TO_VERSION_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    position: int
    type: str
    from_version: int
    to_version: int
    before: str
    after: str
    def __init__(self, position: _Optional[int] = ..., type: _Optional[str] = ..., from_version: _Optional[int] = ..., to_version: _Optional[int] = ..., before: _Optional[str] = ..., after: _Optional[str] = ...) -> None: ...

class ListRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListResponse(_message.Message):
    __slots__ = ("document", "revision")
    DOCUMENT_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    document: str
    revision: int
    def __init__(self, document: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...
