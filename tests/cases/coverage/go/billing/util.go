package billing

var rates = map[string]int{
	"food":  5,
	"other": 20,
}

func Tax(amount int, kind string) int {
	percent := func(rate int) int { return amount * rate / 100 }
	exempt := func() int {
		return 0
	}

	if kind == "book" {
		return exempt()
	}
	return percent(rates[kind])
}

func Refund(amount, days int) int {
	if days > 30 {
		late := days - 30

		// The shop keeps one unit for each late day.
		return max(
			0,
			amount-late,
		)
	} else {
		return amount
	}
}

func Fee(count int) int {
	return 2 * count
}
