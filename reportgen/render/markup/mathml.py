"""Reading LaTeX into MathML, and writing MathML as HTML or as plain text."""

import html
import re
import unicodedata
from collections.abc import Callable
from itertools import count
from xml.etree.ElementTree import Element

from markupsafe import Markup, escape

from reportgen.render.french import NARROW, NO_BREAK
from reportgen.render.mistakes import Mistake

VALUE_START, VALUE_END = "\ufdd2", "\ufdd3"  # noncharacters, round a template's value, which is text and not LaTeX
VALUE = re.compile(f"{VALUE_START}(.*?){VALUE_END}", re.DOTALL)
ESCAPED = {sign: f"\\{sign}" for sign in "{}$_&#%"} | {"\\": r"{\backslash}", "^": r"{\wedge}", "~": r"{\sim}"}
FIRST_PLACEHOLDER = 0xF0000  # private characters, which LaTeX takes for letters

# What templates/fonts/STIXTwoMath-Subset.ttf holds.
ITALIC_LETTERS = [*range(0x1D434, 0x1D455), *range(0x1D456, 0x1D468), *range(0x1D6FC, 0x1D71C), 0x210E]
RELATIONS, OPERATIONS = "=≠<>≤≥≈∼≃≡∝∈∉⊂→←↦⇒⇔∣", "+−±×*·⋅∪∩∖"
THIN, THICK = "\u2009", "\u2005"  # spaces
NOT_A_SIGN = "??"  # stands for an element that is no operator, and is found in no string of signs
SYMBOLS = "àâçéèêëîïôùûü’ΓΔΘΛΞΠΣΦΨΩ∞∇‖′…⋯ℕℝ" + NO_BREAK + NARROW + THIN + THICK
IN_FONT = frozenset([*map(chr, [*range(0x20, 0x7F), *ITALIC_LETTERS]), *RELATIONS, *OPERATIONS, *SYMBOLS])

ITALICS = {chr(int(unicodedata.decomposition(chr(code)).split()[1], 16)): chr(code) for code in ITALIC_LETTERS}
SCRIPTS = {"msub": Markup("{}<sub>{}</sub>"), "msup": Markup("{}<sup>{}</sup>")}
NOTATIONS = {"msub": "{}_{}", "msup": "{}^{}", "msubsup": "{}_{}^{}", "munderover": "{}_{}^{}", "mfrac": "{}/{}"}
ACCENTS = {"^": "\u0302", "~": "\u0303", "¯": "\u0304", "―": "\u0304", "˙": "\u0307", "→": "\u20d7"}


def adapt_to_french(latex: str) -> str:
    """Adapt LaTeX to French numbers: a decimal comma takes no space after it, and % starts no comment."""
    if tag := re.search(r"\\tag(\*?) *\{([^{}]*)\}", latex):  # The converter cannot number a formula.
        latex = latex.replace(tag[0], " ") + rf"\qquad \text{{{tag[2] if tag[1] else f'({tag[2]})'}}}"
    latex = re.sub(r"(?<=\d),(?=\d)", "{,}", latex.replace(NARROW, r"\,"))
    return " ".join(re.sub(r"(?<!\\)%", r"\\%", latex).split())


def standalone_latex(latex: str) -> str:
    """Give LaTeX that another program, such as MathJax, can read: each marked value becomes \\text{…}."""

    def as_text(value: re.Match[str]) -> str:
        # Inside \text, each program escapes these signs in its own way. Outside it, all agree.
        parts = filter(None, re.split(r"([\\{}$_&#%^~])", value[1]))
        return "{" + "".join(ESCAPED.get(part, rf"\text{{{part}}}") for part in parts) + "}"

    return adapt_to_french(VALUE.sub(as_text, latex))


def convert(latex: str) -> Element:
    """Return the MathML that latex2mathml makes of a formula, with its character references decoded."""
    from latex2mathml.converter import convert_to_element

    root = convert_to_element(latex.replace(r"\mathrm{", r"\mathrm {"))  # else a lone letter stays in italics
    for element in root.iter():
        element.text = element.text and html.unescape(element.text)
    return root


def parse_latex(latex: str, to_mathml: Callable[[str], Element] = convert) -> Element:
    """Read a formula into MathML, and refuse the mistakes that the converter would let through.

    Each marked value is read as one private character, which is then replaced by the value's text.
    """
    values = dict(enumerate(VALUE.findall(latex), FIRST_PLACEHOLDER))
    placeholders = map(chr, count(FIRST_PLACEHOLDER))
    source = adapt_to_french(VALUE.sub(lambda _: next(placeholders), latex))
    invalid = Mistake(latex, f"invalid LaTeX, such as an unclosed brace: {standalone_latex(latex)}")
    unescaped = re.sub(r"\\.", "", source)
    if unescaped.count("{") != unescaped.count("}"):
        raise invalid
    try:
        root = to_mathml(source)
    except Exception as error:  # the converter's errors are of many kinds, and often have no message
        raise invalid from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        if element.tag in NOTATIONS and len(element) != NOTATIONS[element.tag].count("{}"):
            raise invalid
        if unknown := re.search(r"\\[A-Za-z]+", element.text or ""):  # it would be drawn as plain letters
            raise Mistake(unknown[0], f"unknown LaTeX macro {unknown[0]}")
        if element.text and element.text != (filled := element.text.translate(values)):
            element.tag, element.text = "mtext", filled
    return root


def as_html(element: Element) -> Markup | None:
    """Write a formula as HTML text. Return None if it has a fraction or the like, or a sign that the font lacks."""
    if element.get("mathvariant", "normal") != "normal" or element.get("minsize"):
        return None
    if element.tag == "mspace":
        return Markup(THIN if element.get("width") == "0.167em" else THICK)
    if element.tag in ("mi", "mn", "mo", "mtext"):
        text = element.text or ""
        if element.tag == "mi" and not element.get("mathvariant"):
            text = ITALICS.get(text, text)
        return escape(text) if IN_FONT.issuperset(text) else None
    parts = [part for part in map(as_html, element) if part is not None]
    if len(parts) < len(element):
        return None
    if element.tag in SCRIPTS:
        base, script = parts
        if not script.strip("′"):  # the font raises a prime by itself
            return base + script
        return SCRIPTS[element.tag].format(base, script.replace(THICK, ""))
    if element.tag not in ("math", "mrow"):
        return None
    return Markup().join(map(Markup, add_operator_spaces(element, parts)))


def add_operator_spaces(row: Element, parts: list[Markup] | list[str]) -> list[str]:
    """Return the `parts` of a MathML row, with TeX's spaces round its operators.

    A minus that opens the row, or follows another operator, belongs to its number and takes no space.
    """
    signs = [each.text if each.tag in ("mo", "mi") and each.text else NOT_A_SIGN for each in row]
    spaced_parts = []
    for before, sign, after, part in zip(["(", *signs], signs, [*signs[1:], ")"], parts, strict=False):
        is_operation = sign in OPERATIONS and before not in RELATIONS + OPERATIONS + "([{,;"
        is_function = sign.isalpha() and len(sign) > 1
        if is_operation or (sign in RELATIONS and len(signs) > 1):
            part = THICK + part + THICK
        elif (is_function or sign in ",;") and after not in "()":
            part += THIN
        spaced_parts.append(part)
    return spaced_parts


def spell_out(latex: str) -> str:
    """Write a formula as one types it on a line: v^T x, or (a + b)/2."""
    return as_plain_text(parse_latex(latex))


def as_plain_text(element: Element) -> str:
    parts = [as_plain_text(child) for child in element]
    if element.tag in NOTATIONS:
        return NOTATIONS[element.tag].format(*map(bracket_if_compound, parts))
    if element.tag == "msqrt":
        return "√" + bracket_if_compound("".join(parts))
    if element.tag == "mover":
        return parts[0] + ACCENTS.get(parts[1], parts[1])
    if element.tag == "mspace":
        return " "
    if not parts:
        return element.text or ""
    ended = [part + " " if child.tag in NOTATIONS else part for child, part in zip(element, parts, strict=True)]
    return re.sub(r" (?=[)\],])", "", " ".join("".join(add_operator_spaces(element, ended)).split()))


def bracket_if_compound(text: str) -> str:
    return f"({text})" if any(sign in text for sign in " /") else text
