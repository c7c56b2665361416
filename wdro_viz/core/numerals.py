"""How people write numbers, as regular expressions. Tables, typed lists and typed answers share them."""

_EXPONENT = r"(?:[eE][+-]?\d+)?"
FINITE = rf"[+-]?(?:\d+\.?\d*|\.\d+){_EXPONENT}"
PLAIN = rf"(?:{FINITE}|[+-]?(?i:inf|infinity))"
DECIMAL_COMMA = r"[+-]?\d+,\d+"  # where commas also separate, this may be one number or two
WITH_COMMA = rf"(?:{DECIMAL_COMMA}|[+-]?(?:,\d+|[1-9]\d{{0,2}}(?:[. ']\d{{3}})+(?:,\d+)?)){_EXPONENT}"
WITH_POINT = rf"{PLAIN}|[+-]?[1-9]\d{{0,2}}(?:(?:,\d\d)*(?:,\d{{3}})+|(?:[ ']\d{{3}})+)(?:\.\d+)?{_EXPONENT}"
NUMBER = f"{WITH_POINT}|{WITH_COMMA}"
