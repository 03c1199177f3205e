package cart

import "fmt"

type Item struct{ Price, Count int }

func Subtotal(items []Item) int {
	sum := 0
	for _, item := range items {
		sum += max(
			0,
			item.Price*item.Count,
		)
	}
	return sum
}

func Discount(total int, member bool) int {
	if member && total > 100 {
		total -= 10
		return total
	}
	if total < 0 { return 0 }
	return total
}

func Receipt(items []Item) string {
	text := ""

	// One row for each item.
	for _, item := range items {
		text += fmt.Sprintf(
			"%d x %d\n",
			item.Count,
			item.Price,
		)
	}

	return text
}
