// The tiling lesson.

const kernelName = (row) => (row.kind === 'naive' ? 'naive' : `${row.kind} ${row.T}`);
const sizeChoice = (sizes, choose) => choice('Size', sizes, sizes.at(-1), choose, (n) => `n = ${n}`);

const deviceRowOf = (lesson, row) =>
  lesson.device.rows.find((other) => other.n === row.n && other.kind === row.kind && other.T === row.T);

function savingCharts(lesson, rows) {
  const timed = rows.map((row) => deviceRowOf(lesson, row)).filter(Boolean);
  return pair(
    card('Floats loaded from global memory',
      bars(rows.map((row) => ({label: kernelName(row), value: row.globalLoads})))),
    timed.length > 0 && card(`Gflop/s on ${lesson.device.gpu}`,
      bars(timed.map((row) => ({label: kernelName(row), value: row.gflops, tone: 'cool'})))));
}

function rowEvidence(lesson, row) {
  const measured = deviceRowOf(lesson, row);
  if (measured) return [evidenceTable(measured.counts), measured.whyBuildsDiffer && note(measured.whyBuildsDiffer)];
  const keys = ['globalLoads', 'globalStores', 'sharedLoads', 'sharedStores', 'barriers', 'fma'];
  const count = (key) => ({emulated: row[key], closedForm: row.matchesClosedForm ? row[key] : null});
  return evidenceTable(Object.fromEntries(keys.map((key) => [key, count(key)])));
}

function deviceArgument(lesson, row, saving) {
  const {source, gpu, verdict} = lesson.device, speed = deviceRowOf(lesson, row)?.speedVsNaive;
  if (speed == null) return source !== 'none' && verdictArgument(verdict);
  return argument(`On ${gpu}, 1/${saving} of the loads gives ${rounded(speed)} times the speed.`, sentences(verdict));
}

function tilingCounts(lesson) {
  const {rows, verdict, about} = lesson.counts;
  const best = rows.at(-1), saving = rounded(1 / best.globalLoadsVsNaive);
  const sizes = distinct(rows.map((row) => row.n)), kernels = distinct(rows.map(kernelName));
  const charts = h('div'), evidence = h('div', {id: 'evidence'});
  const chosen = {n: sizes.at(-1), kernel: kernels.at(-1)};
  const show = (change) => {
    Object.assign(chosen, change);
    const sized = rows.filter((row) => row.n === chosen.n);
    refill(charts, savingCharts(lesson, sized));
    refill(evidence, rowEvidence(lesson, sized.find((row) => kernelName(row) === chosen.kernel)));
  };
  return section('counts', 'What tiling saves',
    argument(`Tiles of ${best.T} divide the global loads by ${saving}.`, verdict),
    h('div', {class: 'controls'}, sizeChoice(sizes, (n) => show({n}))),
    charts,
    h('div', {class: 'controls'}, h('b', {}, 'Counts beside closed forms beside hardware counters'),
      choice('Kernel', kernels, chosen.kernel, (kernel) => show({kernel}))),
    evidence,
    deviceArgument(lesson, best, saving),
    method(`${about} ${lesson.device.about}`));
}

function tilingFilm({film}) {
  const {n, T} = film.grid;
  return section('film', 'One workgroup, step by step',
    prose(`A workgroup of ${T} × ${T} threads computes one block of a ${n} × ${n} product in ` +
      `${film.schedule.length} phases. Step through them, with and without the first barrier.`),
    filmPlayer(film),
    method(`${film.replay.about} That schedule is harsher than a GPU, where a thread sees its own store.`));
}

/** Speed where a GPU gave it, and otherwise the loads that each rung saves. */
function ladderChart(ladder, n) {
  const rows = ladder.rows.filter((row) => row.n === n);
  const cublas = ladder.cublas.find((row) => row.n === n);
  const stepOf = (row) => capitalized(ladder.rungs.find((rung) => rung.name === row.name).step);
  const loads = (row) => row.counts.globalLoads.emulated ?? row.counts.globalLoads.closedForm;
  if (rows.some((row) => row.gflops === null)) {
    return card('Floats loaded from global memory',
      bars(rows.map((row) => ({label: row.name, value: loads(row), detail: stepOf(row)}))));
  }
  const speedBar = ({name, gflops, fractionOfCublas: share}) =>
    ({label: name, value: gflops, text: [rounded(gflops), h('small', {}, share != null && percent(share))]});
  const speeds = rows.map((row) => ({...speedBar(row), detail: stepOf(row)}));
  if (cublas) speeds.push({...speedBar(cublas), tone: 'plain'});
  return card(cublas ? 'Gflop/s, and the share of cuBLAS' : 'Gflop/s', bars(speeds));
}

function ladderArgument({rows, verdict}) {
  const top = rows.at(-1);
  if (top.fractionOfCublas == null) return argument(verdict[0], verdict.slice(1));
  return argument(`The top rung, ${top.name}, reaches ${percent(top.fractionOfCublas)} of cuBLAS.`, verdict);
}

function tilingLadder({ladder}) {
  const view = h('div');
  const count = (key) => (row) => grouped(row.counts[key]?.emulated ?? row.counts[key]?.closedForm);
  const isEmulated = (n) => ladder.rows.some((row) => row.n === n && row.counts.fma.emulated != null);
  const show = (n) => refill(view, ladderChart(ladder, n), table(ladder.rows.filter((row) => row.n === n), [
    ['Rung', (row) => row.name, 'key'],
    ['Global loads', count('globalLoads')],
    ['Shared loads', count('sharedLoads')],
    ['Barriers', count('barriers')],
    ['Bank conflicts', count('bankConflicts')],
    timeColumn,
    [`Predicted for ${ladder.predictedFor}`, (row) => row.predictedMs && duration(row.predictedMs / 1e3)],
    ['Predicted limit', (row) => row.predictedLimit, 'text'],
    ['Right on the GPU', (row) => tick(row.ok)],
  ]), isEmulated(n) ? null : note('This size is not emulated, so its counts are the closed forms.'));
  return section('ladder', 'The ladder to cuBLAS',
    h('div', {class: 'controls'}, sizeChoice(distinct(ladder.rows.map((row) => row.n)), show)),
    view, ladderArgument(ladder), method(ladder.about));
}

/** A lesson file of the first release has no such section. */
function tilingCaches({caches}) {
  const served = (row) => ({
    label: row.name, text: grouped(row.sectors),
    parts: [{value: row.fromL1, tone: 'cool'}, {value: row.fromL2, tone: 'accent'}, {value: row.fromDram, tone: 'hot'}],
  });
  return caches && section('caches', 'Where the loads are served',
    card(`Sectors of global loads at n = ${caches.n}, as a model of the caches has them`,
      bars(caches.rows.map(served)), legend({cool: 'L1', accent: 'L2', hot: 'DRAM'})),
    verdictArgument(caches.verdict), method(caches.about));
}

function tilingLesson(lesson) {
  return [
    lessonOpening('Tiling a matrix product', 'Threads that share their operands through shared memory load far less ' +
      'from global memory. This is how it works, how it breaks, and what it buys.', lesson),
    tilingFilm(lesson), tilingCounts(lesson), tilingCaches(lesson), tilingLab(lesson), tilingLadder(lesson),
  ];
}
