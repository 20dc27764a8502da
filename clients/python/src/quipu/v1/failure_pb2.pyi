from quipu.v1 import append_pb2 as _append_pb2
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Reason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    REASON_UNSPECIFIED: _ClassVar[Reason]
    REASON_INVALID: _ClassVar[Reason]
    REASON_VERSION_CONFLICT: _ClassVar[Reason]
    REASON_CONDITION_FAILED: _ClassVar[Reason]
    REASON_KEY_REUSED: _ClassVar[Reason]
    REASON_SKIPPED: _ClassVar[Reason]
    REASON_HISTORY_CHANGED: _ClassVar[Reason]
    REASON_BEYOND_HEAD: _ClassVar[Reason]
    REASON_OVERLOADED: _ClassVar[Reason]
    REASON_UNAVAILABLE: _ClassVar[Reason]
    REASON_OUTCOME_UNKNOWN: _ClassVar[Reason]
    REASON_DAMAGED: _ClassVar[Reason]
    REASON_SYSTEM: _ClassVar[Reason]
    REASON_NOT_FOUND: _ClassVar[Reason]
    REASON_UNKNOWN_METHOD: _ClassVar[Reason]
    REASON_SUBJECT_ERASED: _ClassVar[Reason]
    REASON_POLICY_UNMET: _ClassVar[Reason]
    REASON_REPLACE_NEEDED: _ClassVar[Reason]
    REASON_STORED_IN_CLEAR: _ClassVar[Reason]
    REASON_UPCAST_FAILED: _ClassVar[Reason]
    REASON_GROUP_DIFFERS: _ClassVar[Reason]
    REASON_GROUP_RESET: _ClassVar[Reason]
    REASON_SNAPSHOT_STALE: _ClassVar[Reason]
    REASON_UNAUTHENTICATED: _ClassVar[Reason]
    REASON_FORBIDDEN: _ClassVar[Reason]
    REASON_DISK_FULL: _ClassVar[Reason]
REASON_UNSPECIFIED: Reason
REASON_INVALID: Reason
REASON_VERSION_CONFLICT: Reason
REASON_CONDITION_FAILED: Reason
REASON_KEY_REUSED: Reason
REASON_SKIPPED: Reason
REASON_HISTORY_CHANGED: Reason
REASON_BEYOND_HEAD: Reason
REASON_OVERLOADED: Reason
REASON_UNAVAILABLE: Reason
REASON_OUTCOME_UNKNOWN: Reason
REASON_DAMAGED: Reason
REASON_SYSTEM: Reason
REASON_NOT_FOUND: Reason
REASON_UNKNOWN_METHOD: Reason
REASON_SUBJECT_ERASED: Reason
REASON_POLICY_UNMET: Reason
REASON_REPLACE_NEEDED: Reason
REASON_STORED_IN_CLEAR: Reason
REASON_UPCAST_FAILED: Reason
REASON_GROUP_DIFFERS: Reason
REASON_GROUP_RESET: Reason
REASON_SNAPSHOT_STALE: Reason
REASON_UNAUTHENTICATED: Reason
REASON_FORBIDDEN: Reason
REASON_DISK_FULL: Reason

class Failure(_message.Message):
    __slots__ = ("reason", "code", "message", "field", "stream", "expected_version", "actual_version", "position", "first_answer", "count")
    REASON_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    FIELD_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_VERSION_FIELD_NUMBER: _ClassVar[int]
    ACTUAL_VERSION_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    FIRST_ANSWER_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    reason: Reason
    code: int
    message: str
    field: str
    stream: str
    expected_version: int
    actual_version: int
    position: int
    first_answer: _append_pb2.AppendResponse
    count: int
    def __init__(self, reason: _Optional[_Union[Reason, str]] = ..., code: _Optional[int] = ..., message: _Optional[str] = ..., field: _Optional[str] = ..., stream: _Optional[str] = ..., expected_version: _Optional[int] = ..., actual_version: _Optional[int] = ..., position: _Optional[int] = ..., first_answer: _Optional[_Union[_append_pb2.AppendResponse, _Mapping]] = ..., count: _Optional[int] = ...) -> None: ...
