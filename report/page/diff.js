// The page of `diff`. Its words come with the data, and are those of the text report.

const withArrows = (text) => text.replaceAll(' -> ', ' → ');
const toned = (tone, text) => text && h('span', {class: tone}, text);

function changedKernel({title, summary, tone, cautions, figures, lines, remarks}, index) {
  return section(`change-${index}`, h('code', {}, withArrows(title)),
    h('p', {class: tone}, `${capitalized(withArrows(summary))}.`),
    cautions.map((caution) => h('p', {class: 'warn'}, withArrows(caution))),
    remarks.length > 0 && table(remarks, [
      ['Remark', (row) => toned(row.tone, row.label), 'key'],
      ['Line', (row) => row.place, 'key'],
      ['', (row) => row.sentence, 'text'],
    ]),
    figures.length > 0 && table(figures, [
      ['', (row) => row.name, 'key'],
      ['Before', (row) => row.before],
      ['After', (row) => row.after],
      ['Change', (row) => toned(row.tone, row.change)],
    ]),
    lines.length > 0 && [h('h3', {}, 'Lines that account for it'), table(lines, [
      ['Line', (row) => withArrows(row.place), 'key'],
      ['Source', (row) => row.source && h('code', {}, row.source), 'text'],
      ['Change', (row) => toned(row.tone, withArrows(row.changes)), 'text'],
    ])]);
}

showPage(withArrows(data.title), h('h1', {}, withArrows(data.title)), data.sections.map(changedKernel),
  data.unchanged && h('p', {}, data.unchanged));
