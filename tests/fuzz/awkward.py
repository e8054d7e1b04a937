"""Values that programs trip over, and sound things with a few of those put in."""

import copy
from functools import reduce

from hypothesis import strategies as st

from graph.values import check_json

TEXTS = [
    *(
        "",
        " ",
        "\0",
        "a\0b",
        "\ud800",
        "\udc80x",
        "é",
        "İ",
        "²",
        "٣",
        "😀",
        "\u2028",
        "a\nb",
        "\r",
        "\ufeff",
        "x" * 300,
    ),
    *("0", "-1", "1e999", "NaN", "null", "true", "[]", "{}", '"', "'", "\\", "%", "%s", "{0}", "..", "a/b", "=1+1"),
    *("{{", "}}", "{{ }}", "9" * 20, "9" * 5000, "__class__"),
]
NUMBERS = [0, 1, -1, 2, 2**31 - 1, 2**31, 2**63, -(2**63) - 1, 10**30, 10**400, 0.5, -0.0, 1.0, 5e-324, 1e308, -1e308]
NESTED = [reduce(lambda inner, _: [inner], range(depth), []) for depth in (60, 94, 99)]

texts = st.sampled_from(TEXTS) | st.text(max_size=6)
scalars = st.none() | st.booleans() | st.sampled_from(NUMBERS) | texts
values = st.recursive(
    scalars | st.sampled_from([None, [], {}, *NESTED]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abk") | texts, inner, max_size=3),
    max_leaves=4,
)


@st.composite
def changed(draw, sound, replacements=values):
    """A JSON value with up to three of its parts replaced, removed, renamed or copied from elsewhere in it."""
    root = [copy.deepcopy(draw(sound))]
    for _ in range(draw(st.integers(0, 3))):
        places = list(_places(root))
        holder, key = places[draw(st.integers(0, len(places) - 1))]
        match draw(st.sampled_from(["replace", "replace", "copy", "remove", "rename"])):
            case "remove" if holder is not root:
                del holder[key]
            case "rename" if isinstance(holder, dict):
                holder[draw(texts)] = holder.pop(key)
            case "copy":
                other, at = places[draw(st.integers(0, len(places) - 1))]
                holder[key] = copy.deepcopy(other[at])
            case _:
                holder[key] = copy.deepcopy(draw(replacements))
    return root[0]


def _places(holder, depth=8):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        if depth and isinstance(holder[key], dict | list):
            yield from _places(holder[key], depth - 1)
        yield holder, key


@st.composite
def damaged(draw, sound, insertions):
    """Bytes with up to three stretches replaced."""
    data = draw(sound)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        data = data[:start] + draw(insertions) + data[start + draw(st.sampled_from([0, 1, 1, 4, 40, len(data)])) :]
    return data


def _can_be_stored(value):
    try:
        check_json(value)
    except ValueError:
        return False
    return True


stored = values.filter(_can_be_stored)
