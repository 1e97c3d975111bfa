// Elements and figures. A string given to h() or svg() always becomes a text node, never markup.

const data = JSON.parse(document.getElementById('data').textContent);

/** Attributes and children that are null, undefined or false are left out. `onclick` and its like take functions. */
function furnish(node, attributes, children) {
  const isGiven = (value) => value != null && value !== false;
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name.slice(2), value);
    else if (isGiven(value)) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity).filter(isGiven)) node.append(child);
  return node;
}

const h = (tag, attributes = {}, ...children) => furnish(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  furnish(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
const refill = (node, ...children) => {
  node.replaceChildren();
  return furnish(node, {}, children);
};

const range = (count) => Array.from({length: count}, (_, index) => index);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const largest = (numbers) => numbers.reduce((most, number) => Math.max(most, number), 0);
const distinct = (values) => [...new Set(values)];
const ratio = (above, below) => (below ? above / below : 0);

const grouped = (number) => (number == null ? '' : Math.round(number).toLocaleString('en-US'));
/** Three digits, or the whole number if it has more. */
const rounded = (number) => (number == null || number >= 999.5 ? grouped(number) : String(+number.toPrecision(3)));
const percent = (fraction) => (fraction > 0 && fraction < 0.005 ? '<1%' : `${Math.round(100 * fraction)}%`);
const counted = (number, noun, plural = `${noun}s`) => `${rounded(number)} ${number === 1 ? noun : plural}`;
const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

function duration(seconds) {
  if (seconds >= 1) return `${rounded(seconds)} s`;
  return seconds >= 1e-3 ? `${rounded(seconds * 1e3)} ms` : `${rounded(seconds * 1e6)} µs`;
}

/** [4, 2, 1] gives "4 × 2". */
function extents(sizes) {
  return sizes.filter((_, axis) => axis === 0 || sizes.slice(axis).some((size) => size !== 1)).join(' × ');
}
