"""Numbers as reports and messages spell them."""


def counted(number: float, noun: str) -> str:
    """For example "1 fix" and "1,200 lines"."""
    plural = "" if number == 1 else "es" if noun.endswith(("x", "ch")) else "s"
    return f"{number:,} {noun}{plural}"


def percent(share: float) -> str:
    """A whole percentage. A share just above 0 or just below 1 is not rounded to a certainty."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def amount(value: float) -> str:
    """A metric's value, with decimals only where they matter."""
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.2f}".rstrip("0")
