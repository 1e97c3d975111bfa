// Runs inside a page and reads it as a user would. Each check holds what is shown against the JSON that the program
// wrote beside the page, and throws at the first difference. It shares no code with the page's own scripts.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const textOf = (selector, root = document) => root.querySelector(selector).textContent;
const numberIn = (text) => Number(/-?[\d,.]+/.exec(text)[0].replaceAll(',', ''));

function expect(holds, what) {
  if (!holds) throw new Error(what);
}
function same(shown, wanted, what) {
  expect(JSON.stringify(shown) === JSON.stringify(wanted),
    `${what}: ${JSON.stringify(shown)}, not ${JSON.stringify(wanted)}`);
}
/** The page shows three digits. */
function near(text, wanted, what) {
  expect(Math.abs(numberIn(text) - wanted) <= 0.005 * Math.abs(wanted), `${what}: ${text}, not ${wanted}`);
}

async function until(holds) {
  while (!holds()) await new Promise((resolve) => setTimeout(resolve, 5));
}

function press(group, label) {
  all(`[aria-label="${group}"] button`).find((button) => button.textContent.startsWith(label)).click();
}

function rowsOf(table) {
  const titles = all('th', table).map((cell) => cell.textContent);
  return all('tbody tr', table).map((row) =>
    Object.fromEntries(all('td', row).map((cell, i) => [titles[i], cell.textContent])));
}

function checkEvidence(selector, counts) {
  const sources = {emulated: 'Emulated', closedForm: 'Closed form', measured: 'GPU, ptxas -O0',
    measuredOptimized: 'GPU, optimized'};
  const rows = rowsOf(document.querySelector(`${selector} table`));
  for (const [key, count] of Object.entries(counts)) {
    for (const [source, figure] of Object.entries(count).filter(([, value]) => value > 0)) {
      same(numberIn(rows.find((row) => row.Count === key)[sources[source]]), figure, `${key} ${source}`);
    }
  }
}

function checkBars(root, wanted, what) {
  const shown = all('.bar > .figure', root).map((cell) => cell.firstChild.textContent);
  same(shown.length, wanted.length, `the bars of ${what}`);
  for (const [index, figure] of wanted.entries()) near(shown[index], figure, what);
}

function checkDiff({kernels: [kernel]}) {
  const [remarks, figures, lines] = all('table').map(rowsOf);
  expect(kernel.gone.length > 0 && kernel.lines.length > 0, 'nothing changed');
  same(remarks.length, kernel.gone.length + kernel.new.length, 'the remarks');
  for (const [key, {before, after}] of Object.entries(kernel.counts).filter(([name]) => !name.includes('.'))) {
    const row = figures.find((each) => each[''] === key);
    same([numberIn(row.Before), numberIn(row.After)], [before, after], key);
  }
  same(lines.map((row) => row.Source), kernel.lines.map((line) => line.after.text), 'the lines');
}

function checkLayout(dark) {
  const {scrollWidth, clientWidth} = document.documentElement;
  expect(scrollWidth <= clientWidth, `the page is ${scrollWidth} wide in a window of ${clientWidth}`);
  same(numberIn(getComputedStyle(document.body).backgroundColor.split(',')[0]) < 128, dark, 'darkness');
  const slip = /undefined|\[object|\bnull\b|\bfalse\b/.exec(document.body.innerText);
  expect(!slip, `the page says ${slip}`);
  expect(!/="[^"]*(NaN|Infinity|undefined)/.test(document.querySelector('main').innerHTML), 'a shape has no place');
}

function checkLine(line, result) {
  const shown = all('.line').find((each) => textOf('.number', each) === String(line.line) &&
    line.file.endsWith(textOf('.path', each.closest('.listing')).replace(/ \(the file.*/, '')));
  const wasOpen = shown.open;
  if (!wasOpen) shown.firstChild.click();
  const tally = all('.tally span', shown).map((span) => span.textContent.split(' ')).map(([key, text]) =>
    [key, numberIn(text)]);
  same(tally, Object.entries(line.counts).filter(([, count]) => count > 0), `line ${line.line}`);
  near(textOf('.lanes', shown), line.activeLanes, 'active lanes');
  same(all('.wavefronts', shown).some((cell) => cell.textContent.endsWith('*')),
    Boolean(line.mergeableSharedLoads), 'the mark of merged loads');

  const findings = result.findings.filter(({sites}) =>
    sites.some((site) => site.file === line.file && site.line === line.line));
  for (const said of [...(line.advice ?? []).map(({cause}) => cause), ...findings.map(({message}) => message)]) {
    expect(wasOpen && textOf('.panel', shown).includes(said), `line ${line.line} hides "${said}"`);
  }
  (line.accesses ?? []).filter(({space}) => space !== 'constant').forEach(({space, sample}, index) => {
    const picture = all('.access', shown)[index];
    const drawn = space === 'global'
      ? all('.sector', picture).length
      : Math.max(...all('.bank text', picture).map((label) => Number(label.textContent)));
    // A wide shared access is served a part of the warp at a time, so it may take more turns than any bank has words.
    const isServedInParts = space === 'shared' && sample.bytes > 4;
    expect(drawn === sample.transfers || (isServedInParts && drawn > 0 && drawn < sample.transfers),
      `the picture of line ${line.line}: ${drawn}, not ${sample.transfers}`);
    same(all('.lane', picture).length, sample.addresses.filter((address) => address !== null).length, 'its lanes');
  });
}

function checkKernel(result) {
  same(textOf('h1'), result.kernel, 'the title');
  checkEvidence('#counts',
    Object.fromEntries(Object.entries(result.counts).map(([key, emulated]) => [key, {emulated}])));
  if (result.device.counts) checkEvidence('#counts', result.device.counts);
  expect(result.lines.length > 0, 'no line ran');
  for (const line of result.lines) checkLine(line, result);

  const {occupancy, roofline, prediction} = result;
  // A kernel that a fault has stopped has no prediction.
  const limits = Object.values(prediction?.limits ?? {}).filter((alone) => alone >= prediction.microseconds / 50);
  same(all('#prediction .bar').length, limits.length, 'limits of the prediction');
  same(all('.memory-path .stage').length, prediction ? 4 : 0, 'stages of the memory path');
  same(all('.slots .accent').length, occupancy.warpsPerSm, 'warp slots');
  checkBars(document.querySelector('#fit'), Object.values(occupancy.limits), 'limits');
  const intensities = [roofline?.intensity].filter((intensity) => intensity > 0);
  same(all('.spot').length, intensities.length, 'spots on the roofline');
  for (const [index, intensity] of intensities.entries()) {
    near(all('.position')[index].textContent, intensity, 'intensity');
  }
}

/** Each line has advice. The last one costs most, and so the strip links to it. */
async function checkLongListing(count) {
  expect(all('.line').length <= 200 && all('.access').length <= 24, 'too much is drawn at first');
  expect(textOf('.listing').includes(`copy ${count / 2}`), 'a search would miss a line');
  document.querySelector('.answers a').click();
  const last = all('.line').at(-1);
  same([numberIn(textOf('.number', last)), last.open], [count, true], 'the linked line');

  const middle = all('.stretch')[all('.stretch').length >> 1];
  middle.scrollIntoView();
  await until(() => all('.line', middle).length > 0);
  const [line] = all('.line', middle);
  same([line.open, all('.access', line).length], [false, 0], 'a closed line');
  line.open = true;
  await until(() => all('.sector', line).length === 32);
}

function checkProgram({kernels, findings}) {
  same(all('#program .callout.bad').length, findings.length, "the host's findings");
  expect(kernels.length > 1, 'there is nothing to choose');
  for (const result of kernels) {
    press('Kernel', result.kernel);
    checkKernel(result);
  }
}

function checkFilm({replay, grid}) {
  const [back, next] = ['back', 'next'].map((id) => document.getElementById(id));
  const lane = (id) => ({sum: numberIn(textOf(`#${id} .sum`)), sees: all(`#${id} .tile`)[2].textContent,
    wrong: textOf(`#${id} .wrong`).includes('right') ? 0 : numberIn(textOf(`#${id} .wrong`))});
  const stepOf = ({sum, visible, wrong}) => ({sum, sees: visible === null ? '0' : `A${visible + 1}`, wrong});
  expect(back.disabled, 'the film does not begin at its start');
  for (const step of replay.tiled) {
    same(lane('tiled'), stepOf(step), `phase ${step.phase} ${step.action}`);
    const twin = replay.stale.find(({phase, action}) => phase === step.phase && action === step.action);
    if (step.action !== 'barrier') same(lane('stale'), stepOf(twin), `stale phase ${step.phase} ${step.action}`);
    next.click();
  }
  expect(next.disabled, 'the film does not end');
  same([lane('tiled').wrong, lane('stale').wrong], [0, grid.invocationsPerWorkgroup], 'wrong sums at the end');
  same([textOf('#tiled .terms'), textOf('#stale .terms')],
    ['A1·B1 + A2·B2 + A3·B3 + A4·B4', '0 + A1·B1 + A2·B2 + A3·B3'], 'terms');
  back.click();
  same(lane('tiled'), stepOf(replay.tiled.at(-2)), 'a step back');
}

/** Nothing of a verdict is lost, and it stands under a short claim. */
function checkArgument(selector, verdict) {
  const shown = all(`${selector} .argument p`).map((part) => part.textContent).join(' ');
  expect(shown.includes([verdict].flat().join(' ').replaceAll('`', '')), `${selector} lacks a part of its verdict`);
  expect(textOf(`${selector} .claim`).length < 160, `${selector} has a long claim`);
}

/** Presses the lab's button, awaits `meanwhile`, and gives the rows that stand when the lab has ended. */
async function labRows(meanwhile) {
  const start = document.getElementById('lab-run');
  start.click();
  await meanwhile?.();
  await until(() => !start.disabled);
  return rowsOf(document.getElementById('lab'));
}

async function checkLab(lesson) {
  const said = () => textOf('#lab [role="status"]'), results = (rows, name) =>
    rows.filter((row) => row.Kernel.startsWith(name)).map((row) => row.Result);
  const rows = await labRows(), adapter = /^Done, on (.*swiftshader.*)\.$/i.exec(said())?.[1];
  expect(adapter, said());
  same(rows.length, 5 * lesson.settings.sizes.length, 'the rows of the lab');
  for (const {n, kind, T, globalLoads} of lesson.counts.rows) {
    const row = rows.find((each) => each.n === `${n}` && each.Kernel === (kind === 'naive' ? kind : `${kind} ${T}`));
    same([row.Result, numberIn(row['Global loads'])], ['✓ right', globalLoads], `${kind} ${T} at ${n}`);
    expect(row[`Time on ${adapter}`], 'a time is missing');
  }
  expect(results(rows, 'stale').some((result) => result.includes('wrong')), 'no stale kernel went wrong');

  const firstRow = () => until(() => all('#lab td').length > 0);
  const stopped = await labRows(() => firstRow().then(() => document.getElementById('lab-stop').click()));
  expect(said().startsWith('Stopped') && stopped.length < rows.length, said());

  const {GPUAdapter: {prototype: adapters}, GPUBuffer: {prototype: buffers}} = globalThis;
  const {requestDevice} = adapters, {getMappedRange} = buffers;
  let device;
  adapters.requestDevice = function () {
    device = requestDevice.call(this);
    return device;
  };
  const beforeLoss = await labRows(() => firstRow().then(async () => (await device).destroy()));
  expect(said().includes('lost') && beforeLoss.length > 0 && beforeLoss.length < rows.length, said());

  buffers.getMappedRange = function () {
    const values = new Float32Array(getMappedRange.call(this).slice(0));
    values[77] += 0.001;
    values[78] = NaN;
    return values.buffer;
  };
  same(results(await labRows(), 'naive'),
    lesson.settings.sizes.map((n) => `✗ 2 of ${(n * n).toLocaleString('en-US')} wrong`), 'planted errors');

  navigator.gpu.requestAdapter = async () => null;
  same([await labRows(), said().includes('no WebGPU')], [[], true], 'the lab without an adapter');
}

function checkTiling(lesson) {
  checkArgument('#counts', lesson.counts.verdict);
  checkArgument('#ladder', lesson.ladder.verdict);
  checkFilm(lesson.film);
  for (const row of lesson.counts.rows) {
    all('#counts [aria-label="Size"] button').find((button) => button.textContent === `n = ${row.n}`).click();
    press('Kernel', row.kind === 'naive' ? 'naive' : `tiled ${row.T}`);
    const measured = lesson.device.rows.find(({n, kind, T}) => n === row.n && kind === row.kind && T === row.T);
    checkEvidence('#evidence',
      measured?.counts ?? {globalLoads: {emulated: row.globalLoads, closedForm: row.globalLoads}});
  }
  for (const button of all('#ladder .choice button')) {
    button.click();
    const rows = [...lesson.ladder.rows, ...lesson.ladder.cublas].filter(({n}) => n === numberIn(button.textContent));
    checkBars(document.querySelector('#ladder'), rows.map((row) => row.gflops ?? row.counts.globalLoads.closedForm),
      'the ladder');
  }
}

function checkCounters({device}) {
  const select = document.querySelector('#device select');
  same(select === null, device.source === 'none', 'the absence of counters');
  if (select) checkArgument('#device', device.verdict);
  for (const [index, row] of select ? device.rows.entries() : []) {
    select.selectedIndex = index;
    select.dispatchEvent(new Event('change'));
    checkEvidence('#evidence', row.counts);
  }
}

function checkMean(lesson) {
  checkArgument('#counts', lesson.counts.verdict);
  checkBars(document.querySelector('#counts'),
    lesson.counts.rows.map(({counts}) => counts.globalLoadSectors + counts.globalStoreSectors), 'sectors');
  same(rowsOf(document.querySelector('#counts table')).map((row) => numberIn(row['Load requests'])),
    lesson.counts.rows.map(({counts}) => counts.globalLoadRequests), 'requests');
  checkCounters(lesson);
}

function checkBlur(lesson) {
  checkArgument('#counts', lesson.counts.verdict);
  checkBars(document.querySelector('#counts'), lesson.counts.rows.map(({perThread}) => perThread.globalLoads), 'loads');
  same(rowsOf(document.querySelector('#correctness table')).length, lesson.correctness.rows.length, 'checked launches');
  checkCounters(lesson);
}

function checkArchitecture(lesson) {
  for (const [key, {answer}] of Object.entries(lesson.answers)) same(textOf(`#answer-${key} .reply`), answer, key);
  near(textOf('#counts .bar .figure'), lesson.answers['2b'].counted.sectors, 'the chart');
  checkCounters(lesson);
}

/** `text` was put in every name, path, source line and message. */
function checkStaysText(text) {
  same([all('script').length, all('img').length, window.broken], [2, 0, undefined], 'elements');
  for (const selector of ['title', 'h1', '.path', '.line code', '.access figcaption', '#findings', '#printed',
    '#fit h2']) {
    expect(textOf(selector).includes(text), `${selector} lost its text`);
  }
}
