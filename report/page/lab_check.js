// The lab's inputs, their float64 product, and the check of a result against it. They match the lesson's own.

const WHOLE_CHECK_UP_TO = 512, ROWS_CHECKED_ABOVE = 64;

/** A and then B, uniform in [-1, 1), from mulberry32 as in kernels/random.hpp. */
function productInputs(n, seed) {
  let state = seed;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 31 - 1;
  };
  const matrix = () => new Float32Array(n * n).map(next);
  return {n, a: matrix(), b: matrix()};
}

/** The first rows of the product, and of |A| |B|. It awaits `pause` now and then, so that the page stays alive. */
async function productReference({n, a, b}, pause) {
  const rows = n <= WHOLE_CHECK_UP_TO ? n : ROWS_CHECKED_ABOVE, rowsAtOnce = Math.ceil(2 ** 23 / n ** 2);
  const exact = new Float64Array(rows * n), magnitude = new Float64Array(rows * n);
  for (let row = 0; row < rows; ++row) {
    if (row % rowsAtOnce === 0) await pause();
    for (let k = 0; k < n; ++k) {
      const factor = a[row * n + k];
      for (let column = 0; column < n; ++column) {
        const term = factor * b[k * n + column];
        exact[row * n + column] += term;
        magnitude[row * n + column] += Math.abs(term);
      }
    }
  }
  return {n, rows, exact, magnitude};
}

/** No order of a float32 sum errs by more than Higham's gamma times the sum of its terms' sizes. NaN is wrong. */
function checkProduct(c, {n, rows, exact, magnitude}) {
  const gamma = (n * 2 ** -24) / (1 - n * 2 ** -24);
  const isRight = (index) => Math.abs(c[index] - exact[index]) <= gamma * magnitude[index];
  return {rows, checked: exact.length, wrong: exact.reduce((count, _, index) => count + !isRight(index), 0)};
}
