'use strict';

class Parcel {
  constructor(weight) {
    this.weight = weight;
  }

  get heavy() {
    return this.weight > 20;
  }

  static empty() {
    return new Parcel(0);
  }
}

function byWeight(parcels) {
  return parcels.toSorted((a, b) => a.weight - b.weight);
}

function postage(parcel) {
  return parcel.heavy
    ? 9
    : 4;
}

module.exports = { Parcel, byWeight, postage };
