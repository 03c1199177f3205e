package com.example.shipping;

import java.util.List;

public class Util {
    private final int limit;

    public Util(int limit) {
        this.limit = limit;
    }

    public class Parcel {
        private final int weight;

        public Parcel(int weight) {
            this.weight = weight;
        }

        public boolean heavy() {
            return weight > limit;
        }

        public String label() {
            return weight + " kg";
        }
    }

    public List<Parcel> byWeight(List<Parcel> parcels) {
        return parcels.stream().sorted((a, b) -> a.weight - b.weight).toList();
    }

    public int postage(Parcel parcel) {
        return parcel.heavy()
            ? 9
            : 4;
    }
}
