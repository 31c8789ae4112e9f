"""Reads a page's characters from PDFium, as runs that share a baseline and have no wide gap.

A call into PDFium costs more than the rest of a character's handling, so the letters within a word are not located.
"""

import ctypes
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress, repeat
from operator import ne
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw

from attrspec.documents.pdf.bulk_calls import addresses, returned, written
from attrspec.documents.pdf.spans import REMOVED, Span
from attrspec.text.citation_markers import SUPERSCRIPTS
from attrspec.text.typography import SYMBOL_FONTS

Indexes: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]
Values: TypeAlias = NDArray[np.float64]
Boxes: TypeAlias = Values
"""A row for each box: left, top, right and bottom. The text runs to the right, and y grows downward."""

_MIN_FONT_SIZE = 2
_MAX_APPARENT_SIZE = 5
_BASELINE_TOLERANCE = 0.3
_MIN_SPACE = 0.17
_FIRST_UNSPACED_CODE = 0x2E80
_IS_INKED = np.array([chr(code) not in " \t\r\n\xa0" for code in range(256)])
_IS_BOLD, _IS_MONOSPACED = 1, 2
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi(?!um)|^(?:cm|sf|ec)(?:ss)?b|^sfsx", re.IGNORECASE)
_MONOSPACED = re.compile(rb"mono(?!type)|monl|courier|consol|menlo|typewriter|tt\d", re.IGNORECASE)
_ACCENTS = {accent: unicodedata.normalize("NFKD", accent)[-1] for accent in "´˜¯˘˙¨˚˝¸˛"}
_ACCENTS |= {"`": "\u0300", "ˆ": "\u0302", "^": "\u0302", "~": "\u0303", "ˇ": "\u030c"}
"""The combining form of each accent that takes a place of its own."""
# PDFium reads the slash that TeX draws over a relation as a 6.
_ACCENT = re.compile(f"[6{re.escape(''.join(_ACCENTS))}](?<!6(?! ?[=∈≡⊂⊆]))")
_SUPERSCRIPT_CODES = np.array(list(map(ord, SUPERSCRIPTS)))


class _Direction(NamedTuple):
    """The page's axis along which text runs, and the signs that turn the page's coordinates into the text's."""

    axis: int
    x_sign: int
    y_sign: int


_RIGHT, _UP, _LEFT, _DOWN = _Direction(0, 1, -1), _Direction(1, 1, 1), _Direction(0, -1, 1), _Direction(1, -1, -1)


class PageCharacters:
    """The characters of one page, which must stay open while this is used."""

    def __init__(self, text_page: Any, has_true_spaces: bool) -> None:
        self._has_true_spaces = has_true_spaces
        """If not, every character is located, to tell the spaces by the gaps."""
        self._text_page = text_page
        """PDFium frees the text page, and so invalidates the handle, once nothing refers to it."""
        self._handle = ctypes.byref(text_page.raw.contents)
        count = text_page.count_chars()
        buffer = np.zeros(2 * count + 1, np.uint16)
        length = raw.FPDFText_GetText(text_page, 0, count, ctypes.c_ushort.from_buffer(buffer.data)) - 1
        # PDFium's text leaves out control characters, and then its indexes are not those of the characters.
        codes = buffer[:count] if length == count else self._returned(raw.FPDFText_GetUnicode, np.arange(count))
        self._codes = np.minimum(np.array(codes, np.uint32), 0x10FFFF)
        self._codes[(self._codes == 2) | (self._codes == 0xFFFE)] = ord("-")  # PDFium's marks for a line's last hyphen
        self._codes[self._codes < ord("\t")] = ord("\ufffd")
        self._inked = np.flatnonzero(_IS_INKED.take(self._codes, mode="clip"))
        """The indexes of the characters that are not white space."""
        self._direction = self._main_direction()
        self.has_unmapped_font = False
        """Whether `runs` left out text because its font does not say which characters its glyphs are."""

    def runs(self, visible_area: Sequence[float], rules: Values, page: int) -> list[Span]:
        """Return the runs in the order of drawing, without what is tiny, off the page or struck out by a rule.

        A run's text starts with a space if one comes before it. It is an aside if it runs in another direction than
        most of the page, as a watermark or an axis label does.
        """
        self._compose_accents()
        self._translate_symbol_fonts()
        inked = self._inked[self._codes[self._inked] != ord(REMOVED)]
        if not len(inked):
            return []
        self._raise_superior_digits()
        lacks_space = np.zeros(len(inked), bool) if self._has_true_spaces else self._correct_spaces(inked)
        firsts, lefts, rights, baselines = self._split(inked, lacks_space)
        lasts = np.append(firsts[1:], len(inked)) - 1
        stops = inked[lasts] + 1
        starts = np.append(0, stops[:-1])
        samples = inked[np.array([firsts, (firsts + lasts) // 2, lasts]).T]
        sizes, is_bold, is_code, is_turned = self._styles(samples)
        # In a bitmap font, as dvips embeds it, the size is a scale for pixels. A character is about half a size wide.
        apparent = 2 * (rights - lefts) / (lasts - firsts + 1)
        if (is_scaled := (sizes > 0) & (apparent > _MAX_APPARENT_SIZE * sizes)).any():
            sizes[is_scaled] *= np.median(apparent[is_scaled] / sizes[is_scaled])
        if len(rules):
            self._remove_struck(self.upright(rules), starts, stops, np.array([lefts, rights, baselines, sizes]))
        text = self._text()
        texts = [text[start:stop] for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)]
        for run in np.flatnonzero(lacks_space[firsts]):
            texts[run] = f" {texts[run]}"
        area = self.upright([visible_area])[0]
        is_seen = (rights > area[0]) & (baselines > area[1]) & (lefts < area[2]) & (baselines - sizes < area[3])
        is_seen &= np.isfinite(rights - lefts + sizes) & (sizes >= _MIN_FONT_SIZE)
        is_seen &= ~self._is_unmapped(samples[:, 1], texts)
        styles = is_bold, is_code.all(axis=1), is_code[:, 0], is_code[:, 2], is_turned
        fields: list[Any] = [field.tolist() for field in (lefts, rights, baselines, sizes, *styles)]
        return list(compress(map(Span, texts, *fields, repeat(page)), is_seen.tolist()))

    def upright(self, corners: Any) -> Boxes:
        """Convert boxes, each given by two opposite corners on the page, to the coordinates of the runs."""
        if not len(corners):
            return np.empty((0, 4))
        boxes = np.asarray(corners, float)
        (x1, y1), (x2, y2) = self._turned(boxes[:, :2]), self._turned(boxes[:, 2:])
        return np.array([np.minimum(x1, x2), np.minimum(y1, y2), np.maximum(x1, x2), np.maximum(y1, y2)]).T

    def _turned(self, points: Values) -> tuple[Values, Values]:
        """Return the x and the y of points on the page, such that the text runs to the right and y grows downward."""
        axis, x_sign, y_sign = self._direction
        return x_sign * points[:, axis], y_sign * points[:, 1 - axis]

    def _text(self) -> str:
        return self._codes.tobytes().decode("utf-32-le", "surrogatepass")

    def _correct_spaces(self, inked: Indexes) -> Flags:
        """Remove the spaces that leave no gap, and return which characters follow a gap that has no space."""
        left, top, right, bottom = self._boxes(inked).T
        gaps = np.append(0, left[1:] - right[:-1]) / np.maximum(bottom - top, 1)
        codes, steps, is_tight = self._codes[inked], np.diff(inked, prepend=-1), np.abs(gaps) < _MIN_SPACE / 3
        self._codes[inked[(steps == 2) & is_tight] - 1] = ord(REMOVED)
        is_digit = codes - ord("0") < 10
        may_start_word = ~(is_digit & np.roll(is_digit, 1)) & (codes < _FIRST_UNSPACED_CODE)
        is_gap = (steps == 1) & (gaps > _MIN_SPACE) & may_start_word
        # Among letters that are spaced out, no pair is tight.
        return np.asarray(is_gap & (np.convolve((steps == 1) & is_tight, np.ones(5))[2:-2] > 1))

    def _split(self, inked: Indexes, lacks_space: Flags) -> tuple[Indexes, Values, Values, Values]:
        """Return each run's first position in `inked`, its left and right edge, and its baseline."""
        is_letter = (self._codes[inked] | 32) - ord("a") < 26
        follows_space = np.append(True, np.diff(inked) > 1) | lacks_space
        probes = np.flatnonzero(follows_space | ~is_letter | np.append(True, ~is_letter[:-1]))
        x, y = self._turned(self._written(raw.FPDFText_GetCharOrigin, inked[probes]))
        is_break = np.append(True, np.abs(np.diff(y)) > _BASELINE_TOLERANCE) | lacks_space[probes]
        # Only these can start a run. The box of the character before each gives the gap, and the last run's end.
        candidates = np.flatnonzero(is_break | follows_space[probes])
        left, top, right, bottom = self._boxes(inked[np.append(probes[candidates[1:]], len(inked)) - 1]).T
        following, height = x[candidates[1:]], (bottom - top)[:-1]
        is_break[candidates[1:]] |= (following - right[:-1] > 0.6 * height) | (left[:-1] - following > 1.5 * height)
        breaks = np.flatnonzero(is_break)
        rights = np.maximum.reduceat(right, np.flatnonzero(is_break[candidates]))
        # In a script that runs to the left, the rightmost character of a word is its first.
        rights = np.maximum(rights, np.maximum.reduceat(x, breaks))
        return probes[breaks], np.minimum.reduceat(x, breaks), rights, y[breaks]

    def _styles(self, samples: Indexes) -> tuple[Values, Flags, Flags, Flags]:
        """From three characters of each run, return its size, if it is bold, which are code, and if it is turned."""
        indexes, fonts, of_sample = self._text_objects(samples.ravel())
        matrices = self._written(raw.FPDFText_GetMatrix, indexes)
        sizes = np.abs(self._returned(raw.FPDFText_GetFontSize, indexes)) * np.hypot(matrices[:, 2], matrices[:, 3])
        along, across = np.abs(self._turned(matrices[of_sample[1::3]]))
        flags, sizes = np.array(list(map(_font_style, fonts)))[of_sample].reshape(-1, 3), sizes[of_sample]
        # Code in a heading is often not bold.
        is_bold = flags.all(axis=1) & (flags & _IS_BOLD).any(axis=1)
        is_code, sizes = flags & _IS_MONOSPACED > 0, np.sort(sizes.reshape(-1, 3))
        # Code is often smaller than the text around it.
        size = np.where(is_code.any(axis=1), sizes[:, 2], sizes[:, 1])
        return size, is_bold, is_code, across > 0.2 * along

    def _is_unmapped(self, indexes: Indexes, texts: Sequence[str]) -> Flags:
        """Return which runs are glyph numbers rather than text.

        For a font with no Unicode map, PDFium gives the glyphs' codes. TeX's bitmap fonts use ASCII for those, and a
        few symbols in a formula are no reason to doubt the page.
        """
        has_no_map: Flags = np.array(self._returned(raw.FPDFText_HasUnicodeMapError, indexes)) == 1
        codes = "".join("".join(compress(texts, has_no_map.tolist())).split())
        self.has_unmapped_font = len(codes) > 20 and 2 * len(re.findall("[a-z]", codes)) < len(codes)
        return has_no_map & self.has_unmapped_font

    def _compose_accents(self) -> None:
        """Join each accent that is drawn over or under a letter, as TeX does, to that letter."""
        text, inked = self._text(), self._inked
        for match in _ACCENT.finditer(text):
            position = int(inked.searchsorted(match.start()))
            before, after = inked[max(position - 1, 0)], inked[min(position + 1, len(inked) - 1)]
            for side, letter in ((2, after), (0, before)):
                joined = unicodedata.normalize("NFC", text[letter].replace("ı", "i") + _ACCENTS.get(match[0], "\u0338"))
                if len(joined) > 1 or letter == match.start():
                    continue
                boxes = self._boxes(np.array([before, match.start(), after]))
                accent, (left, top, right, bottom) = boxes[1], boxes[side]
                if left < (accent[0] + accent[2]) / 2 < right and accent[1] < bottom and accent[3] > top:
                    # PDFium may take the accent's jumps for spaces.
                    if abs(boxes[2, 0] - boxes[0, 2]) < 0.12 * (bottom - top):
                        self._codes[before + 1 : after] = ord(REMOVED)
                    self._codes[[match.start(), letter]] = ord(REMOVED), ord(joined)
                    break

    def _translate_symbol_fonts(self) -> None:
        """Replace the codes of the glyphs of Symbol and Wingdings, such as µ and ≥.

        Office gives them private codes, but LibreOffice may give the µ of a unit as the `m` that was typed.
        """
        codes = self._codes[self._inked]
        may_be_symbol = codes - 0xF000 < 256
        may_be_symbol[1:] |= ((codes[1:] | 32) - ord("a") < 26) & (codes[:-1] - ord("0") < 10)
        if not len(indexes := self._inked[may_be_symbol]):
            return
        _, fonts, of_character = self._text_objects(indexes)
        tables = list(map(_symbol_table, fonts))
        for index, table in (
            zip(indexes, map(tables.__getitem__, of_character.tolist()), strict=True) if any(tables) else ()
        ):
            self._codes[index] = ord(table.get(self._codes[index], chr(self._codes[index])))

    def _raise_superior_digits(self) -> None:
        """Turn a font's superior figures, which are drawn high above their baseline, into superscripts."""
        digits = np.flatnonzero(self._codes - ord("0") < 10)
        _, top, _, bottom = self.upright(self._written(raw.FPDFText_GetCharBox, digits)[:, [0, 2, 1, 3]]).T
        _, baselines = self._turned(self._written(raw.FPDFText_GetCharOrigin, digits))
        superior = digits[(bottom > top) & (baselines - bottom > 0.4 * (bottom - top))]
        self._codes[superior] = _SUPERSCRIPT_CODES[self._codes[superior] - ord("0")]

    def _remove_struck(self, rules: Boxes, starts: Indexes, stops: Indexes, runs: Boxes) -> None:
        """Remove the characters that a rule strikes out. A rule that goes on past the text is part of a chart."""
        lefts, rights, baselines, sizes = runs
        lowest, highest = baselines - 0.15 * sizes, baselines - 0.5 * sizes
        middles = (rules[:, 1] + rules[:, 3]) / 2
        is_at_text = np.sort(highest).searchsorted(middles) > np.sort(lowest).searchsorted(middles)
        for left, top, right, bottom in rules[
            is_at_text & (rules[:, 2] - rules[:, 0] > rules[:, 3] - rules[:, 1])
        ].tolist():
            middle = (top + bottom) / 2
            crossed = np.flatnonzero((highest < middle) & (middle < lowest) & (lefts < right) & (rights > left))
            if len(crossed) and (lefts - sizes)[crossed].min() < left and right < (rights + sizes)[crossed].max():
                indexes = np.concatenate([np.arange(starts[run], stops[run]) for run in crossed])
                boxes = self._boxes(indexes)
                centers = (boxes[:, 0] + boxes[:, 2]) / 2
                is_struck = (left < centers) & (centers < right) & (self._codes[indexes] > ord(" "))
                self._codes[indexes[is_struck]] = ord(REMOVED)

    def _text_objects(self, indexes: Indexes) -> tuple[Indexes, list[bytes], Indexes]:
        """Return a character and the font name of each object that draws these characters, and each one's object."""
        objects = addresses(raw.FPDFText_GetTextObject, repeat(self._handle), indexes.tolist())
        is_first = list(map(ne, objects, [None, *objects]))
        fonts = addresses(raw.FPDFTextObj_GetFont, map(ctypes.c_void_p, compress(objects, is_first)))
        names = {font: _font_name(font) for font in set(fonts)}
        flags = np.array(is_first)
        return indexes[flags], [names[font] for font in fonts], flags.cumsum() - 1

    def _boxes(self, indexes: Indexes) -> Boxes:
        return self.upright(self._written(raw.FPDFText_GetLooseCharBox, indexes))

    def _written(self, function: Any, indexes: Indexes) -> Values:
        return written(function, [self._handle] * len(indexes), indexes.tolist())

    def _returned(self, function: Any, indexes: Indexes) -> list[Any]:
        return returned(function, repeat(self._handle), indexes.tolist())

    def _main_direction(self) -> _Direction:
        """Return the direction in which most of the page's text runs."""
        steps = self._written(raw.FPDFText_GetMatrix, self._inked[:: len(self._inked) // 15 + 1]).tolist()

        def steps_along(direction: _Direction) -> int:
            return sum(direction.x_sign * step[direction.axis] > abs(step[1 - direction.axis]) for step in steps)

        return max((_RIGHT, _UP, _LEFT, _DOWN), key=steps_along)


def _font_name(address: int) -> bytes:
    buffer = ctypes.create_string_buffer(256)
    returned(raw.FPDFFont_GetBaseFontName, [ctypes.c_void_p(address)], [buffer], [ctypes.c_size_t(len(buffer))])
    return buffer.value.rpartition(b"+")[2]


@lru_cache(maxsize=1024)
def _symbol_table(name: bytes) -> dict[int, str]:
    return SYMBOL_FONTS.get(re.split("MT|[-,]", name.decode("latin-1"))[0].lower().removeprefix("open"), {})


@lru_cache(maxsize=1024)
def _font_style(name: bytes) -> int:
    """Return the flags that a font's name implies. Few PDFs describe their fonts truly in any other way."""
    return (_IS_BOLD if _BOLD.search(name) else 0) | (_IS_MONOSPACED if _MONOSPACED.search(name) else 0)
