import random
from itertools import pairwise

import pytest

from runtime.lists.chunks import chunks


@pytest.mark.parametrize(
    ("text", "size", "expected"),
    [
        ("One two three.\n\nFour. Five six.", 24, ["One two three.", "Four. Five six."]),
        ("One two three.\n\n## Four\n\nFive six.", 26, ["One two three.", "## Four\n\nFive six."]),
        ("A line that wraps. It goes\non here.", 30, ["A line that wraps.", "It goes\non here."]),
        ("Pears, e.g. ripe ones, by J. Doe sell", 30, ["Pears, e.g. ripe ones,", "by J. Doe sell"]),
        ("今日は晴れです。明日は雨でしょう。", 12, ["今日は晴れです。", "明日は雨でしょう。"]),
        ("a 12345678 b", 9, ["a", "12345678", "b"]),
        ("abcdefg", 3, ["abc", "def", "g"]),
        ("abce\u0301f", 4, ["abc", "e\u0301f"]),
        (" \n ", 5, []),
    ],
)
def test_a_text_is_cut_at_its_best_boundary(text, size, expected):
    assert list(chunks(text, size, 0)) == expected


@pytest.mark.parametrize("seed", range(30))
def test_no_word_is_lost_or_cut_and_neighbours_overlap(seed):
    chance = random.Random(seed)
    size = chance.randrange(40, 300)
    overlap = chance.choice([0, chance.randrange(12, size - 12)])
    words = [f"W{number}{chance.choice(['', '', '', '.', ','])}" for number in range(400)]
    text = "".join(word + chance.choice([" "] * 8 + ["\n", "\r\n\r\n"]) for word in words)
    found = list(chunks(text, size, overlap))
    assert all(0 < len(chunk) <= size and chunk in text for chunk in found)
    assert list(dict.fromkeys(word for chunk in found for word in chunk.split())) == words
    for before, after in pairwise(found):
        repeated = [word for word in after.split() if word in before.split()]
        assert bool(repeated) == bool(overlap) and len(" ".join(repeated)) <= overlap
        assert len(repeated) < len(after.split())
