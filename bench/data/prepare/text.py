"""Names and numbers as users type them in tables and file names."""

import re
from collections import Counter
from collections.abc import Sequence
from unicodedata import normalize

_EXPONENT = r"(?:[eE][+-]?\d+)?"
_WITH_POINT = re.compile(
    rf"[+-]?(?:(?:\d+|[1-9]\d?\d?(?:[, ']\d{{3}})+)(?:\.\d*)?|\.\d+){_EXPONENT}"
)
_WITH_COMMA = re.compile(rf"[+-]?(?:\d+|[1-9]\d?\d?(?:[. ']\d{{3}})+)(?:,\d+)?{_EXPONENT}")


def some(names: Sequence[object], most: int = 3) -> str:
    """List the first few names, and count the rest."""
    more = len(names) - most
    return ", ".join(map(str, names[:most])) + (f" and {more:,} more" if more > 0 else "")


def same_spelling(name: str) -> str:
    """Spell `é` as one character, as most systems do. File names from macOS have two."""
    return normalize("NFC", name)


def encodable(text: object) -> str:
    r"""Return text that any file can hold. A byte that is not UTF-8 is shown as `\xe9`."""
    return str(text).encode("utf-8", "backslashreplace").decode().replace("\\udc", "\\x")


def one_case(names: Sequence[str]) -> list[str]:
    """Give `north` and `North` their commonest spelling. Single letters keep their case."""
    usual = {name.casefold(): name for name, _ in reversed(Counter(names).most_common())}
    return [usual[name.casefold()] if len(name) > 1 else name for name in names]


def read_numbers(cells: Sequence[str], delimiter: str = ";") -> list[float]:
    """Read a column of numbers, with a decimal point or comma, and maybe thousands separators.

    Whole numbers are ints. It raises ValueError if a cell is no number, or could be two: `1,500`
    may be 1500 or 1.5. The other cells usually settle that, with the `delimiter` of their table.
    """
    cells = [normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-") for cell in cells]
    readings = [
        [_number(re.sub(rf"[{thousands} ']", "", cell).replace(",", ".")) for cell in cells]
        for pattern, thousands in ((_WITH_POINT, ","), (_WITH_COMMA, "."))
        if all(map(pattern.fullmatch, cells))
    ]
    if not readings:
        odd = next(cell for cell in cells if not _WITH_POINT.fullmatch(cell))
        raise ValueError(f"names, such as '{odd}'. List those to keep")
    if readings[0] == readings[-1]:
        return readings[0]
    # Decimals that are padded with zeros, as in 1.500, never stand beside a bare 500.
    marked = [cell for cell in cells if re.search("[.,]", cell)]
    grouped = len(marked) < len(cells) and any(cell.endswith("0") for cell in marked)
    if delimiter != ";" and grouped == ("," in marked[0]):  # 1,500 beside 500, or 1.500 alone
        return readings[0]
    raise ValueError(
        f"'{marked[0]}', whose separator could mark thousands or decimals. Write the numbers with "
        "no thousands separator, and decimals with more or fewer than three places"
    )


def typed_column(cells: Sequence[str], delimiter: str) -> list[float] | list[str]:
    """Read a table's column as numbers, or as names if numbers would lose anything.

    They would for `2.1` beside `2.10`, for `007` beside `7`, and for an id of 20 digits.
    """
    try:
        numbers = read_numbers(cells, delimiter)
    except ValueError:
        return one_case(cells)
    spellings = {re.sub(r"[.,]0$|[ ']|^\+", "", cell) for cell in cells}
    exact = all(abs(number) < 2**63 for number in numbers)
    return numbers if exact and len(set(numbers)) >= len(spellings) else list(cells)


def _number(text: str) -> float:
    return int(text) if text.lstrip("+-").isdigit() else float(text)
