"""Events with personal data, and a look into the key file."""

from harness.faults import flip_byte
from harness.store import event, query
from quipu.v1.event_pb2 import Personal

# No part of it repeats, so compression would leave it whole in a file.
EMAIL = "zq7wk2xv@j9hb4.example"
SLOT_BYTES = 256
BOX = slice(146, 218)


def mark(subject, *paths, keys=()):
    return Personal(subject=subject, paths=paths, metadata_keys=keys)


def signed_up(subject, **fields):
    return event("SignedUp", {"email": EMAIL}, personal=[mark(subject, "/email")], **fields)


def policy(type="SignedUp", subject="{/id}", paths=("/email",), **fields):
    return {"type": type, "subject": subject, "paths": list(paths), **fields}


def policies(*each):
    return {"personal": each}


def subjects(marks):
    return [each.subject for each in marks]


def every_read(store, stream, subject, **shape):
    """The stream's events by each way there is to get them. The subject has no others."""

    def of_stream(events):
        return [e for e in events if e.stream == stream]

    head = store.info().head
    events = store.read(stream, **shape)
    return [
        events,
        store.read(stream, backwards=True, **shape)[::-1],
        of_stream(store.read(**shape)),
        of_stream(store.read(query=query(category=stream.split("-")[0]), **shape)),
        of_stream(store.read(query=query(types=[e.type for e in events]), **shape)),
        store.subscribe(stream, **shape).until(head),
        of_stream(store.subscribe(**shape).until(head)),
        list(store.export_subject(subject, **shape).events),
    ]


def places_holding(server, needle):
    """Searches the server's output, and every file of its folder."""
    files = [path for path in server.data.rglob("*") if path.is_file()]
    contents = {str(path.relative_to(server.data)): path.read_bytes() for path in files}
    contents["output"] = server.output.encode()
    return [name for name, content in contents.items() if needle in content]


def slot_offset(server, subject):
    named = bytes([len(subject)]) + subject.encode() + b"\0"
    offset = (server.data / "keys").read_bytes().index(named) - 1
    assert offset % SLOT_BYTES == 0
    return offset


def wrapped_key(server, subject):
    return (server.data / "keys").read_bytes()[slot_offset(server, subject) :][BOX]


def damage_slot(server, subject):
    flip_byte(server.data / "keys", slot_offset(server, subject) + BOX.start + 30)
