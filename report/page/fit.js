// How the kernel fits the model of a GPU: its occupancy, and its place on the roofline.

const RESOURCES = {warps: 'warp slots', threads: 'threads', blocks: 'block slots', registers: 'registers',
  sharedMemory: 'shared memory', barriers: 'barriers'};

function occupancyCard(occupancy) {
  const {blocksPerSm, warpsPerSm, mostWarpsPerSm, limits, limitedBy} = occupancy;
  const toneOf = (slot) => {
    if (slot >= warpsPerSm) return 'idle';
    return Math.floor(slot / (warpsPerSm / blocksPerSm)) % 2 ? 'accent pale' : 'accent';
  };
  const verdict = blocksPerSm === 0
    ? `The kernel cannot launch, for want of ${RESOURCES[limitedBy]}.`
    : `One SM holds ${counted(blocksPerSm, 'block')}, in ${warpsPerSm} of its ${mostWarpsPerSm} warp slots.`;
  const registers = occupancy.registers === null
    ? 'Registers are unknown without a ptxas that builds this PTX, so these figures are upper bounds.'
    : `ptxas gives a thread ${counted(occupancy.registers, 'register')}` +
      (occupancy.spilledBytes ? `, and spills ${counted(occupancy.spilledBytes, 'byte')}.` : '.');
  return card('Occupancy',
    h('p', {}, verdict),
    h('div', {class: 'slots'}, range(Math.min(mostWarpsPerSm, 256)).map((slot) => h('i', {class: toneOf(slot)}))),
    h('h4', {}, 'Blocks that each resource would allow'),
    bars(Object.entries(limits).map(([resource, blocks]) => ({
      label: RESOURCES[resource], value: blocks, tone: blocks === blocksPerSm ? 'accent' : 'plain',
      text: blocks === blocksPerSm ? h('b', {}, blocks) : blocks,
    }))),
    note(`A block has ${counted(occupancy.threads, 'thread')} and ${counted(occupancy.sharedBytes, 'byte')} ` +
      `of shared memory. ${registers}`));
}

/** Whole powers of ten around `values`, laid from `start` to `end`. */
function logAxis(values, start, end) {
  const low = Math.floor(Math.log10(Math.min(...values))), high = Math.ceil(Math.log10(Math.max(...values)));
  const stride = Math.ceil((high - low) / 6);
  return {
    least: 10 ** low,
    most: 10 ** high,
    ticks: range(high - low + 1).filter((step) => step % stride === 0).map((step) => 10 ** (low + step)),
    at: (value) => start + ((Math.log10(value) - low) / (high - low)) * (end - start),
  };
}

function rooflineChart(roofline, positions) {
  const {ridge, peakGflops, gbPerSecond} = roofline;
  const [left, right, top, bottom] = [54, 425, 22, 205];
  const x = logAxis([ridge / 20, ridge * 2, ...positions.map((position) => position.intensity)], left, right);
  const y = logAxis([x.least * gbPerSecond, peakGflops * 1.01], bottom, top);
  const text = (atX, atY, anchor, content) => svg('text', {x: atX, y: atY, 'text-anchor': anchor}, content);
  const roof = `M${left} ${y.at(x.least * gbPerSecond)} L${x.at(ridge)} ${y.at(peakGflops)} H${right}`;
  const marker = ({intensity, roofGflops, tone}) => [
    svg('path', {class: `drop ${tone}`, d: `M${x.at(intensity)} ${y.at(roofGflops)} V${bottom}`}),
    svg('circle', {class: `spot ${tone}`, cx: x.at(intensity), cy: y.at(roofGflops), r: 5}),
  ];
  return svg('svg', {class: 'roofline', viewBox: '0 0 440 240', role: 'img', 'aria-label': 'The roofline'},
    x.ticks.map((value) => [svg('path', {class: 'rule', d: `M${x.at(value)} ${top} V${bottom}`}),
      text(x.at(value), bottom + 15, 'middle', rounded(value))]),
    y.ticks.map((value) => [svg('path', {class: 'rule', d: `M${left} ${y.at(value)} H${right}`}),
      text(left - 6, y.at(value) + 4, 'end', rounded(value))]),
    text(left - 6, 10, 'end', 'Gflop/s'),
    text(right, bottom + 31, 'end', 'flops a byte'),
    svg('path', {class: 'under', d: `${roof} V${bottom} H${left} Z`}),
    svg('path', {class: 'roof', d: roof}),
    positions.map(marker));
}

const PEAKS = {fp32: 'in float32', fp64: 'in float64', fp16: 'in float16', tensor: 'on tensor cores',
  tensorTf32: 'on tensor cores in tf32', tensorFp64: 'on tensor cores in float64',
  tensorFp8: 'on tensor cores in 8-bit floats',
  tensorInteger: 'on tensor cores in integers'};

/** With a model of the caches there is one position, and without one the two extremes. */
function rooflineCard({roofline, memory}) {
  const positions = [{...roofline, tone: 'accent'}, !memory && roofline.cached && {...roofline.cached, tone: 'cool'}]
    .filter((position) => position?.intensity > 0);
  const explained = (position) => h('p', {class: 'position'}, h('i', {class: position.tone}),
    h('b', {}, `${counted(position.intensity, 'flop')} a byte, ${position.bound}-bound,`),
    ` counting ${position.bytesCounted}.`);
  return card('Roofline',
    rooflineChart(roofline, positions),
    positions.map(explained),
    positions.length === 0 && h('p', {}, `With ${counted(roofline.flops, 'flop')} and ` +
      `${counted(roofline.bytes, 'byte')}, the kernel has no place on it.`),
    note(`The roof is ${grouped(roofline.gbPerSecond)} GB/s and ${grouped(roofline.peakGflops)} Gflop/s ` +
      `${PEAKS[roofline.peak]}, which meet at ` +
      `${rounded(roofline.ridge)} flops a byte. These are the model's peaks, not measurements.`));
}
