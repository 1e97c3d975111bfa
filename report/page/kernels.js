// The page of `run`, `compare` and `exec`.

/** A library's template arguments may fill pages, so the style cuts a name short. */
const kernelName = ({kernel}) => h('code', {class: 'name', title: kernel}, kernel);

function launchHeading(result) {
  const {launch} = result;
  const sharedBytes = launch.staticSharedBytes + launch.dynamicSharedBytes;
  const facts = [
    `grid ${extents(launch.grid)}`,
    `block ${extents(launch.block)}`,
    sharedBytes > 0 && `${counted(sharedBytes, 'byte')} shared`,
    launch.schedule !== 'lockstep' && `schedule ${launch.schedule}`,
    result.launches > 1 && `summed over ${grouped(result.launches)} launches`,
    `emulated in ${duration(result.emulationSeconds)}`,
  ];
  const workgroups = launch.grid.reduce((product, size) => product * size);
  const warnings = [
    launch.partial &&
      `The result is partial: ${grouped(result.counts.workgroups)} of ${grouped(workgroups)} workgroups ran.`,
    result.checks === 'off' && 'The checks were off, so races and undefined values went unseen.',
    result.checks === 'incomplete' && 'The checks are incomplete, so there may be more to find.',
    result.allowed && `${counted(result.allowed.length, 'finding')} allowed: ` +
      `${distinct(result.allowed.map((finding) => finding.kind)).join(', ')}.`,
    ...(result.warnings ?? []),
  ];
  return [
    h('div', {class: 'title'}, h('h1', {}, kernelName(result)),
      h('p', {class: 'facts'}, facts.filter(Boolean).join(' · '))),
    warnings.map((warning) => warning && h('div', {class: 'callout warn'}, warning)),
  ];
}

function findingsSection(kernel) {
  const party = (site) =>
    h('li', {}, placeLink(kernel, site), ` in block (${site.block.join(', ')}), thread (${site.thread.join(', ')})`);
  const {findings} = kernel.result;
  return findings.length > 0 &&
    h('section', {id: 'findings'},
      findings.map((finding) => findingCallout(finding, h('ul', {}, finding.sites.map(party)))));
}

function comparisonRow(comparison) {
  const {buffer, reference, firstMismatch: first} = comparison;
  const rule = comparison.rule === 'bits'
    ? 'bit for bit'
    : `within rtol ${comparison.rtol} and atol ${comparison.atol}`;
  const outcome = first
    ? `${grouped(comparison.mismatches)} of ${grouped(comparison.elements)} differ, first ${first.element} = ` +
      `${first.actual} against ${first.reference}`
    : counted(comparison.elements, 'element');
  return {ok: comparison.ok, demand: `${buffer} matches ${reference} ${rule}`, outcome};
}

function checksSection({device, expectations = [], requirements = []}) {
  const rows = [
    ...[...(device.outputs ?? []), ...expectations].map(comparisonRow),
    ...requirements.map(({ok, condition, outcome}) => ({ok, demand: condition, outcome})),
  ];
  return rows.length > 0 && h('section', {id: 'checks'}, table(rows, [
    ['Result', (row) => tick(row.ok, 'ok', 'failed'), 'key'],
    ['Check', (row) => row.demand, 'text'],
    ['', (row) => row.outcome, 'text'],
  ]));
}

function countsSection({counts, device}) {
  const evidence = Object.entries(counts).map(([key, emulated]) => [key, {...device.counts?.[key], emulated}]);
  const time = device.medianMs != null && [' took ', h('b', {}, duration(device.medianMs / 1e3)),
    ` a launch (the median; from ${duration(device.minMs / 1e3)} to ${duration(device.maxMs / 1e3)})`];
  return section('counts', device.gpu ? 'Counts, beside a GPU' : 'Counts',
    device.gpu && h('p', {}, `${device.gpu}, with driver ${device.driver},`, time, `, on ${device.date}.`),
    evidenceTable(Object.fromEntries(evidence), (key) => data.metrics[key]),
    device.countersMissing && note(device.countersMissing));
}

function kernelView(kernel) {
  const {result} = kernel;
  return [
    launchHeading(result),
    summaryStrip(kernel),
    findingsSection(kernel),
    checksSection(result),
    sourceSection(kernel),
    result.prediction && predictionSection(result),
    result.occupancy && section('fit', `On a model of the ${result.occupancy.gpu}`,
      pair(occupancyCard(result.occupancy), rooflineCard(result))),
    countsSection(result),
    result.printed && section('printed', 'What the kernel printed', h('pre', {class: 'scroll'}, result.printed)),
  ];
}

/** Opens on the costliest kernel with a finding, or else with advice, or else of all. */
function kernelChooser(kernels, view) {
  const costs = new Map(kernels.map((kernel) => [kernel, totalCost(kernel.result)]));
  const cost = sum([...costs.values()]);
  const byCost = [...kernels].sort((a, b) => costs.get(b) - costs.get(a));
  const label = (kernel) => {
    const {findings, lines, launch, launches} = kernel.result;
    const share = percent(ratio(costs.get(kernel), cost));
    const advised = lines.filter((line) => line.advice).length;
    return [kernelName(kernel.result),
      kernels.some((other) => other !== kernel && other.result.kernel === kernel.result.kernel) &&
        h('small', {}, `grid ${launch.grid.join('×')}, block ${launch.block.join('×')}`),
      h('small', {}, `${share} of the cost, ${counted(launches, 'launch', 'launches')}`),
      findings.length > 0 && h('small', {class: 'bad'}, counted(findings.length, 'finding')),
      advised > 0 && h('small', {class: 'warn'}, `advice on ${counted(advised, 'line')}`)];
  };
  const first = byCost.find((kernel) => kernel.result.findings.length > 0) ??
    byCost.find((kernel) => kernel.result.lines.some((line) => line.advice)) ?? byCost[0];
  return h('nav', {class: 'kernels'},
    choice('Kernel', byCost, first, (kernel) => refill(view, kernelView(kernel)), label));
}

/** What `exec` has to say that belongs to no counted kernel. */
function programNotices({findings, remarks}) {
  const place = (site) => h('li', {}, `${site.file}:${site.line}`);
  return h('section', {id: 'program'},
    findings.map((finding) => findingCallout(finding, h('ul', {}, finding.sites.map(place)))),
    remarks.split('\n').filter(Boolean).map((remark) => h('div', {class: 'callout warn'}, remark)));
}

function showKernels({kernels, program}) {
  const notices = program && programNotices(program);
  if (kernels.length === 0) return showPage('No kernel', h('h1', {}, 'No kernel was counted'), notices);
  if (kernels.length === 1) return showPage(kernels[0].result.kernel, notices, kernelView(kernels[0]));
  const view = h('div');
  return showPage(counted(kernels.length, 'kernel'), notices, kernelChooser(kernels, view), view);
}

showKernels(data);
