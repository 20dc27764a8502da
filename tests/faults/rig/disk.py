"""Works out from the trace of recorder.c what a power cut may leave on a disk.

A file's contents are durable once the file is synced, and its name once its folder is. Of the rest:

- Each file keeps none of its writes, all of them, those up to some sector, or any of their sectors.
- Each folder keeps its changes up to some point. A rename is whole or not at all.
- What a failed sync should have written is lost unless it is written again, whatever later
  syncs say. Linux marks such pages as clean.
"""

import re
import shutil
import struct
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

SECTOR_BYTES = 512
HEAD = struct.Struct("=5Q")

Kind = IntEnum(
    "Kind",
    "WRITE TRUNCATE ALLOCATE CREATE MAKE_FOLDER LINK RENAME REMOVE SYNC FAILED_SYNC FAULT",
    start=0,
)


class Change(NamedTuple):
    time: int
    kind: Kind
    number: int
    path: str
    data: bytes

    @property
    def sort(self):
        """The same for like changes to like files."""
        return self.kind.name + " LARGE" * (len(self.data) > 100_000), sort_of(self.path)


def sort_of(path):
    return re.sub(r"\.[0-9a-f]{16,}$|\d+", "", path)


def read_trace(path):
    trace, changes, at = memoryview(path.read_bytes()), [], 0
    while at < len(trace):
        time, kind, number, path_size, size = HEAD.unpack_from(trace, at)
        data_at = at + HEAD.size + path_size
        name = str(trace[at + HEAD.size : data_at], "utf-8").strip("/")
        at = data_at + size
        changes.append(Change(time, Kind(kind), number, name, trace[data_at:at]))
    return changes


@dataclass
class Content:
    """`data`, and then zeroes up to `size`."""

    data: bytearray = field(default_factory=bytearray)
    size: int = 0

    def copy(self):
        return Content(self.data.copy(), self.size)

    def apply(self, change):
        if change.kind == Kind.WRITE:
            self.data += bytes(max(0, change.number - len(self.data)))
            self.data[change.number : change.number + len(change.data)] = change.data
            self.size = max(self.size, len(self.data))
        elif change.kind == Kind.TRUNCATE:
            del self.data[change.number :]
            self.size = change.number
        else:
            self.size = max(self.size, change.number)


# An image maps each path to its `Content`, or to None for a folder. A folder precedes its files.


def read_image(folder):
    def content(path):
        data = path.read_bytes()
        return Content(bytearray(data.rstrip(b"\0")), len(data))

    paths = sorted(folder.rglob("*"))
    return {str(p.relative_to(folder)): None if p.is_dir() else content(p) for p in paths}


def write_image(image, folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, content in image.items():
        if content is None:
            (folder / name).mkdir()
            continue
        (folder / name).touch(0o600)
        with (folder / name).open("wb") as file:
            file.write(content.data)
            file.truncate(content.size)


def by_sector(change):
    if change.kind != Kind.WRITE:
        return [change]
    start, end = change.number, change.number + len(change.data)
    edges = [start, *range(start - start % SECTOR_BYTES + SECTOR_BYTES, end, SECTOR_BYTES), end]
    return [
        change._replace(number=low, data=change.data[low - start : high - start])
        for low, high in pairwise(edges)
    ]


class File:
    def __init__(self, content):
        self.durable = content
        self.unsynced = []

    def sync(self, began, has_failed):
        covered = [change for change in self.unsynced if change.time < began]
        del self.unsynced[: len(covered)]
        for change in covered:
            if not (has_failed and change.kind == Kind.WRITE):
                self.durable.apply(change)

    def after_cut(self, rng):
        kept = self.unsynced
        if kept and rng:
            fate = rng.choice(["none", "all", "some first", "any"])
            if fate == "none":
                kept = []
            elif fate != "all":
                pieces = [piece for change in kept for piece in by_sector(change)]
                if fate == "any":
                    share = rng.choice([0.5, 0.95])
                    kept = [piece for piece in pieces if rng.random() < share]
                else:
                    kept = pieces[: rng.randrange(len(pieces))]
        content = self.durable.copy()
        for change in kept:
            content.apply(change)
        return content


class Folder:
    def __init__(self):
        self.entries = {}  # as the running system sees them
        self.synced_until = 0


class Disk:
    def __init__(self, image):
        self._root = Folder()
        self._namings = []  # (time, [(folder, name, the file or folder, or None)]), each atomic
        for path, content in image.items():
            self._name(-1, (path, Folder() if content is None else File(content.copy())))

    def _find(self, path):
        node = self._root
        for name in PurePosixPath(path).parts:
            node = node and node.entries.get(name)
        return node

    def _name(self, time, *namings):
        places = [(PurePosixPath(path), node) for path, node in namings]
        steps = [(self._find(path.parent), path.name, node) for path, node in places]
        for folder, name, node in steps:
            folder.entries[name] = node
        self._namings.append((time, steps))

    def apply(self, change):
        node = self._find(change.path)
        match change.kind:
            case Kind.CREATE:
                self._name(change.time, (change.path, File(Content())))
            case Kind.MAKE_FOLDER:
                self._name(change.time, (change.path, Folder()))
            case Kind.REMOVE:
                self._name(change.time, (change.path, None))
            case Kind.LINK | Kind.RENAME:
                old = [(change.path, None)] if change.kind == Kind.RENAME else []
                self._name(change.time, *old, (str(change.data, "utf-8").strip("/"), node))
            case Kind.SYNC if isinstance(node, Folder):
                node.synced_until = max(node.synced_until, change.number)
            case Kind.SYNC | Kind.FAILED_SYNC if isinstance(node, File):
                node.sync(change.number, has_failed=change.kind == Kind.FAILED_SYNC)
            case Kind.WRITE | Kind.TRUNCATE | Kind.ALLOCATE if node:
                node.unsynced.append(change)

    def image(self, rng=None):
        """After a power cut whose luck comes from `rng`, or without one, with nothing lost."""
        unsynced = {}
        for time, steps in self._namings:
            for folder, _, _ in steps:
                if time >= folder.synced_until:
                    unsynced.setdefault(folder, []).append(time)
        lost_from = {
            folder: rng.choice([times[0], rng.choice(times), times[-1] + 1])
            for folder, times in unsynced.items()
            if rng
        }
        entries = {}
        for time, steps in self._namings:
            if any(time < lost_from.get(folder, time + 1) for folder, _, _ in steps):
                for folder, name, node in steps:
                    entries.setdefault(folder, {})[name] = node

        def walk(folder, prefix):
            for name, node in sorted(entries.get(folder, {}).items()):
                if isinstance(node, Folder):
                    yield prefix + name, None
                    yield from walk(node, f"{prefix}{name}/")
                elif node:
                    yield prefix + name, node.after_cut(rng)

        return dict(walk(self._root, ""))


def choose_cuts(changes, count, rng):
    """Indexes into `changes`. Half are chosen by sort, so that rare changes get their share."""
    sorts = {}
    for index, change in enumerate(changes):
        sorts.setdefault(change.sort, []).append(index)
    groups = list(sorts.values())
    near_rare = (
        rng.choice(rng.choice(groups)) + rng.choice([0, 1, 1, 2]) for _ in range(count // 2)
    )
    anywhere = (rng.randrange(len(changes)) for _ in range(count - count // 2))
    return sorted(min(index, len(changes) - 1) for index in (*near_rare, *anywhere))
