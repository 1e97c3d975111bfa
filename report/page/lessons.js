// The page of `lesson`, and the mean, blur and architecture lessons on it.

const countColumn = (title, key) => [title, (row) => grouped(row.counts[key])];

function correctnessSection({correctness: {rows, about}}) {
  const passed = rows.filter((row) => row.ok).length;
  return section('correctness', 'Correctness', prose(about),
    h('details', {}, h('summary', {}, `${passed} of ${rows.length} launches match their reference`), table(rows, [
      ['Launch', (row) => row.name, 'text'],
      ['Outputs', (row) => grouped(row.checked)],
      ['Wrong', (row) => grouped(row.mismatches)],
      ['Largest error', (row) => rounded(row.maxErr)],
      ['Right', (row) => tick(row.ok)],
    ])));
}

/** `large` is what the lesson shows of its runs at a size that only a GPU has time for. */
function deviceSection({device}, large) {
  if (device.source === 'none') return null;
  const evidence = h('div', {id: 'evidence'});
  const show = (row) => refill(evidence, evidenceTable(row.counts), row.whyBuildsDiffer && note(row.whyBuildsDiffer));
  const pick = (event) => show(device.rows[event.target.selectedIndex]);
  show(device.rows[0]);
  const profiled = device.rows.filter((row) => row.matchesMemoryCounters != null);
  const claim = profiled.length === 0 ? 'The GPU ran these kernels, but gave no counters.'
    : `The GPU's counters confirm ${profiled.every((row) => row.matchesMemoryCounters) ? 'the' : 'not all of the'} counts.`;
  return section('device', `On ${device.gpu}`, argument(claim, sentences(device.verdict)), large?.(device.large),
    h('label', {class: 'controls'}, h('b', {}, 'Counts beside hardware counters'),
      h('select', {onchange: pick}, device.rows.map((row) => h('option', {}, row.name)))),
    evidence, device.aboutFma && note(device.aboutFma), method(device.about));
}

function meanLesson(lesson) {
  const {rows, best, shape, verdict, about} = lesson.counts;
  const sectorBar = ({name, counts}) => ({
    label: name === best ? h('b', {}, name) : name,
    text: grouped(counts.globalLoadSectors + counts.globalStoreSectors),
    parts: [{value: counts.globalLoadSectors, tone: 'accent'}, {value: counts.globalStoreSectors, tone: 'cool'}],
  });
  const large = ({rows: timed, copy, shape: size}) => table([...timed, {name: 'device-to-device copy', ...copy}], [
    [`At (${size.join(', ')})`, (row) => row.name, 'text'], timeColumn,
    ['GB/s', (row) => rounded(row.gigabytesPerSecond)],
    ['Of a copy', (row) => row.fractionOfCopy && percent(row.fractionOfCopy)],
    ['Right', (row) => tick(row.ok)],
  ]);
  return [
    lessonOpening('The mean over an axis',
      `Every kernel here loads the same floats of a (${shape.join(', ')}) tensor. ` +
      'What differs is which lane loads which, and that decides how much memory must move.', lesson),
    section('counts', 'Which mapping is best?', verdictArgument(verdict),
      card('32-byte sectors moved', bars(rows.map(sectorBar)), legend({accent: 'by loads', cool: 'by stores'})),
      table(rows, [
        ['Variant', (row) => row.name, 'text'], ['Grid', (row) => extents(row.grid)],
        ['Block', (row) => extents(row.block)],
        countColumn('Loads', 'globalLoads'), countColumn('Load requests', 'globalLoadRequests'),
        countColumn('Load sectors', 'globalLoadSectors'), countColumn('Store sectors', 'globalStoreSectors'),
      ]), method(about)),
    deviceSection(lesson, large), correctnessSection(lesson),
  ];
}

function blurLesson(lesson) {
  const {rows, verdict, about} = lesson.counts;
  const perThread = (title, key) => [title, (row) => grouped(row.perThread[key])];
  const loadBar = ({name, perThread: {globalLoads, weightLoads}}) => ({
    label: name, text: grouped(globalLoads),
    parts: [{value: globalLoads - weightLoads, tone: 'accent'}, {value: weightLoads, tone: 'hot'}],
  });
  const large = ({rows: timed, width, height}) => table(timed, [
    [`At ${width} × ${height} pixels`, (row) => row.name, 'text'], timeColumn,
    ['Speed over the first', (row) => rounded(row.speedVsByteStores)],
    ['Right', (row) => tick(row.ok)],
  ]);
  return [
    lessonOpening('A blur, and the loads that stores cause',
      'A 3 × 3 Gaussian blur of 8-bit pixels, 16 to a thread. Wider stores make it load less. Why?', lesson),
    section('counts', 'Where the loads come from', verdictArgument(verdict),
      card('Global loads of one thread', bars(rows.map(loadBar)), legend({accent: 'of pixels', hot: 'of weights'})),
      table(rows, [
        ['Variant', (row) => row.name, 'text'], perThread('Global loads', 'globalLoads'),
        perThread('Of them, weights', 'weightLoads'), perThread('Constant loads', 'constantLoads'),
        perThread('Store instructions', 'storeInstructions'),
      ]), method(about)),
    deviceSection(lesson, large), correctnessSection(lesson),
  ];
}

const EXAM_TOPICS = ['Occupancy', 'Coalescing', 'Divergence', 'Bank conflicts', 'Tensor cores'];

/** {plain: {sectors: 4}} gives [['plain.sectors', '4']]. */
function examFigures(figures, prefix = '') {
  return Object.entries(figures ?? {}).flatMap(([key, value]) => {
    if (Array.isArray(value)) return [[prefix + key, value.join(', ')]];
    if (typeof value === 'object') return examFigures(value, `${prefix}${key}.`);
    return [[prefix + key, value.toLocaleString('en-US')]];
  });
}

function examAnswer([key, {question, answer, model, counted: shown, agrees}]) {
  const byKernel = new Map(examFigures(shown));
  return h('div', {class: 'exam', id: `answer-${key}`}, h('b', {}, key), h('div', {},
    h('p', {}, question), h('p', {class: 'reply'}, answer),
    h('details', {class: 'method'},
      h('summary', {}, tick(agrees, 'A kernel counts the same', 'A kernel counts otherwise') || 'From the model alone'),
      table(examFigures(model), [['Figure', ([name]) => name, 'key'], ['Model', ([, value]) => value],
        ['Counted', ([name]) => byKernel.get(name)]]))));
}

/** For each kind of waste, what one warp was counted to pay, and what it pays once that is cured. */
function examChart(answers) {
  const figures = (key) => answers[key].counted;
  const contrast = (title, flaw, flawed, cure, cured) =>
    card(title, bars([{label: flaw, value: flawed, tone: 'hot'}, {label: cure, value: cured, tone: 'cool'}]));
  return pair(
    contrast('Sectors of one load', 'stride 8', figures('2b').sectors, 'stride 1', figures('2a').sectors),
    contrast('Cycles of one branch', 'mixed', figures('3b').cycles, 'sorted, at worst',
      largest(figures('3c').cyclesPerWarp)),
    contrast('Wavefronts of one column', '[32][32]', figures('4c').cycles, '[32][33]', figures('4c').cyclesPadded));
}

function architectureLesson(lesson) {
  const topic = (title, index) => section(`topic-${index + 1}`, `${index + 1}. ${title}`, h('div', {class: 'card'},
    Object.entries(lesson.answers).filter(([key]) => key.startsWith(index + 1)).map(examAnswer)));
  return [
    lessonOpening('Five exam topics, counted', lesson.verdict, lesson),
    h('section', {id: 'counts', class: 'thirds'}, examChart(lesson.answers)),
    EXAM_TOPICS.map(topic), deviceSection(lesson),
  ];
}

function showLessons() {
  const views = {tiling: tilingLesson, mean: meanLesson, blur: blurLesson, architecture: architectureLesson};
  const names = Object.keys(data), view = h('article');
  const chooser = choice('Lesson', names, names[0], (name) => refill(view, views[name](data[name])), capitalized);
  showPage(names.length > 1 ? 'Lessons' : capitalized(names[0]), names.length > 1 && h('nav', {}, chooser), view);
}

showLessons();
