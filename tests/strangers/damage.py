"""Ways to damage a file. Each goes as deep as the format does: into archives, documents and messages."""

import gzip
import io
import json
import random
import re
import zipfile
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

WRONG = {
    bool: [None, 2],
    int: [-1, 0, 10**6, 10**18, 0.5, "1", None],
    float: [-1.0, 0.0, 1e300, -1e300, 1e-320, "1", None],
    str: ["", "?", "\0<b>{x}\n", "x" * 5_000, 1, None],
    list: [[], [[]], [-1], {}, None],
    dict: [{}, [], {"?": 1}, None],
    type(None): [-1, 7, 1e300, "?", [9, 9], {}],
}
COUNTS = [
    b"\0\0\0\0",
    b"\xff\xff\xff\xff",
    b"\xff\xff\xff\x7f",
    b"\x7f\xff\xff\xff",
    b"\0\0\0\x10",
    b"\x01\0",
]
NUMERALS = [b"", b"0", b"-1", b"999999999", b"9" * 30, b"1e999", b"nan", b"x", b"9" * 5_000]
FLOATS = [b"\xff" * 8, bytes.fromhex("9c7500883ce4377e"), bytes.fromhex("9c7500883ce437fe"), bytes(8)]
_NESTED = "[" * 20_000 + "]" * 20_000


class Damage(NamedTuple):
    # Such as "states: cut at 8". Without its digits, it names the kind of damage.
    label: str
    make: Callable[[], bytes]
    # "refused", "refused or same", or "refused or usable".
    must_be: str = "refused or usable"


def members_of(data):
    with zipfile.ZipFile(io.BytesIO(data if isinstance(data, bytes) else data.read_bytes())) as file:
        return {name: file.read(name) for name in file.namelist()}


def archive_of(members, method=zipfile.ZIP_STORED):
    """A member that is None is left out."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as file:
        for name, data in members.items():
            if data is not None:
                file.writestr(zipfile.ZipInfo(name), data, method)
    return buffer.getvalue()


def with_field(text, keys, value):
    holder = document = json.loads(text)
    for key in keys[:-1]:
        holder = holder[key]
    if value is ...:
        del holder[keys[-1]]
    else:
        holder[keys[-1]] = value
    return json.dumps(document).replace('"(nested)"', _NESTED).encode()


def _spliced(data, start, stop, new):
    return data[:start] + new + data[stop:]


def _places(data, most=150):
    """Both ends of a file, where its headers are, and some places between them."""
    ends = {*range(min(len(data), most // 3)), *range(max(len(data) - most // 3, 0), len(data))}
    return sorted(ends | set(random.Random(0).sample(range(len(data)), min(len(data), most))))


def _of_bytes(data, has_checksums):
    cut, changed = ("refused", "refused or same") if has_checksums else ["refused or usable"] * 2
    for place in _places(data):
        yield Damage(f"cut at {place}", partial(_spliced, data, place, len(data), b""), cut)
        flipped = bytes([data[place] ^ 1 << place * 5 % 8])
        yield Damage(f"a bit at {place}", partial(_spliced, data, place, place + 1, flipped), changed)
    for place in _places(data, 1_500)[:: 1 + 4 * has_checksums]:
        new = COUNTS[place * 7 // 3 % len(COUNTS)]
        yield Damage(
            f"{new.hex()} at {place}", partial(_spliced, data, place, place + len(new), new), changed
        )


def _fields(value, keys=()):
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value[:3]):
            yield (*keys, key), inner
            yield from _fields(inner, (*keys, key))


def _of_json(text):
    for keys, old in _fields(json.loads(text)):
        near = [old + 1, old - 1] if type(old) is int else [old[:-1], old * 2] if type(old) is list else []
        for value in (*WRONG[type(old)], *near, *[not old] * (type(old) is bool), ..., "(nested)"):
            yield Damage(
                f"{'.'.join(map(str, keys))} = {value!r:.20}", partial(with_field, text, keys, value)
            )


def _of_text(text):
    for found in list(re.finditer(rb"\d+", text))[:60]:
        for new in NUMERALS:
            yield Damage(
                f"{new[:10]!r} for the number at {found.start()}", partial(_spliced, text, *found.span(), new)
            )
    for found in list(re.finditer(rb"[^\n>]+[\n>]", text))[:60]:
        for times in (0, 2, 3_000):
            yield Damage(
                f"{times} times the line at {found.start()}",
                partial(_spliced, text, *found.span(), found[0] * times),
            )


def _of_array(data):
    """The length of a project's array follows from its document."""
    for label, new in {
        "cut": data[:-1],
        "shorter": data[:-8],
        "longer": data + bytes(8),
        "empty": b"",
    }.items():
        if data:
            yield Damage(label, partial(bytes, new), "refused")
    for place in _places(data[::8], 9):
        for new in FLOATS:
            new = new[: len(data) - 8 * place]
            yield Damage(
                f"{new.hex()} at {8 * place}", partial(_spliced, data, 8 * place, 8 * place + 8, new)
            )


def _of_archive(data):
    members = members_of(data)

    def replaced(name, make):
        return archive_of(members | {name: make()})

    for name, member in members.items():
        is_array = "project.json" in members and name != "project.json"
        yield Damage(f"{name}: missing", partial(replaced, name, lambda: None))
        if "theme" not in name and "docProps" not in name:
            for each in _of_array(member) if is_array else damages(member):
                yield Damage(f"{name}: {each.label}", partial(replaced, name, each.make), each.must_be)


def _parts_of(message, keys=()):
    for field, value in message.ListFields():
        is_list = hasattr(value, "append")
        yield (*keys, field.name), value
        for place, each in [((n,), each) for n, each in enumerate(value[:20])] if is_list else [((), value)]:
            if hasattr(each, "ListFields"):
                yield from _parts_of(each, (*keys, field.name, *place))
            elif is_list:
                yield (*keys, field.name, *place), each


def _model_in(data):
    import onnx  # Most tests that use this module need no model.

    return onnx.load_model_from_string(data)


def _with_part(data, keys, value):
    holder = model = _model_in(data)
    for key in keys[:-1]:
        holder = holder[key] if isinstance(key, int) else getattr(holder, key)
    last, value = keys[-1], value() if callable(value) else value
    if isinstance(last, int):
        holder[last] = value
    elif value == "twice":
        getattr(holder, last).extend(list(getattr(holder, last)))
    elif value == "shorter":
        getattr(holder, last).pop()
    elif value is ...:
        holder.ClearField(last)
    else:
        try:
            setattr(holder, last, value)
        except ValueError:  # The field's type cannot hold the value.
            holder.ClearField(last)
    return model.SerializeToString()


def _of_model(data):
    for keys, old in _parts_of(_model_in(data)):
        name = ".".join(map(str, keys))
        values = {
            int: [-1, 0, 1, 7, 30_000, 2**31 - 1, 2**62],
            float: [0.0, -1.0, 1e38, float("nan")],
            str: ["", "?", "x" * 5_000, "Loop", "ConstantOfShape", "Reshape"],
            bytes: [b"", b"\xff"],
        }.get(type(old), ["twice", "shorter"] * hasattr(old, "append"))
        if isinstance(old, bytes):
            values += [old[:-1], b"\xff" * len(old), b"\x7f" * len(old), bytes(len(old)), b"\0\x40" + old[2:]]
        for value in values + [...] * isinstance(keys[-1], str):
            yield Damage(f"{name} = {value!r:.20}", partial(_with_part, data, keys, value))
        if isinstance(old, str) and re.match(r'{"|\[', old):
            with suppress(json.JSONDecodeError):
                for each in _of_json(old):
                    yield Damage(f"{name}: {each.label}", partial(_with_part, data, keys, each.make))


def damages(data):
    """Every damaged copy that we know of. None is made before it is asked for."""
    is_archive, is_gzipped = data.startswith(b"PK"), data.startswith(b"\x1f\x8b")
    if is_archive:
        yield from _of_archive(data)
    elif is_gzipped:
        for each in damages(gzip.decompress(data)):
            yield Damage(f"inside: {each.label}", lambda each=each: gzip.compress(each.make(), mtime=0))
    elif data.startswith(b"{"):
        yield from _of_json(data)
    elif data.startswith(b"\x08"):
        yield from _of_model(data)
    elif b"\0" not in data[10:100]:
        yield from _of_text(data)
    yield from _of_bytes(data, is_archive)


def _kind(damage):
    return re.sub(r"\d+| = .*", "", damage.label)


def chosen(every, count, seed, tried):
    """That many, of the kinds that were tried least. So no part that only one sample has is missed."""
    every, turns, ranked = list(every), Counter(tried), []
    random.Random(seed).shuffle(every)
    for each in every:
        turns[kind := _kind(each)] += 1
        # One kind of changed bytes has many places, so it comes round more often than a field.
        ranked.append((turns[kind] / (1 if " = " in each.label else 2), each))
    found = [each for _, each in sorted(ranked, key=lambda pair: pair[0])[:count]]
    tried.update(map(_kind, found))
    return found
