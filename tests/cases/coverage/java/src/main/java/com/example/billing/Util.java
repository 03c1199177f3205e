package com.example.billing;

import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;

public final class Util {
    private Util() {}

    public static int tax(int amount, String kind) {
        IntUnaryOperator percent = rate -> amount * rate / 100;
        IntSupplier exempt = () -> {
            return 0;
        };

        if (kind.equals("book")) {
            return exempt.getAsInt();
        }
        return percent.applyAsInt(5);
    }

    public static int refund(int amount, int days) {
        if (days > 30) {
            int late = days - 30;

            // The shop keeps one unit for each late day.
            return Math.max(
                0,
                amount - late
            );
        }
        return amount;
    }
}
