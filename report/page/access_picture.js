// One warp's access: its 32 lanes above, and below them the sectors or banks that they reach.

const LANES = 32, BANKS = 32, BANK_BYTES = 4, SECTOR_BYTES = 32;
const PITCH = 20, BOX = 17, TARGET_TOP = 72, PICTURE_WIDTH = LANES * PITCH - (PITCH - BOX);

const activeLanes = (sample) =>
  sample.addresses.map((address, lane) => ({address, lane})).filter(({address}) => address !== null);

function wire(lane, x, tone) {
  const from = lane * PITCH + BOX / 2, middle = (BOX + TARGET_TOP) / 2;
  return svg('path', {class: `wire ${tone}`,
    d: `M${from} ${BOX} C${from} ${middle} ${x} ${middle} ${x} ${TARGET_TOP}`});
}

function box(x, y, tone, label, hint) {
  return svg('g', {class: `box ${tone}`},
    svg('title', {}, hint),
    svg('rect', {x, y, width: BOX, height: BOX, rx: 3}),
    svg('text', {x: x + BOX / 2, y: y + BOX / 2}, label));
}

function laneBoxes(sample) {
  return sample.addresses.map((address, lane) => (address === null
    ? box(lane * PITCH, 0, 'idle', '', `Lane ${lane} is inactive`)
    : box(lane * PITCH, 0, 'lane', lane, `Lane ${lane}: ${counted(sample.bytes, 'byte')} at +${grouped(address)}`)));
}

/** Each bank shows how many distinct words are asked of it. More than `allowed` must queue. */
function bankTargets(sample, allowed) {
  const words = range(BANKS).map(() => new Set());
  const reached = activeLanes(sample).flatMap(({address, lane}) =>
    range(Math.ceil(sample.bytes / BANK_BYTES)).map((i) => ({lane, word: Math.floor(address / BANK_BYTES) + i})));
  for (const {word} of reached) words[word % BANKS].add(word);

  const toneOf = ({size}) => (size === 0 ? 'idle' : size > allowed ? 'hot' : 'cool');
  return [
    reached.map(({lane, word}) => wire(lane, (word % BANKS) * PITCH + BOX / 2, toneOf(words[word % BANKS]))),
    words.map((asked, bank) =>
      box(bank * PITCH, TARGET_TOP, `bank ${toneOf(asked)}`, asked.size || '', counted(asked.size, 'distinct word'))),
  ];
}

/** Only the sectors that are touched are drawn. A dot stands for those in between. */
function sectorTargets(sample, tone) {
  const lanes = activeLanes(sample);
  const sectorOf = (address) => Math.floor(address / SECTOR_BYTES);
  const sectors = distinct(lanes.map(({address}) => sectorOf(address))).sort((a, b) => a - b);
  const pitch = Math.min((LANES * PITCH) / sectors.length, 8 * PITCH);
  const width = pitch - Math.min(pitch / 3, 12);
  const left = (index) => (PICTURE_WIDTH - (sectors.length - 1) * pitch - width) / 2 + index * pitch;
  const scale = width / SECTOR_BYTES;
  const xOf = (address) => left(sectors.indexOf(sectorOf(address))) + (address % SECTOR_BYTES) * scale;
  const slab = (kind, x, length) => svg('rect', {class: kind, x, y: TARGET_TOP, width: length, height: BOX});
  return [
    lanes.map(({address, lane}) => wire(lane, xOf(address) + (sample.bytes * scale) / 2, tone)),
    sectors.map((sector, index) => [
      slab(`sector ${tone}`, left(index), width),
      index > 0 && sector > sectors[index - 1] + 1 &&
        svg('circle', {class: 'gap', cx: left(index) - (pitch - width) / 2, cy: TARGET_TOP + BOX / 2, r: 1}),
    ]),
    distinct(lanes.map(({address}) => address)).map((address) =>
      slab(`used ${tone}`, xOf(address), sample.bytes * scale)),
  ];
}

/** `isBlamed` says that the line has advice on this kind of access. */
function accessPicture(access, isBlamed) {
  const {sample, requests} = access;
  const isShared = access.space === 'shared';
  const needed = ratio(access.transfersNeeded, requests);
  const tone = isBlamed && access.transfers > access.transfersNeeded ? 'hot' : 'cool';
  const title = isShared
    ? `Shared ${access.kind}`
    : [access.kind === 'load' ? 'Global load from ' : `Global ${access.kind} to `, h('code', {}, access.buffer)];
  const cost = counted(sample.transfers, isShared ? 'wavefront' : 'sector');
  const targets = isShared
    ? bankTargets(sample, access.transfers > access.transfersNeeded ? needed : Infinity)
    : sectorTargets(sample, tone);
  const key = isShared ? '32 banks, each with the words asked of it' : '32-byte sectors, filled where used';
  return h('figure', {class: `access ${access.space}`},
    h('figcaption', {}, h('b', {}, title), h('b', {class: tone === 'hot' ? 'warn' : 'good'}, cost),
      h('span', {}, `${counted(requests, 'request')}; ${sample.layout}`)),
    svg('svg', {viewBox: `-1 -1 ${PICTURE_WIDTH + 2} ${TARGET_TOP + BOX + 2}`, role: 'img',
      'aria-label': `${cost}: ${sample.layout}`}, targets, laneBoxes(sample)),
    h('p', {class: 'caption'}, `One warp's lanes over ${key}`));
}
