// The parts that every page is made of.

function themeSwitch() {
  const root = document.documentElement;
  const preference = matchMedia('(prefers-color-scheme: dark)');
  const follow = () => (root.dataset.theme = preference.matches ? 'dark' : 'light');
  const flip = () => (root.dataset.theme = root.dataset.theme === 'dark' ? 'light' : 'dark');
  preference.addEventListener('change', follow);
  follow();
  return h('button', {class: 'theme', 'aria-label': 'Switch between light and dark', onclick: flip});
}

function showPage(title, ...content) {
  document.title = `${title} · warpcount`;
  const mark = h('span', {class: 'mark'}, range(4).map(() => h('i')));
  document.body.append(h('header', {class: 'masthead'}, mark, 'warpcount', themeSwitch()), h('main', {}, content));
}

/** Names in `backticks` are set as code. */
function prose(text, attributes = {}) {
  return h('p', attributes, text.split('`').map((part, index) => (index % 2 ? h('code', {}, part) : part)));
}

const note = (text) => prose(text, {class: 'note'});
const method = (text) => h('details', {class: 'method'}, h('summary', {}, 'How these figures were taken'), note(text));
const section = (id, title, ...content) => h('section', {id}, h('h2', {}, title), content);
const card = (title, ...content) => h('div', {class: 'card'}, h('h3', {}, title), content);
const pair = (...cards) => h('div', {class: 'pair'}, cards);

/** Blank where the question was not put. */
function tick(holds, yes = 'yes', no = 'no') {
  return holds == null ? '' : h('span', {class: holds ? 'good' : 'bad'}, holds ? `✓ ${yes}` : `✗ ${no}`);
}

/**
 * A column is [title, cell(row), class], and holds figures unless its class says otherwise.
 * A column with nothing in it is left out.
 */
function table(rows, columns) {
  const filled = columns
    .map(([title, cell, kind]) => ({title, kind: kind ?? 'figure', cells: rows.map((row) => cell(row) ?? '')}))
    .filter((column) => column.cells.some((cell) => cell !== ''));
  const head = h('tr', {}, filled.map((column) => h('th', {class: column.kind, scope: 'col'}, column.title)));
  const body = rows.map((_, i) => h('tr', {}, filled.map((column) => h('td', {class: column.kind}, column.cells[i]))));
  return h('div', {class: 'scroll'}, h('table', {}, h('thead', {}, head), h('tbody', {}, body)));
}

/** A bar is {label, value, text, tone, detail}. In place of `value`, `parts` stacks several {value, tone}. */
function bars(items) {
  const partsOf = (item) => item.parts ?? [item];
  const most = largest(items.map((item) => sum(partsOf(item).map((part) => part.value))));
  const fill = (part) =>
    part.value > 0 && h('i', {class: part.tone ?? 'accent', style: `width: ${100 * ratio(part.value, most)}%`});
  return h('div', {class: 'bars'}, items.map((item) =>
    h('div', {class: 'bar'},
      h('span', {class: 'label'}, item.label),
      h('span', {class: 'track'}, partsOf(item).map(fill)),
      h('span', {class: 'figure'}, item.text ?? rounded(item.value)),
      item.detail && h('span', {class: 'detail'}, item.detail))));
}

function legend(tones) {
  return h('p', {class: 'legend'},
    Object.entries(tones).map(([tone, name]) => h('span', {}, h('i', {class: tone}), name)));
}

/** Buttons, of which one is pressed. `choose` is called at once with the first choice, and again on each click. */
function choice(name, options, first, choose, label = String) {
  const press = (chosen) => {
    for (const [index, button] of buttons.entries()) button.setAttribute('aria-pressed', options[index] === chosen);
    choose(chosen);
  };
  const buttons = options.map((option) => h('button', {onclick: () => press(option)}, label(option)));
  press(first);
  return h('div', {class: 'choice', role: 'group', 'aria-label': name}, buttons);
}

/** Each count from every source that has it. `counts` maps a key to {emulated, closedForm, measured...}. */
function evidenceTable(counts, describe = () => '') {
  const beside = (source) => ([, count]) => {
    if (count[source] == null) return '';
    if (count.emulated == null) return grouped(count[source]);
    return h('span', {class: count[source] === count.emulated ? 'same' : 'differs'}, grouped(count[source]));
  };
  return table(Object.entries(counts).filter(([, count]) => Object.values(count).some(Boolean)), [
    ['Count', ([key]) => key, 'key'],
    ['Emulated', ([, count]) => grouped(count.emulated)],
    ['Closed form', beside('closedForm')],
    ['GPU, ptxas -O0', beside('measured')],
    ['GPU, optimized', beside('measuredOptimized')],
    ['', ([key]) => describe(key), 'remark'],
  ]);
}
