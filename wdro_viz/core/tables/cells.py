"""What a cell holds: a number in one of its spellings, a mark for a missing value, or a word."""

import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wdro_viz.core.numerals import NUMBER
from wdro_viz.core.types import Array

SHEET_ERROR = r"#(?:N/A|NV|[A-Z/0]+[!?])"
NO_ANSWER = r"(?i:na|n/a|n\.a\.|<na>|-?nan|null|missing)|\\N|[-–—.?…]+"
_MISSING = rf"{SHEET_ERROR}|{NO_ANSWER}|(?i:none)"  # among words, None is a dose or a treatment
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_IP_ADDRESS = rf"{_OCTET}(?:\.{_OCTET}){{3}}"

_PADDING = " \t\r\n\0\x1a\xa0\u2009\u200b\u202f\u3000\ufeff"
_LOOKALIKES = dict(
    zip("−–－＋．，’\xa0\u2009\u202f０１２３４５６７８９", "---+.,'   0123456789", strict=True)
)
_RESPELLINGS = [
    (r"^([+(-]?)[$€£¥₹] ?(.*)$", r"\1\2"),
    (r" ?[$€£¥₹](\)?)$", r"\1"),
    (r"^\((.*)\)$|^(.*)-$", r"-\1\2"),
    (r" ?%$", "e-2"),
]


@dataclass(frozen=True)
class Column:
    """The cells of one column. The masks have shape (n,); a cell that is in none is missing."""

    text: pa.Array  # as written, without padding
    spelled: pa.Array  # the same, with signs, currency and per cent in the form that NUMBER matches
    stored: Array  # numbers that a workbook stores as such, which no decimal mark can change
    number: Array
    word: Array

    @property
    def filled(self) -> Array:
        return pc.binary_length(self.text).to_numpy() > 0

    @property
    def is_numeric(self) -> bool:
        return bool(self.number.sum() > self.word.sum())

    def take(self, rows: Array) -> "Column":
        """The cells in `rows`, which must increase."""
        if rows[-1] - rows[0] + 1 == rows.size:
            run = slice(rows[0], rows[-1] + 1)
            return Column(*(part[run] for part in vars(self).values()))
        return Column(*(part.take(rows) for part in vars(self).values()))


def matches(text: pa.Array, pattern: str) -> Array:
    return pc.match_substring_regex(text, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)


def classify(text: pa.Array, stored: Array | None = None) -> Column:
    spelled = text = pc.utf8_trim(text, _PADDING)
    number = matches(text, NUMBER)
    (long,) = (number & (pc.binary_length(text).to_numpy() >= 13)).nonzero()
    number[long] = ~matches(text.take(long), _IP_ADDRESS)
    other = ~number
    word = np.zeros_like(number)
    if other.any():
        rest = text.filter(other).dictionary_encode()
        respelled, codes = _respell(rest.dictionary), rest.indices.to_numpy()
        number[other] = (matches(respelled, NUMBER) & ~matches(respelled, _IP_ADDRESS))[codes]
        word[other] = ~matches(rest.dictionary, f"|{_MISSING}")[codes] & ~number[other]
        spelled = pc.replace_with_mask(text, other, respelled.take(codes))
    return Column(text, spelled, np.zeros_like(number) if stored is None else stored, number, word)


def _respell(text: pa.Array) -> pa.Array:
    for lookalike, plain in _LOOKALIKES.items():
        text = pc.replace_substring(text, lookalike, plain)
    for pattern, replacement in _RESPELLINGS:
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text


def tidy(text: str) -> str:
    """One form for text that looks the same: composed accents and single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def quote(text: object) -> str:
    """A user's text, cut to fit in a message."""
    shown = tidy(str(text))
    return f'"{shown}"' if len(shown) <= 40 else f'"{shown[:39]}…"'
