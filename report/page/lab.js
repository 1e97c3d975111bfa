// The tiling lesson's lab: its kernels on the reader's own GPU, beside the counts and the recorded GPU.

const NO_WEBGPU = 'This browser offers no WebGPU, so the lab cannot run here. The rest of the page does not need it.';

const LAB_METHOD = 'The kernels are those of the lesson, written in WGSL, on the same inputs. Each result is first ' +
  `held to the float64 product under the lesson's bound: all of it up to n = ${WHOLE_CHECK_UP_TO}, and its first ` +
  `${ROWS_CHECKED_ABOVE} rows above that. A time is the median of ${LAB_REPEATS} launches after ${LAB_WARMUPS} ` +
  'warm-up, from submitting one until the browser calls it done. It includes that overhead, which decides the small ' +
  'sizes, and which the recorded times leave out. The loads were counted in the CUDA kernels.';

function labKernels({lab}) {
  const correct = lab.kernels.map(([kind, T]) => ({kind, T}));
  return [...correct, ...correct.filter(({kind}) => kind === 'tiled').map(({T}) => ({kind: 'stale', T}))];
}

function labOutcome({kind, n, check: {rows, checked, wrong}}) {
  const part = rows < n && h('small', {}, ` in the first ${rows} rows`);
  if (wrong === 0 && kind === 'stale') return [h('span', {class: 'warn'}, 'right, by luck'), part];
  return [tick(wrong === 0, 'right', `${grouped(wrong)} of ${grouped(checked)} wrong`), part];
}

function labTable(lesson, adapter, rows) {
  const twin = (others, row, like = row) =>
    others.find(({n, kind, T}) => n === row.n && kind === like.kind && T === like.T);
  const time = (row) => (row?.medianMs == null ? '' : row.medianMs > 0 ? duration(row.medianMs / 1e3) : 'too short');
  // A browser's clock is coarse, and may give 0.
  const overTime = (row, amount) => (amount > 0 && row.medianMs > 0 ? rounded(amount / row.medianMs) : '');
  const {gpu} = lesson.device;
  return table(rows, [
    ['n', (row) => row.n],
    ['Kernel', kernelName, 'key'],
    ['Global loads', (row) => grouped(twin(lesson.counts.rows, row)?.globalLoads)],
    ['Result', labOutcome, 'text'],
    [`Time on ${adapter}`, time, 'figure mine'],
    ['Gflop/s there', (row) => overTime(row, (2 * row.n ** 3) / 1e6), 'figure mine'],
    ['Speed over naive there', (row) => overTime(row, twin(rows, row, rows[0]).medianMs), 'figure mine'],
    [`Time on ${gpu}`, (row) => time(twin(lesson.device.rows, row)), 'figure recorded'],
    ['Speed over naive there', (row) => rounded(twin(lesson.device.rows, row)?.speedVsNaive), 'figure recorded'],
  ]);
}

/** Tells `view` of each step and each row. Throws when it is stopped. */
async function runLab(lesson, gpu, view) {
  const {sizes, seed} = lesson.settings, kernels = labKernels(lesson), rows = [];
  const pause = () => gpu.wait(new Promise((resolve) => setTimeout(resolve)));
  for (const n of sizes) {
    const tell = (activity, fraction = 0) =>
      view.progress(`n = ${n}: ${activity}`, (rows.length + fraction) / (sizes.length * kernels.length));
    tell('the float64 product');
    const inputs = productInputs(n, seed), reference = await productReference(inputs, pause);
    for (const kernel of kernels) {
      const tellOfKernel = (fraction) => tell(`${kernelName(kernel)} on ${gpu.name}`, fraction);
      tellOfKernel(0);
      rows.push(await measureProduct(gpu, kernel, inputs, reference, tellOfKernel));
      view.show(labTable(lesson, gpu.name, rows));
    }
  }
}

function tilingLab(lesson) {
  const status = h('span', {role: 'status'}, !navigator.gpu && NO_WEBGPU), results = h('div');
  const bar = h('progress', {hidden: true, 'aria-label': 'Progress of the lab'});
  let stopper;
  const view = {
    progress(activity, fraction) {
      if (!status.isConnected) stopper.abort();  // The reader has turned to another lesson.
      refill(status, activity);
      bar.value = fraction;
    },
    show: (content) => refill(results, content),
  };
  const showRunning = (isRunning) => {
    start.disabled = isRunning;
    stop.disabled = bar.hidden = !isRunning;
  };
  const run = async () => {
    stopper = new AbortController();
    showRunning(true);
    view.show(null);
    view.progress('Asking for a GPU', 0);
    let gpu;
    try {
      gpu = await openLabGpu(stopper);
      if (gpu) await runLab(lesson, gpu, view);
      refill(status, gpu ? `Done, on ${gpu.name}.` : NO_WEBGPU);
    } catch (error) {
      refill(status, error.message, ' You can run it again.');
    }
    gpu?.device.destroy();
    showRunning(false);
  };
  const start = h('button', {id: 'lab-run', onclick: run, disabled: !navigator.gpu}, 'Run on my GPU');
  const stop = h('button', {id: 'lab-stop', onclick: () => stopper.abort(new Error('Stopped.')), disabled: true},
    'Stop');
  return section('lab', 'On your own GPU',
    prose('Fewer loads need not mean as much more speed, since caches serve many of them. See what your GPU makes ' +
      'of it. The stale kernels lack the first barrier, and may or may not get away with that.'),
    h('div', {class: 'controls'}, start, stop, bar, status), results, method(LAB_METHOD));
}
