package cart

import (
	"slices"

	"example.com/shop/billing"
)

func ByPrice(items []Item) []Item {
	slices.SortFunc(items, func(a, b Item) int { return a.Price - b.Price })
	return items
}

func Total(items []Item) int {
	sum := Subtotal(items)
	return sum + billing.Tax(sum, "food") + billing.Fee(len(items))
}

func Size(items []Item) string {
	switch len(items) {
	case 0:
		return "empty"
	case 1, 2:
		return "small"
	default:
		return "large"
	}
}

func Reset() {}
