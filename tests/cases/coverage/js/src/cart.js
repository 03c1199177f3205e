'use strict';

function subtotal(items) {
  return items.reduce(
    (sum, item) => sum + item.price * item.count,
    0,
  );
}

function discount(total, member) {
  if (member && total > 100) {
    total -= 10;
    return total;
  }
  if (total < 0) return 0;
  return total;
}

function receipt(items) {
  const lines = [];

  // One row for each item.
  for (const item of items) {
    lines.push(
      [
        item.count,
        item.price,
      ].join(' x '),
    );
  }

  return lines.join('\n');
}

module.exports = { subtotal, discount, receipt };
