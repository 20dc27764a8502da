"""What clients asked and were told, with the times, on the clock that recorder.c uses too."""

import time
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from math import inf

import grpc

from harness.store import Refused


@dataclass(kw_only=True)
class Call:
    """`ended` is infinite unless the client was told the outcome."""

    began: int = field(default_factory=time.monotonic_ns)
    ended: float = inf
    refusal: Refused | None = None

    @property
    def succeeded(self):
        return self.ended < inf and not self.refusal

    def was_refused(self, reason):
        return self.ended < inf and self.refusal and self.refusal.reason == reason


@dataclass
class Append(Call):
    request: object
    answer: object = None


@dataclass
class Look(Call):
    """A read, or one response of a subscription. It covers the positions in (after, until]."""

    item: dict  # the one item of its query
    after: int = 0
    until: int = 0
    head: int = 0
    events: list = field(default_factory=list, repr=False)
    raw: bool = False
    is_read: bool = True
    ends_append: bool = True
    resumes: "Bookmark | None" = None
    checkpoint: str = ""
    erasures: list = field(default_factory=list)
    snapshot: object = None

    @property
    def bookmark(self):
        return Bookmark(self.checkpoint, self.until, self.events[-1] if self.events else None)


@dataclass
class Bookmark:
    checkpoint: str
    position: int
    witness: object = field(repr=False)  # an event of the history that it stands for


@dataclass
class Delivery(Call):
    """One response to a group's member. It began when the member joined."""

    events: list = field(default_factory=list, repr=False)
    redeliveries: set = field(default_factory=set)
    is_drained: bool = False


@dataclass
class Ack(Call):
    positions: list


@dataclass
class Erase(Call):
    subject: str
    position: int = 0


@dataclass
class Apply(Call):
    version: int  # what the upcaster leads to


@dataclass
class Backup(Call):
    head: int = 0


@dataclass
class Search(Call):
    """Of the disk, for subjects' keys."""

    subjects: set


class History:
    def __init__(self, calls=()):
        self.calls = list(calls)

    def all(self, kind):
        return [call for call in self.calls if isinstance(call, kind)]

    def done(self, kind):
        return [call for call in self.all(kind) if call.succeeded]

    def add(self, call):
        """One that has just ended well."""
        call.ended = time.monotonic_ns()
        self.calls.append(call)

    @contextmanager
    def record(self, call):
        """Swallows the call's failure."""
        self.calls.append(call)
        try:
            yield call
        except Refused as refusal:
            call.refusal = refusal.with_traceback(None)
            if refusal.reason == "OUTCOME_UNKNOWN":
                return
        except grpc.RpcError as error:
            assert error.code() != grpc.StatusCode.DEADLINE_EXCEEDED, f"no answer to {call}"
            return
        call.ended = time.monotonic_ns()

    def until(self, moment):
        """As it would be had the power failed then."""
        return History(
            call if call.ended < moment else replace(call, ended=inf, refusal=None)
            for call in self.calls
            if call.began < moment
        )
