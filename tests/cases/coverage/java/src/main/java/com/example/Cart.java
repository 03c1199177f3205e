package com.example;

import java.util.List;

public class Cart {
    public static class Item {
        final int price;
        final int count;

        public Item(int price, int count) {
            this.price = price;
            this.count = count;
        }
    }

    public static int subtotal(List<Item> items) {
        return items.stream()
            .mapToInt(item -> item.price * item.count)
            .sum();
    }

    public static int discount(int total, boolean member) {
        if (member && total > 100) {
            total -= 10;
            return total;
        }
        if (total < 0) return 0;
        return total;
    }

    public static String receipt(List<Item> items) {
        StringBuilder text = new StringBuilder();

        // One row for each item.
        for (Item item : items) {
            text.append(item.count)
                .append(" x ")
                .append(item.price);
        }

        return text.toString();
    }
}
