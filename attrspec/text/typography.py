"""Turns formatted text into plain text with the same meaning: superscripts, fractions and symbol fonts.

What a superscript means depends on the text before it: `10²` is a power, but `$40²` is a price with a footnote. So a
reader only marks such text, with control characters that no document displays, and `resolve_marks` then decides with
the whole paragraph in view.
"""

import re

from attrspec.text.citation_markers import SUPERSCRIPTS

RAISED, LOWERED, END = "\x02", "\x03", "\x04"
"""A superscript is `RAISED + text + END`, and a subscript is `LOWERED + text + END`."""
GAP = "\x05"
"""The edge of a box in a line, or the place of a removed mark. It becomes a space where two values would fuse."""

_TO_SUPERSCRIPT = str.maketrans("0123456789+-−–", f"{SUPERSCRIPTS}⁺⁻⁻⁻")
_FROM_SUPERSCRIPT = str.maketrans(SUPERSCRIPTS, "0123456789")
_TO_SUBSCRIPT = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_UNMARKED = f"[^{RAISED}{LOWERED}{END}]*+"
_SCRIPT = re.compile(f"([{RAISED}{LOWERED}])({_UNMARKED}){END}")
_RUNS = re.compile(rf"([{RAISED}{LOWERED}]){_UNMARKED}(?:{END}\1{_UNMARKED})+")
_MAX_NESTING = 3
_FRACTION = re.compile(f"{RAISED}([0-9]+){END}{GAP}*[/⁄]{GAP}*{LOWERED}([0-9]+){END}")
_GAPS = re.compile(f"{GAP}+")
_GAP_BEFORE_PUNCTUATION = re.compile(rf" {GAP}+(?=[,.;:](?:\s|$))")
_SIGNED_INTEGER = re.compile(r"[-−–+]?[0-9]*[-−+]?")
_OPERAND = re.compile(r"[^\W\d_]+|[0-9]+(?:\.[0-9]+)?|\([^()]*\)|.")

_LABEL = r"(?:[0-9]{1,3}|[a-d]|[*†‡§¶]{1,3})"
_LABELS = re.compile(rf"{_LABEL}(?: ?[-–,] ?{_LABEL})*\)?")
_ALWAYS_A_REFERENCE = re.compile(rf"(?:\[[^\[\]]{{1,30}}\][-–, ]*)+|(?:\({_LABEL}\)[, ]*)+|[†‡§¶]+")
_CURRENCY = "[$€£¥₹₩₽]"
# What cannot be raised to a power: punctuation, an amount of money, a percentage, a year, a formatted number or a word.
_TAKES_NO_EXPONENT = re.compile(
    rf"(?:[.,;:!?”’\"。，]|(?:%|{_CURRENCY} ?\(?(?:[0-9][0-9.,]*(?:[kKmMB]|bn)?)?"
    r"|(?<![0-9.])(?:19|20)[0-9]{2}|[0-9],[0-9]{3})\)?"
    r"|(?<![^\W\d_])(?!(?i:[a-z]*met(?:er|re)s?|inch(?:es)?|f(?:ee|oo)t|(?:mile|yard|second)s?|(?:sin|cos|tan)h)$)"
    r"[^\W\d_][a-zß-ÿа-я]{3,})$"
)
_WHOLE_PRICE = re.compile(rf"{_CURRENCY} ?[0-9,]+$")
# Two characters before a gap and one after it.
_WOULD_FUSE = re.compile(rf".\d(?:[^\W_]|{_CURRENCY})|(?:.[^\W_]|.%|\D[.,])\d|.[a-z][A-Z]", re.DOTALL)
_CONTEXT = 40

# The Adobe Symbol encoding. The pieces of tall brackets, from 0xE6 on, are left out.
_SYMBOL = dict(
    enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼", 0x20)
) | dict(enumerate("ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑", 0xA1))
_WINGDINGS = dict(zip(b"JLlno\xa7\xa8\xdf\xe0\xe7\xe8\xfb\xfc\xfd\xfe", "☺☹●■☐▪☐←→←→✗✓☒☑", strict=True))
# Office stores a symbol either under its code in the font, or under that code plus 0xF000.
SYMBOL_FONTS = {
    font: characters | {0xF000 + code: character for code, character in characters.items()}
    for font, characters in (("symbol", _SYMBOL), ("wingdings", _WINGDINGS))
}
"""For each font that shows other characters than its text has, by lower-case name, a table for `str.translate`."""


def operand(text: str) -> str:
    """Put an expression in parentheses, unless it is a single number, name or sign."""
    return text if not text or _OPERAND.fullmatch(text) else f"({text})"


def superscript(text: str) -> str:
    """Write an exponent: `²` or `⁻³` for an integer, and otherwise `^n` or `^(n+1)`."""
    if _SIGNED_INTEGER.fullmatch(text):
        return text.translate(_TO_SUPERSCRIPT)
    return text if text in "′″‴*∗°†" else f"^{operand(text)}"


def subscript(text: str) -> str:
    """Write an index. Its digits are lowered, so that they do not join a number before them."""
    return text.translate(_TO_SUBSCRIPT)


def is_reference_mark(raised: str, before: str) -> bool:
    """Return whether a superscript after this text refers to a note, and is not an exponent or the cents of a price."""
    if not before.strip() or (len(raised) == 2 and raised.isdigit() and _WHOLE_PRICE.search(before)):
        return False
    label = raised.translate(_FROM_SUPERSCRIPT)
    return bool(
        _ALWAYS_A_REFERENCE.fullmatch(label) or (_LABELS.fullmatch(label) and _TAKES_NO_EXPONENT.search(before))
    )


def resolve_marks(text: str) -> str:
    """Return a paragraph without the marks `RAISED`, `LOWERED`, `END` and `GAP`."""
    if END in text or RAISED in text or LOWERED in text:
        text = _FRACTION.sub(rf"{GAP}\1/\2{GAP}", text)
        # One superscript may be stored as several runs.
        text = _RUNS.sub(lambda runs: runs[0].replace(END + runs[1], ""), text)
        for _ in range(_MAX_NESTING):
            text = _SCRIPT.sub(_resolve_script, text)
        text = re.sub(f"[{RAISED}{LOWERED}{END}]", GAP, text)
    return _GAPS.sub(_resolve_gap, _GAP_BEFORE_PUNCTUATION.sub("", text)) if GAP in text else text


def _resolve_script(script: re.Match[str]) -> str:
    if script[1] == LOWERED:
        return subscript(script[2])
    content = script[2].replace(GAP, "")
    if not (raised := content.strip()):
        return content or GAP
    before = script.string[max(script.start() - _CONTEXT, 0) : script.start()].rstrip(GAP)
    return content.replace(raised, _raised_text(raised, before))


def _raised_text(text: str, before: str) -> str:
    """Return what a superscript adds to the text before it. A reference mark adds nothing."""
    # A comma or a semicolon separated two marks that have been removed.
    if text in (",", ";") or is_reference_mark(text, before):
        return GAP
    if _SIGNED_INTEGER.fullmatch(text):
        return superscript(text)
    is_ending = text.isalpha() and (len(text) > 1 or text in "aeo")  # As in 1st, 2e and Mme.
    if is_ending or not any(map(str.isalnum, text)):
        return text
    return superscript(text) if before[-1:].isalnum() or before.endswith(")") else GAP + text + GAP


def _resolve_gap(gap: re.Match[str]) -> str:
    text, (start, end) = gap.string, gap.span()
    return " " if _WOULD_FUSE.match(text[max(start - 2, 0) : start].rjust(2) + text[end : end + 1]) else ""
