#include <stdio.h>
#include "shop.h"

int subtotal(const struct item *items, int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += clamp(
            items[i].price * items[i].count,
            0,
            1000);
    return sum;
}

int discount(int total, int member)
{
    if (member && total > 100) {
        total -= 10;
        return total;
    }
    if (total < 0) return 0;
    return total;
}

void receipt(const struct item *items, int n)
{
    puts("Receipt");

    /* One row for each item. */
    for (int i = 0; i < n; i++) {
        printf(
            "%d x %d\n",
            items[i].count,
            items[i].price);
    }

    puts("Thank you");
}
