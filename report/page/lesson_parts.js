// What the lessons have in common.

const timeColumn = ['Time', (row) => row.medianMs && duration(row.medianMs / 1e3)];

function deviceNote(device) {
  if (device.source === 'none') return note('No GPU has measured this, so there are no times and no counters.');
  return note(`GPU figures were ${device.source} on ${device.gpu}, with driver ${device.driver}, on ${device.date}.`);
}

function lessonOpening(title, lead, lesson) {
  return [h('h1', {}, title), prose(lead, {class: 'lead'}), deviceNote(lesson.device)];
}

const sentences = (text) => text.split(/(?<=\.) /);

/** A claim, and below it a list of its evidence. */
function argument(claim, evidence) {
  return h('div', {class: 'argument'},
    prose(claim, {class: 'claim'}), h('ul', {}, evidence.map((item) => h('li', {}, prose(item)))));
}

/** For a verdict that opens with its claim. */
function verdictArgument(verdict) {
  const [claim, ...evidence] = sentences(verdict);
  return argument(claim, evidence);
}
