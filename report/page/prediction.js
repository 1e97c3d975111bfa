// The predicted time: the path that data takes from DRAM to the lanes, and how close each part is to its limit.

/** The stages of the memory path, from the outside in, each with what crosses into the next. */
function pathStages({memory, optimized}) {
  const bytes = (amount) => `${rounded(amount / (amount >= 1e6 ? 1e6 : 1e3))} ${amount >= 1e6 ? 'MB' : 'kB'}`;
  const traffic = (read, written) => [`${bytes(read)} read`, `${bytes(written)} written`];
  const wavefronts = optimized.sharedLoadWavefronts + optimized.sharedStoreWavefronts;
  return [
    {name: 'DRAM', limits: ['dram'], flow: traffic(memory.dramReadBytes, memory.dramWriteBytes + memory.dirtyBytes)},
    {name: 'L2', limits: ['l2Reads', 'l2Writes', 'atomics'],
      flow: traffic(32 * memory.l2ReadSectors, 32 * (memory.l2WriteSectors + memory.atomicSectors))},
    {name: wavefronts > 0 ? 'L1 and shared' : 'L1', limits: ['loadPath', 'constantCache', 'copyEngine'],
      flow: traffic(32 * memory.l1ReadSectors, 32 * memory.l1WriteSectors)},
    {name: 'Pipes',
      limits: ['issue', 'float32', 'float64', 'float16', 'integer', 'multiply', 'special', 'tensor', 'barriers']},
  ];
}

function memoryPath(result) {
  const {limits, limitedBy, microseconds} = result.prediction;
  const [width, gap, top, height] = [104, 112, 6, 74];
  const text = (x, y, content, tone = '') => svg('text', {x, y, 'text-anchor': 'middle', class: tone}, content);
  const stage = ({name, limits: own, flow}, index) => {
    const left = 2 + index * (width + gap), right = left + width, middle = top + height / 2;
    const use = Math.min(1, Math.max(...own.map((key) => limits[key] ?? 0)) / microseconds);
    return [
      svg('rect', {class: 'use', x: left, y: top + height * (1 - use), width, height: height * use}),
      svg('rect', {class: `stage ${own.includes(limitedBy) ? 'binds' : ''}`, x: left, y: top, width, height}),
      text(left + width / 2, middle - 3, name, 'name'),
      text(left + width / 2, middle + 14, `${percent(use)} busy`),
      flow && [
        svg('path', {class: 'flow',
          d: `M${right + 6} ${middle - 6} h${gap - 12} l-7 -4 M${right + gap - 6} ${middle + 6} h${12 - gap} l7 4`}),
        text(right + gap / 2, middle - 15, flow[0]),
        text(right + gap / 2, middle + 24, flow[1]),
      ],
    ];
  };
  return svg('svg', {class: 'memory-path', viewBox: '0 0 756 86', role: 'img', 'aria-label': 'The memory path'},
    pathStages(result).map(stage));
}

function predictionSection(result) {
  const {prediction, device} = result;
  const time = (microseconds) => duration(microseconds / 1e6);
  const limits = Object.entries(prediction.limits).filter(([, alone]) => alone >= prediction.microseconds / 50)
    .sort((a, b) => b[1] - a[1]);
  return section('prediction', `Predicted on the ${prediction.gpu}`,
    h('p', {}, 'A model predicts ', h('b', {}, time(prediction.microseconds)), result.launches > 1 && ' in all',
      ` (from ${time(prediction.low)} to ${time(prediction.high)}), limited by `,
      h('b', {}, data.limits[prediction.limitedBy]), '.',
      device.medianMs != null && [` The ${device.gpu} took `, h('b', {}, duration(device.medianMs / 1e3)), '.'],
      prediction.scaled && ' It is scaled from the workgroups that ran to the whole grid.',
      !prediction.calibrated && ' The model is not calibrated: its rates are guessed from the GPU\'s peaks.'),
    card('The memory path',
      memoryPath(result),
      note('Traffic is that of global and local memory, from cold caches. Times are for warm ones.')),
    card('The time that each limit alone would allow',
      bars(limits.map(([key, alone]) => ({
        label: data.limits[key], value: alone, text: time(alone),
        tone: key === prediction.limitedBy ? 'accent' : 'plain',
      })))));
}
