"""Shortening long names so that they can still be told apart."""

import re
from collections import Counter
from collections.abc import Sequence

from reportgen.render.french import Typed

WORD = re.compile(r"[^\W_]+[\W_]*|[\W_]+")  # with the spaces or signs that follow it


def shorten_apart(names: Sequence[str], most: int) -> list[str]:
    """Put each name on one line of at most `most` characters. Names that differ still do afterwards.

    A name first loses the words that other names have too, then its middle. Any that are still alike get numbers.
    """
    whole = {name: Typed(name).replace("\n", " ") for name in names}
    uses = Counter(word for text in whole.values() for word in set(WORD.findall(text)))
    short = {name: cut_middle(drop_shared_words(text, uses, most), most) for name, text in whole.items()}
    clashes = Counter(short.values())
    for number, (name, text) in enumerate(short.items(), 1):
        if clashes[text] > 1 and text != name:
            short[name] = f"{number}. {cut_middle(text, max(most - len(str(number)) - 2, 1))}"
    return [short[name] for name in names]


def drop_shared_words(name: str, uses: Counter[str], most: int) -> str:
    """Replace words with an ellipsis until the name fits, starting with those that the most names use.

    The first word goes last, since it usually says what the name is about.
    """
    words = WORD.findall(name)
    shared = [index for index, word in enumerate(words) if uses[word] > 1]
    shared.sort(key=lambda index: (index == 0, -uses[words[index]]))
    for index in shared[: len(words) - 1]:
        if len(name) <= most:
            break
        words[index] = "…"
        name = re.sub("…+", "…", "".join(words))
    return name


def cut_middle(text: str, most: int) -> str:
    """Keep both ends, since names often differ by their last characters."""
    if len(text) <= most:
        return text
    return text[: most // 2] + "…" + text[len(text) - (most - 1) // 2 :]
