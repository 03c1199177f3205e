"""The shopping cart."""


def subtotal(items):
    return sum(
        price * count
        for price, count in items
    )


def discount(total, member):
    if member and total > 100:
        total -= 10
        return total
    if total < 0: return 0
    return total


def receipt(items):
    """Return the text of a receipt."""
    lines = []

    # One row for each item.
    for price, count in items:
        lines.append(
            "{} x {}".format(
                count,
                price,
            )
        )

    return "\n".join(lines)


def dump(items):  # pragma: no cover
    for item in items:
        print(item)
