// A kernel's source, with the cost of each line beside it. A line that ran opens to its advice, pictures and counts.

const COSTLY_SHARE = 0.25, MOST_PICTURES = 4;

const sectorsOf = (counts) => counts.globalLoadSectors + counts.globalStoreSectors;
const globalRequestsOf = (counts) => counts.globalLoadRequests + counts.globalStoreRequests;
const wavefrontsOf = (counts) => counts.sharedLoadWavefronts + counts.sharedStoreWavefronts;
const sharedRequestsOf = (counts) => counts.sharedLoadRequests + counts.sharedStoreRequests;
const hasAdvice = (line, kind) => (line.advice ?? []).some((advice) => advice.kind === kind);
const totalCost = (result) => sum(result.lines.map((line) => line.cost));

const KEYWORDS = 'auto bool break case char const constexpr continue do double else extern float for if inline ' +
  'int long return short static struct switch template typename unsigned using void volatile while';
const TOKEN = new RegExp(
  String.raw`(//.*|/\*.*?\*/)|("(?:\\.|[^"\\])*")|\b(__\w+|${KEYWORDS.replaceAll(' ', '|')})\b|\b(\d[\w.]*)`);

/** Splitting leaves the plain text and then one piece for each group of TOKEN, over and over. */
function highlighted(text) {
  const kinds = [null, 'comment', 'literal', 'keyword', 'literal'];
  return text.split(TOKEN).map((piece, index) => {
    const kind = kinds[index % kinds.length];
    return piece && kind ? h('span', {class: kind}, piece) : piece;
  });
}

const LINE_COLUMNS = [
  {title: 'sectors', hint: 'Per global request', advice: 'uncoalesced',
    cell: ({counts}) => globalRequestsOf(counts) > 0 && rounded(sectorsOf(counts) / globalRequestsOf(counts))},
  {title: 'wavefronts', hint: 'Per shared request', advice: 'bank-conflict',
    cell: ({counts}) => sharedRequestsOf(counts) > 0 && rounded(wavefrontsOf(counts) / sharedRequestsOf(counts))},
  {title: 'divergent', hint: 'Share of the branches that split their warp', advice: 'divergence',
    cell: ({counts}) => counts.branches > 0 && percent(counts.divergentBranches / counts.branches)},
  {title: 'lanes', hint: 'Active, of 32', cell: (line) => rounded(line.activeLanes)},
];

const anchorOf = (kernel, place) =>
  `line-${kernel.sources.findIndex((source) => source.file === place.file)}-${place.line}`;

function placeLink(kernel, place) {
  const id = anchorOf(kernel, place);
  const open = () => document.getElementById(id).setAttribute('open', '');
  return h('a', {href: `#${id}`, onclick: open}, `${place.file.split('/').pop()}:${place.line}`);
}

function findingCallout(finding, ...more) {
  return h('div', {class: `callout ${finding.severity === 'error' ? 'bad' : 'warn'}`},
    h('b', {}, `${finding.severity}: ${finding.kind}: `), finding.message,
    finding.count > 1 && ` (${grouped(finding.count)} times)`, more);
}

function linePictures(line) {
  const accesses = line.accesses ?? [];
  const isBlamed = (access) => hasAdvice(line, access.space === 'shared' ? 'bank-conflict' : 'uncoalesced');
  return [
    h('div', {class: 'pictures'},
      accesses.slice(0, MOST_PICTURES).map((access) => accessPicture(access, isBlamed(access)))),
    accesses.length > MOST_PICTURES && note(`It has ${counted(accesses.length - MOST_PICTURES, 'more pattern')}.`),
  ];
}

function linePanel(line, findings) {
  return h('div', {class: 'panel'},
    findings.map((finding) => findingCallout(finding)),
    line && [
      (line.advice ?? []).map((advice) =>
        h('div', {class: 'callout warn'}, h('b', {}, advice.cause), ' ', advice.cure)),
      linePictures(line),
      line.mergeableSharedLoads &&
        note('* ptxas can merge neighbouring shared loads of this line into wider ones, so a profiler may show fewer.'),
      h('p', {class: 'tally'}, Object.entries(line.counts).filter(([, count]) => count > 0).map(([key, count]) =>
        h('span', {title: data.metrics[key]}, `${key} `, h('b', {}, grouped(count))))),
    ]);
}

function lineCells(line, share, columns) {
  const cell = (column) => h('span', {class: `cell ${column.title} ${hasAdvice(line, column.advice) ? 'warn' : ''}`},
    column.cell(line), column.title === 'wavefronts' && line.mergeableSharedLoads && '*');
  return [
    h('span', {class: 'cell cost'},
      h('span', {class: 'track'}, h('i', {class: line.advice ? 'hot' : 'accent', style: `width: ${100 * share}%`})),
      h('span', {}, percent(share))),
    columns.map(cell),
  ];
}

function sourceListing(kernel, source, columns) {
  const {result} = kernel;
  const cost = totalCost(result);
  const lines = new Map(result.lines.filter((line) => line.file === source.file).map((line) => [line.line, line]));

  const row = ([number, text], index) => {
    const line = lines.get(number);
    const findings = result.findings.filter((finding) =>
      finding.sites.some((site) => site.file === source.file && site.line === number));
    const code = [h('span', {class: 'number'}, number), h('code', {}, highlighted(text.trimEnd()))];
    const skip = index > 0 && number > source.lines[index - 1][0] + 1 && h('div', {class: 'skip'}, '⋯');
    if (!line && findings.length === 0) return [skip, h('div', {class: 'row'}, code)];

    const share = ratio(line?.cost ?? 0, cost);
    const isError = findings.some((finding) => finding.severity === 'error');
    const tone = isError ? 'faulty' : findings.length > 0 || line.advice ? 'flawed' : '';
    const open = tone !== '' || (share >= COSTLY_SHARE && Boolean(line.accesses));
    return [skip, h('details', {class: `line ${tone}`, id: anchorOf(kernel, {file: source.file, line: number}), open},
      h('summary', {class: 'row'}, code, line && lineCells(line, share, columns)), linePanel(line, findings))];
  };

  const isGone = source.lines.every(([, text]) => text === '');
  return h('div', {class: 'listing'},
    h('div', {class: 'row head'},
      h('span', {class: 'path'}, source.shown, isGone && ' (the file could not be read)'),
      h('span', {class: 'cell cost', title: 'Share of all warp instructions, sectors and wavefronts'}, 'cost'),
      columns.map((column) => h('span', {class: `cell ${column.title}`, title: column.hint}, column.title))),
    source.lines.map(row));
}

function sourceSection(kernel) {
  const columns = LINE_COLUMNS.filter((column) => kernel.result.lines.some(column.cell));
  return h('section', {id: 'source'},
    kernel.sources.map((source) => sourceListing(kernel, source, columns)),
    note('Click a line for its counts and accesses. Sectors and wavefronts are per request, and each picture is of ' +
      'the costliest one. Cost adds up warp instructions, sectors and wavefronts; it is no time.'));
}
