"""A plain reference for the steps of an upcaster, on Python's values, and random cases for it."""

import json
import re
from copy import deepcopy
from decimal import Decimal
from itertools import chain

from harness.upcasters import step


class Fails(Exception):
    pass


class Absent(Fails):
    pass


def need(condition, otherwise=Fails):
    if not condition:
        raise otherwise


def parse(text):
    return json.loads(text, parse_int=Decimal, parse_float=Decimal)


def same(left, right):
    """Unlike ==, it tells true from 1."""
    if type(left) is not type(right):
        return False
    if isinstance(left, dict):
        return left.keys() == right.keys() and all(same(left[key], right[key]) for key in left)
    if isinstance(left, list):
        return len(left) == len(right) and all(map(same, left, right))
    return left == right


def tokens(pointer):
    """They lead from a holder that has the payload under the key ""."""
    return [token.replace("~1", "/").replace("~0", "~") for token in pointer.split("/")]


def locate(holder, path, may_be_new=False):
    container = get(holder, path[:-1])
    if isinstance(container, dict):
        need(may_be_new or path[-1] in container, Absent)
        return container, path[-1]
    need(isinstance(container, list) and re.fullmatch(r"-|\d+", path[-1]), Absent)
    index = len(container) if path[-1] == "-" else int(path[-1])
    need(index < len(container) + may_be_new, Absent)
    return container, index


def get(holder, path):
    if not path:
        return holder
    container, key = locate(holder, path)
    return container[key]


def add(holder, path, value):
    container, key = locate(holder, path, may_be_new=True)
    if isinstance(container, list):
        container.insert(key, deepcopy(value))
    else:
        container[key] = deepcopy(value)


def put(holder, path, value):
    """A missing target is a failure even for an optional step."""
    try:
        add(holder, path, value)
    except Absent:
        raise Fails from None


def remove(holder, path):
    container, key = locate(holder, path)
    need(container is not holder)
    del container[key]


def number(value):
    is_numeral = isinstance(value, str) and re.fullmatch(r"[-+]?\d+(\.\d+)?", value)
    need(is_numeral or isinstance(value, Decimal))
    return Decimal(value)


def scale(value, digits):
    sign, figures, exponent = number(value).as_tuple()
    result = Decimal((sign, figures, exponent + digits))
    need(digits < 0 or result == int(result))
    result = Decimal(int(result)) if digits >= 0 else result
    return Decimal(f"{result if result else abs(result):f}")


def convert(value, to):
    need(not isinstance(value, dict | list))
    text = json.dumps(value) if isinstance(value, bool) else value
    text = f"{text:f}" if isinstance(text, Decimal) else text
    if to == "number":
        return Decimal(value) if isinstance(value, bool) else number(value)
    need(to == "string" or text in ("true", "false", "1", "0"))
    return text if to == "string" else text in ("true", "1")


def changed(value, step):
    if step["op"] == "replace":
        return deepcopy(step["value"])
    if step["op"] == "map":
        table = step["values"]
        pairs = table.items() if isinstance(table, dict) else table
        return next((deepcopy(new) for old, new in pairs if same(old, value)), value)
    if value is None:
        return None
    return scale(value, int(step["digits"])) if "digits" in step else convert(value, step["to"])


def string_at(holder, path):
    value = get(holder, path)
    need(value is None or isinstance(value, str))
    return value


def run_once(holder, step, sources, targets):
    path = targets[0]
    match step["op"]:
        case "add":
            add(holder, path, step["value"])
        case "remove":
            remove(holder, path)
        case "copy":
            put(holder, path, get(holder, sources[0]))
        case "move":
            value = get(holder, sources[0])
            if sources[0] != path:
                need(path[: len(sources[0])] != sources[0])
                remove(holder, sources[0])
                put(holder, path, value)
        case "test":
            need(same(get(holder, path), step["value"]))
        case "default":
            try:
                get(holder, path)
            except Absent:
                add(holder, path, step["value"])
        case "join":
            pieces = [get(holder, source) for source in sources]
            need(all(isinstance(piece, str | None) for piece in pieces))
            put(holder, path, None if None in pieces else step["separator"].join(pieces))
        case "split" if "paths" in step:
            text = string_at(holder, sources[0])
            pieces = (text or "").split(step["separator"], len(targets) - 1) + [""] * len(targets)
            for target, piece in zip(targets, pieces, strict=False):
                put(holder, target, None if text is None else piece)
        case "split":
            text = string_at(holder, sources[0])
            put(
                holder,
                path,
                text.split(step["separator"]) if text else None if text is None else [],
            )
        case _:
            container, key = locate(holder, path)
            container[key] = changed(container[key], step)


def run_step(holder, step, sources, targets):
    try:
        if "*" not in targets[0]:
            return run_once(holder, step, sources, targets)
        at = targets[0].index("*")
        array = get(holder, targets[0][:at])
        need(array is None or isinstance(array, list))
        for index in reversed(range(len(array or []))):
            bound = [
                [[*p[:at], str(index), *p[at + 1 :]] if "*" in p else p for p in paths]
                for paths in (sources, targets)
            ]
            run_step(holder, step, *bound)
    except Absent:
        need(step.get("optional"))


def run(text, steps):
    """What the steps make of a payload, as `parse` would give it. Raises `Fails`."""
    holder = {"": parse(text)}
    for each in parse(json.dumps(steps)):
        sources = each.get("from", [])
        sources = [sources] if isinstance(sources, str) else sources
        targets = each.get("paths") or [each["path"]]
        run_step(holder, each, list(map(tokens, sources)), list(map(tokens, targets)))
    return holder[""]


KEYS = ["a", "b", "é", "x/~", ""]
SCALARS = [
    None,
    True,
    False,
    0,
    1,
    -7,
    2.5,
    10**23,
    "",
    "1",
    "true",
    "-012.50",
    "a b  c",
    'q"\\\n😀',
]


def random_value(random, depth, scalars=SCALARS):
    kind = random.random() * depth
    if kind < 0.6:
        return random.choice(scalars)
    keys = random.sample(KEYS, random.randint(0, 4))
    if random.random() < 0.6:
        return {key: random_value(random, depth - 1, scalars) for key in keys}
    alike = random_value(random, depth - 1, scalars)
    return [random.choice([alike, alike, random_value(random, 1, scalars)]) for _ in keys]


def places(value, pointer=""):
    """Every pointer into `value`, with what it finds."""
    is_list = isinstance(value, list)
    members = enumerate(value) if is_list else value.items() if isinstance(value, dict) else ()
    within = (places(v, f"{pointer}/{escaped(key)}") for key, v in members)
    return [(pointer, value), *chain.from_iterable(within)]


def escaped(key):
    return str(key).replace("~", "~0").replace("/", "~1")


def random_step(random, payload):
    """Mostly one that fits the payload. Its paths share their wildcards."""
    pointers = [pointer for pointer, _ in places(payload)]
    elements = [pointer for pointer in pointers if pointer.endswith("/0")]
    base = random.choice(elements) if elements and random.random() < 0.5 else ""
    wild = re.sub(r"/\d+", "/*", base)

    def old(miss=0.1):
        found = wild + random.choice([p for p in pointers if p.startswith(base)])[len(base) :]
        return (
            found + "/" + escaped(random.choice([*KEYS, "-", 0]))
            if random.random() < miss
            else found
        )

    def new():
        found = old(miss=0.8)
        return found + "/new" if found.endswith("*") else found

    table = [[value, random_value(random, 1)] for value in random.sample(SCALARS, 6)]
    separator = random.choice([" ", '"é', "\\\n"])
    choices = [
        step("add", new(), value=random_value(random, 2)),
        step("remove", old()),
        step("replace", old(), value=random_value(random, 2)),
        step("move", new(), old()),
        step("copy", new(), random.choice([old(), random.choice(pointers)])),
        step("test", old(), value=random_value(random, 1)),
        step("default", new(), value=random_value(random, 1)),
        step("scale", old(), digits=random.randint(-3, 3)),
        step("convert", old(), to=random.choice(["string", "number", "boolean"])),
        step("map", old(), values=random.choice([table, {"1": "one", "": [1]}])),
        step("join", new(), [old(), old()], separator=random.choice(["", separator])),
        step("split", new(), old(), separator=separator),
        step("split", None, old(), separator=separator, paths=[new(), new()]),
    ]
    return random.choice(choices) | {"optional": random.random() < 0.3}


def random_steps(random, text, count):
    """Steps that the payload can take, and others that would fail after them."""
    steps, failing = [], []
    payload = parse(text)
    while len(steps) < count:
        longer = [*steps, random_step(random, payload)]
        try:
            payload, steps = run(text, longer), longer
        except Fails:
            failing.append(longer)
    return steps, failing
