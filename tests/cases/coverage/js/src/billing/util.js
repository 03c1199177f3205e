'use strict';

const RATES = {
  food: 5,
  other: 20,
};

function tax(amount, kind) {
  const percent = (rate) => Math.floor((amount * rate) / 100);
  function exempt() {
    return 0;
  }

  if (kind === 'book') {
    return exempt();
  }
  return percent(RATES[kind]);
}

function refund(amount, days) {
  if (days > 30) {
    const late = days - 30;

    // The shop keeps one unit for each late day.
    return Math.max(
      0,
      amount - late,
    );
  } else {
    return amount;
  }
}

module.exports = { tax, refund };
