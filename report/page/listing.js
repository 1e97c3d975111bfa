// A kernel's source, with the cost of each line beside it. A line that ran opens to its advice, pictures and counts.
// Those are drawn when it opens, and a long listing a stretch at a time as it comes into view.

const COSTLY_SHARE = 0.25, MOST_PICTURES = 4, MOST_OPEN_LINES = 12, STRETCH_LINES = 50;

const sectorsOf = (counts) => counts.globalLoadSectors + counts.globalStoreSectors;
const globalRequestsOf = (counts) => counts.globalLoadRequests + counts.globalStoreRequests;
const wavefrontsOf = (counts) => counts.sharedLoadWavefronts + counts.sharedStoreWavefronts;
const sharedRequestsOf = (counts) => counts.sharedLoadRequests + counts.sharedStoreRequests;
const hasAdvice = (line, kind) => (line.advice ?? []).some((advice) => advice.kind === kind);
const weightOf = (line) => line.microseconds ?? line.cost;
const totalCost = (result) => sum(result.lines.map(weightOf));
/** Those of the normal build, where they were predicted. */
const builtCounts = (line) => line.optimized ?? line.counts;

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
    cell: (counts) => globalRequestsOf(counts) > 0 && rounded(sectorsOf(counts) / globalRequestsOf(counts))},
  {title: 'wavefronts', hint: 'Per shared request', advice: 'bank-conflict',
    cell: (counts) => sharedRequestsOf(counts) > 0 && rounded(wavefrontsOf(counts) / sharedRequestsOf(counts))},
  {title: 'divergent', hint: 'Share of the branches that split their warp', advice: 'divergence',
    cell: (counts) => counts.branches > 0 && percent(counts.divergentBranches / counts.branches)},
  {title: 'lanes', hint: 'Active, of 32', cell: (_, line) => rounded(line.activeLanes)},
];

const anchorOf = (kernel, place) =>
  `line-${kernel.sources.findIndex((source) => source.file === place.file)}-${place.line}`;

/** For the anchor of each line on show, what draws its stretch. */
const stretchDrawers = new Map();

function placeLink(kernel, place) {
  const id = anchorOf(kernel, place);
  const open = () => {
    stretchDrawers.get(id)();
    document.getElementById(id).setAttribute('open', '');
  };
  return h('a', {href: `#${id}`, onclick: open}, `${place.file.split('/').pop()}:${place.line}`);
}

function findingCallout(finding, ...more) {
  return h('div', {class: `callout ${finding.severity === 'error' ? 'bad' : 'warn'}`},
    h('b', {}, `${finding.severity}: ${finding.kind}: `), finding.message,
    finding.count > 1 && ` (${grouped(finding.count)} times)`, more);
}

function linePictures(line) {
  const accesses = (line.accesses ?? []).filter((access) => access.space !== 'constant');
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
        h('div', {class: 'callout warn'}, h('b', {}, advice.cause), ' ', advice.cure,
          advice.saving != null && ` That is predicted to save about ${percent(Math.min(advice.saving, 0.99))}.`,
          advice.inlining &&
            ` The access is at ${advice.inlining.map(({file, line: at}) => `${file}:${at}`).join(', inlined at ')}.`)),
      linePictures(line),
      line.mergeableSharedLoads &&
        note('* ptxas merges neighbouring shared loads of this line. The pictures show them merged.'),
      h('p', {class: 'tally'}, Object.entries(line.counts).filter(([, count]) => count > 0).map(([key, count]) =>
        h('span', {title: data.metrics[key]}, `${key} `, h('b', {}, grouped(count))))),
    ]);
}

function lineCells(line, share, columns) {
  const cell = (column) => h('span', {class: `cell ${column.title} ${hasAdvice(line, column.advice) ? 'warn' : ''}`},
    column.cell(builtCounts(line), line), column.title === 'wavefronts' && line.mergeableSharedLoads && '*');
  return [
    h('span', {class: 'cell cost'},
      h('span', {class: 'track'}, h('i', {class: line.advice ? 'hot' : 'accent', style: `width: ${100 * share}%`})),
      h('span', {}, percent(share))),
    columns.map(cell),
  ];
}

/** Gives a function that calls `work` the first time only. */
function once(work) {
  let isDone = false;
  return () => {
    if (!isDone) work();
    isDone = true;
  };
}

/** Maps the anchor of each line that ran or has a finding to {line, findings, share, tone, open}. */
function lineFacts(kernel) {
  const {result} = kernel, cost = totalCost(result);
  const facts = new Map(result.lines.map((line) =>
    [anchorOf(kernel, line), {line, findings: [], share: ratio(weightOf(line), cost), tone: line.advice ? 'flawed' : ''}]));
  for (const finding of result.findings) {
    for (const id of distinct(finding.sites.map((site) => anchorOf(kernel, site)))) {
      const fact = facts.get(id) ?? facts.set(id, {findings: [], share: 0}).get(id);
      fact.findings.push(finding);
      if (fact.tone !== 'faulty') fact.tone = finding.severity === 'error' ? 'faulty' : 'flawed';
    }
  }
  const urgency = ({tone, findings, share}) => (tone === 'faulty') + (findings.length > 0) + share;
  const notable = [...facts.values()].filter(({tone, share, line}) => tone || (share >= COSTLY_SHARE && line.accesses));
  for (const fact of notable.sort((a, b) => urgency(b) - urgency(a)).slice(0, MOST_OPEN_LINES)) fact.open = true;
  return facts;
}

function lineDetails(id, code, {line, findings, share, tone, open}, columns) {
  const fill = once(() => details.append(linePanel(line, findings)));
  // A click comes before the line opens, and `toggle` only after it.
  const details = h('details', {class: `line ${tone}`, id, open, ontoggle: fill},
    h('summary', {class: 'row', onclick: fill}, code, line && lineCells(line, share, columns)));
  if (open) fill();
  return details;
}

/** Until it is drawn a stretch is plain text, which the browser's search can find. */
function stretch(lines, row, isFirst) {
  const node = h('div', {class: 'stretch', style: `--lines: ${lines.length}`},
    h('pre', {}, lines.map(({text}) => text).join('\n')));
  const draw = once(() => {
    watcher.disconnect();
    refill(node, lines.map(row)).classList.add('drawn');
  });
  const watcher = new IntersectionObserver((changes) => changes.some((change) => change.isIntersecting) && draw(),
    {rootMargin: '100%'});
  watcher.observe(node);
  for (const {id} of lines) stretchDrawers.set(id, draw);
  if (isFirst) draw();
  return node;
}

function sourceListing(kernel, source, facts, columns) {
  const lines = source.lines.map(([number, text], index) => ({
    number, text: text.trimEnd(), id: anchorOf(kernel, {file: source.file, line: number}),
    followsGap: index > 0 && number > source.lines[index - 1][0] + 1,
  }));
  const row = ({number, text, id, followsGap}) => {
    const code = [h('span', {class: 'number'}, number), h('code', {}, highlighted(text))];
    return [followsGap && h('div', {class: 'skip'}, '⋯'),
      facts.has(id) ? lineDetails(id, code, facts.get(id), columns) : h('div', {class: 'row'}, code)];
  };
  const stretches = range(Math.ceil(lines.length / STRETCH_LINES)).map((index) =>
    stretch(lines.slice(index * STRETCH_LINES, (index + 1) * STRETCH_LINES), row, index === 0));

  const isGone = source.lines.every(([, text]) => text === '');
  return h('div', {class: 'listing'},
    h('div', {class: 'row head'},
      h('span', {class: 'path'}, source.shown, isGone && ' (the file could not be read)'),
      h('span', {class: 'cell cost'}, kernel.result.prediction ? 'time' : 'cost'),
      columns.map((column) => h('span', {class: `cell ${column.title}`, title: column.hint}, column.title))),
    stretches);
}

function sourceSection(kernel) {
  const columns = LINE_COLUMNS.filter((column) => kernel.result.lines.some((line) => column.cell(builtCounts(line), line)));
  const facts = lineFacts(kernel);
  return h('section', {id: 'source'},
    kernel.sources.map((source) => sourceListing(kernel, source, facts, columns)),
    note('Click a line for its counts and accesses. Sectors and wavefronts are per request, and each picture is of ' +
      `the costliest one. ${kernel.result.prediction
        ? 'Time is the share of the predicted time.'
        : 'Cost adds up warp instructions, sectors and wavefronts; it is no time.'}`));
}
