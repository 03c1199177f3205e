#include "shop.h"

int tax(int amount, int book)
{
    int percent(int rate) { return amount * rate / 100; }
    int exempt(void)
    {
        return 0;
    }

    if (book)
        return exempt();
    return clamp(percent(5), 1, 500);
}

int refund(int amount, int days)
{
    if (days > 30) {
        int late = days - 30;

        /* The shop keeps one unit for each late day. */
        return clamp(
            amount - late,
            0,
            amount);
    }
    return amount;
}
