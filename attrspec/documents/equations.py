"""Writes an equation in MathML or in Office Math (OMML) as one line of text, such as `x = (−b ± √(b² − 4ac))/(2a)`."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from attrspec.documents.archive import Element, local_name
from attrspec.text.typography import GAP, operand, subscript, superscript

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

OMML = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"

# Function application, and the invisible times, comma and plus.
_INVISIBLE_OPERATORS = {0x2061: " ", 0x2062: "", 0x2063: GAP, 0x2064: GAP}


def mathml_text(node: "LexborNode") -> str:
    """Return the text of a MathML element, with `GAP` marks."""
    tag = node.tag
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    parts = [mathml_text(child) for child in node.iter() if child.is_element_node]
    match tag, parts:
        case "mspace", _:
            return " "
        case "mn", []:
            return GAP + node.text().strip()
        case _, []:
            return node.text().translate(_INVISIBLE_OPERATORS)
        case "mfrac", [numerator, denominator]:
            return _fraction(numerator, denominator, not (node.attrs.get("linethickness") or "").startswith("0"))
        case "msqrt", _:
            return _root("".join(parts), "")
        case "mroot", [base, degree]:
            return _root(base, degree)
        case "msub" | "munder", [base, lower]:
            return _scripts(base, lower, "")
        case "msup" | "mover", [base, upper]:
            return _scripts(base, "", upper)
        case "msubsup" | "munderover", [base, lower, upper]:
            return _scripts(base, lower, upper)
        case "mfenced", _:
            return f"{node.attrs.get('open', '(') or ''}{', '.join(parts)}{node.attrs.get('close', ')') or ''}"
    return {"mtable": "; ", "mtr": " "}.get(tag or "", "").join(parts)


def omml_text(element: Element, run_text: Callable[[Element], str]) -> str:
    """Return the text of an OMML element, with `GAP` marks. `run_text` gives the visible text of a run."""

    def arguments(name: str) -> list[str]:
        return [omml_text(child, run_text) for child in element.iterchildren(OMML + name)]

    def argument(name: str) -> str:
        return "".join(arguments(name))

    def setting(name: str, default: str) -> str:
        found = element.find(f"{OMML}{tag}Pr/{OMML}{name}")
        return default if found is None else str(found.get(f"{OMML}val", default))

    match tag := local_name(element):
        case "r":
            return run_text(element)
        case "del" | "moveFrom":
            return ""
        case "f":
            return _fraction(argument("num"), argument("den"), setting("type", "bar") != "noBar")
        case "rad":
            return _root(argument("e"), argument("deg"))
        case "sSub" | "sSup" | "sSubSup":
            return _scripts(argument("e"), argument("sub"), argument("sup"))
        case "sPre":
            return _scripts("", argument("sub"), argument("sup")) + argument("e")
        case "limLow":
            return _scripts(argument("e"), argument("lim"), "")
        case "limUpp":
            return _scripts(argument("e"), "", argument("lim"))
        case "nary":
            return f"{_scripts(setting('chr', '∫'), argument('sub'), argument('sup'))} {argument('e')}"
        case "d":
            return setting("begChr", "(") + setting("sepChr", "|").join(arguments("e")) + setting("endChr", ")")
        case "func":
            return f"{argument('fName')} {argument('e')}"
        case "acc":
            return argument("e") + setting("chr", "\u0302")
    separator = {"m": "; ", "eqArr": "; ", "oMathPara": "; ", "mr": " "}.get(tag, "")
    return separator.join(filter(None, (omml_text(child, run_text) for child in element)))


def _trimmed(expression: str) -> str:
    return expression.strip(f" {GAP}")


def _fraction(numerator: str, denominator: str, has_bar: bool) -> str:
    numerator, denominator = _trimmed(numerator), _trimmed(denominator)
    return f"{GAP}{operand(numerator)}/{operand(denominator)}{GAP}" if has_bar else f"{numerator} {denominator}"


def _root(base: str, degree: str) -> str:
    index = f" {superscript(_trimmed(degree))}" if degree else ""
    return f"{index}√{operand(_trimmed(base))}{GAP}"


def _scripts(base: str, lower: str, upper: str) -> str:
    lower, upper = _trimmed(lower), _trimmed(upper)
    index = subscript(lower) if not lower or lower.isdecimal() else f"_{operand(lower)}"
    return base + index + superscript(upper) + GAP
