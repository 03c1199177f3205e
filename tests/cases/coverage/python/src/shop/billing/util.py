RATES = {
    "food": 5,
    "other": 20,
}


def tax(amount, kind):
    def percent(rate):
        return amount * rate // 100

    def exempt():
        return 0

    if kind == "book":
        return exempt()
    return percent(RATES[kind])


def refund(amount, days):
    if days > 30:
        late = days - 30

        # The shop keeps one unit for each late day.
        return max(
            0,
            amount - late,
        )
    return amount
