#ifndef SHOP_H
#define SHOP_H

struct item {
    int price;
    int count;
};

int subtotal(const struct item *items, int n);
int discount(int total, int member);
void receipt(const struct item *items, int n);
int tax(int amount, int book);
int refund(int amount, int days);

static inline int clamp(int value, int low, int high)
{
    if (low > high)
        return value;
    if (value < low)
        return low;
    if (value > high)
        return high;
    return value;
}

static inline int twice(int value)
{
    return 2 * value;
}

#endif
