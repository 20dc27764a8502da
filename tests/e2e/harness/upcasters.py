"""Upcasters and their steps with less to type."""

from harness.store import Refused, event


def step(op, path=None, source=None, **fields):
    """`source` is the field "from"."""
    paths = {"from": source, "path": path}
    return {"op": op, **{name: each for name, each in paths.items() if each is not None}, **fields}


def move(source, path, **fields):
    return step("move", path, source, **fields)


def copy(source, path, **fields):
    return step("copy", path, source, **fields)


def upcaster(*steps, type="Happened", version=1):
    return {"type": type, "from": version, "steps": steps}


def upcasters(*each):
    return {"upcasters": each}


def chain(*steps, **fields):
    """A document with one upcaster."""
    return upcasters(upcaster(*steps, **fields))


def upcast(store, data, steps, **fields):
    """Stores `data` under a new type, applies the steps to it, and gives the event as read."""
    type = f"Type{store.info().head}"
    store.append(type, [event(type, data, **fields)])
    store.apply(chain(*steps, type=type))
    (read,) = store.read(type)
    assert (read.schema_version, read.stored_schema_version, read.upcast_error) == (2, 1, "")
    return read


def refusal(store, data, steps):
    """The same where the steps must not be taken. Gives the message."""
    try:
        read = upcast(store, data, steps)
    except Refused as error:
        assert error.reason in ("INVALID", "UPCAST_FAILED")
        return error.failure.message
    raise AssertionError(f"{steps} gave {read.data[:200]}")
