// The strip at the top of a kernel's page: one answer to each question that people ask of a kernel.

function answer(question, tone, figure, ...detail) {
  return h('div', {class: 'answer'},
    h('span', {class: 'question'}, question), h('b', {class: tone}, figure), h('span', {}, detail));
}

/** Blames the costliest line with that advice, or else gives the figure for the whole kernel. */
function adviceAnswer(kernel, question, kind, blamed, healthy) {
  const [line] = kernel.result.lines.filter((each) => hasAdvice(each, kind)).sort((a, b) => weightOf(b) - weightOf(a));
  return line ? answer(question, 'warn', blamed(line), 'at ', placeLink(kernel, line)) : answer(question, ...healthy);
}

/** The most wasteful access comes first. */
function worstAccess(line, space, unit) {
  // A call that is blamed for an inlined access has none of its own.
  const access = line.accesses?.find((each) => each.space === space);
  return access ? counted(access.transfers / access.requests, unit) : 'Wasteful';
}

function findingsAnswer({findings, checks, allowed = []}) {
  const errors = findings.filter((finding) => finding.severity === 'error');
  const kinds = distinct(findings.map((finding) => finding.kind)).join(', ');
  if (errors.length > 0) return answer('Findings', 'bad', counted(errors.length, 'error'), kinds);
  if (findings.length > 0) return answer('Findings', 'warn', counted(findings.length, 'warning'), kinds);
  if (checks === 'off') return answer('Findings', 'warn', 'Unknown', 'the checks were off');
  if (checks === 'incomplete') return answer('Findings', 'warn', 'Unknown', 'the checks are incomplete');
  return answer('Findings', 'good', 'None', allowed.length > 0 ? `but ${allowed.length} allowed` : 'in this run');
}

function rooflineAnswer(roofline) {
  if (!(roofline.intensity > 0)) {
    const [bound, reason] = roofline.bytes > 0 ? ['Memory', 'no flops'] : ['Compute', 'no global access'];
    return answer('Bound by', '', bound, reason);
  }
  if (roofline.cached && roofline.cached.bound !== roofline.bound) {
    return answer('Bound by', '', 'Either', 'as the caches decide');
  }
  return answer('Bound by', '', capitalized(roofline.bound), `${counted(roofline.intensity, 'flop')} a byte`);
}

function timeAnswer({microseconds, limitedBy}) {
  return answer('Predicted time', '', duration(microseconds / 1e6), `limited by ${data.limits[limitedBy]}`);
}

function summaryStrip(kernel) {
  const {occupancy, roofline, prediction} = kernel.result, counts = builtCounts(kernel.result);
  const perRequest = (transfers, requests, unit) => (requests > 0
    ? ['good', counted(transfers / requests, unit), 'for each request']
    : ['', 'None', 'no load or store']);
  const lanes = counted(ratio(counts.threadInstructions, counts.warpInstructions), 'lane');
  return h('div', {class: 'answers'},
    findingsAnswer(kernel.result),
    adviceAnswer(kernel, 'Global memory', 'uncoalesced', (line) => worstAccess(line, 'global', 'sector'),
      perRequest(sectorsOf(counts), globalRequestsOf(counts), 'sector')),
    adviceAnswer(kernel, 'Shared memory', 'bank-conflict', (line) => worstAccess(line, 'shared', 'wavefront'),
      perRequest(wavefrontsOf(counts), sharedRequestsOf(counts), 'wavefront')),
    adviceAnswer(kernel, 'Divergence', 'divergence', () => lanes, ['good', lanes, 'active, of 32']),
    occupancy && answer('Occupancy', occupancy.blocksPerSm === 0 ? 'bad' : '',
      (occupancy.registers === null ? '≤ ' : '') + percent(occupancy.fraction),
      `limited by ${RESOURCES[occupancy.limitedBy]}`),
    prediction ? timeAnswer(prediction) : roofline && rooflineAnswer(roofline));
}
