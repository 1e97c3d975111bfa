// The film: one workgroup's steps with both barriers and without the first, side by side, from `film.replay`.

const FILM_STEP_MS = 1400;

const FILM_CODE = [
  'tileA[y][x] = a[…];  tileB[y][x] = b[…];',
  '__syncthreads();',
  'for (k…) sum += tileA[y][k] * tileB[k][x];',
  '__syncthreads();',
];

/** A frame for each step of the right kernel. Where the other has no such step, it stands still. */
function filmFrames({tiled, stale}) {
  let next = 0;
  return tiled.map((step, index) => {
    const skipped = stale[next]?.action !== step.action;
    if (!skipped) next += 1;
    return {
      phase: step.phase,
      line: index - tiled.findIndex((other) => other.phase === step.phase),
      tiled: tiled.slice(0, index + 1),
      stale: stale.slice(0, next),
      skipped,
    };
  });
}

const tilesName = (phase) => (phase === null ? 'the zeros that it began with' : `the tiles of phase ${phase + 1}`);

function narration(frame, film) {
  const right = frame.tiled.at(-1), other = frame.stale.at(-1), counts = film.schedule[frame.phase];
  if (right.action === 'fetch') {
    return `The threads load ${grouped(counts.globalLoads)} floats, a tile of A and one of B, and store them to ` +
      'shared memory. Under this schedule a store lands only at the next barrier.';
  }
  if (right.action === 'multiply') {
    return `${grouped(counts.fma)} multiply-adds read shared memory. With the barrier it shows ` +
      `${tilesName(right.visible)}; without, it still shows ${tilesName(other.visible)}.`;
  }
  if (frame.skipped) return 'The first barrier makes the new tiles land. The kernel that lacks it goes straight on.';
  return 'Both kernels wait before the tiles are overwritten. Only now do the stores of the faulty kernel land, ' +
    'too late for this phase' +
      (frame.phase === film.schedule.length - 1 ? ', so its last tiles are never used.' : '.');
}

const phaseTone = (phase) => (phase === null ? 'idle' : `phase${phase % 4}`);

/** A matrix as a grid of tiles. `toneAt` gives the class of the tile with that first row and column, if it has one. */
function tiledMatrix(name, {n, T}, toneAt) {
  const side = n / T;
  const tiles = range(side * side).map((index) =>
    h('i', {class: toneAt(Math.floor(index / side) * T, (index % side) * T) ?? 'idle'}));
  return h('figure', {class: 'matrix'},
    h('div', {style: `grid-template-columns: repeat(${side}, 1fr)`}, tiles), h('figcaption', {}, name));
}

function filmMatrices(film, now) {
  const fetched = (key) => (row, column) => {
    const owner = film.schedule.find((phase) => phase[key].rows[0] === row && phase[key].cols[0] === column);
    return owner && `${phaseTone(owner.phase)} ${owner.phase === now ? 'now' : 'faint'}`;
  };
  const [{aTile, bTile}] = film.schedule;
  const owned = (row, column) => (row === aTile.rows[0] && column === bTile.cols[0] ? 'plain now' : null);
  return h('div', {class: 'matrices'},
    tiledMatrix('A', film.grid, fetched('aTile')), '×', tiledMatrix('B', film.grid, fetched('bTile')), '=',
    tiledMatrix('C', film.grid, owned));
}

function tilePair(caption, phase, emptyName) {
  const tile = (matrix) =>
    h('span', {class: `tile ${phaseTone(phase)}`}, phase === null ? emptyName : `${matrix}${phase + 1}`);
  return h('div', {}, h('h4', {}, caption), tile('A'), tile('B'));
}

/** `steps` are those that the kernel has taken so far. `missing` is the line of FILM_CODE that it lacks. */
function filmLane(id, title, frame, steps, threads, missing) {
  const step = steps.at(-1);
  const code = FILM_CODE.map((text, line) =>
    h(line === missing ? 'del' : 'span', {class: line === frame.line && 'current'}, text));
  const term = ({visible}) =>
    h('span', {class: `term ${phaseTone(visible)}`}, visible === null ? '0' : `A${visible + 1}·B${visible + 1}`);
  const terms = steps.filter(({action}) => action === 'multiply').map((each, index) =>
    [index > 0 && ' + ', term(each)]);
  return h('div', {class: 'lane', id},
    h('h3', {}, title),
    h('pre', {}, code),
    h('div', {class: 'memory'},
      tilePair('Stored, not landed', step.visible === step.phase ? null : step.phase, ''),
      tilePair('What loads see', step.visible, '0')),
    h('h4', {}, 'Its block of C so far'),
    h('p', {class: 'terms'}, terms.length > 0 ? terms : '0'),
    h('p', {class: 'outcome'},
      h('span', {}, 'First thread: ', h('b', {class: 'sum'}, step.sum.toFixed(4))),
      h('b', {class: 'wrong'}, tick(step.wrong === 0, `all ${threads} sums are right`,
        `${step.wrong} of ${threads} sums are wrong`))));
}

function filmPlayer(film) {
  const frames = filmFrames(film.replay), last = frames.length - 1, threads = film.grid.invocationsPerWorkgroup;
  const stage = h('div'), story = h('div', {class: 'story', 'aria-live': 'polite'});
  let at = 0, timer = null;

  function show(index) {
    at = Math.max(0, Math.min(index, last));
    const frame = frames[at];
    slider.value = at;
    back.disabled = at === 0;
    next.disabled = at === last;
    refill(story, filmMatrices(film, frame.phase), h('div', {},
      h('h3', {}, `Phase ${frame.phase + 1} of ${film.schedule.length}: ${frame.tiled.at(-1).action}`),
      h('p', {}, narration(frame, film))));
    refill(stage, pair(filmLane('tiled', 'With both barriers', frame, frame.tiled, threads),
      filmLane('stale', 'Without the first', frame, frame.stale, threads, 1)));
  }
  function pause() {
    clearInterval(timer);
    timer = null;
    refill(play, 'Play');
  }
  function start() {
    if (at === last) show(0);
    refill(play, 'Pause');
    timer = setInterval(() => (at === last || !stage.isConnected ? pause() : show(at + 1)), FILM_STEP_MS);
  }
  function seek(index) {
    pause();
    show(index);
  }

  const back = h('button', {id: 'back', onclick: () => seek(at - 1)}, '← Back');
  const next = h('button', {id: 'next', onclick: () => seek(at + 1)}, 'Next →');
  const play = h('button', {id: 'play', onclick: () => (timer === null ? start() : pause())}, 'Play');
  const slider = h('input',
    {type: 'range', min: 0, max: last, 'aria-label': 'Step', oninput: () => seek(+slider.value)});
  show(0);
  return h('div', {class: 'card film'}, h('div', {class: 'controls'}, back, next, play, slider), story, stage);
}
