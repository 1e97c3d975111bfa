// The kernels of kernels/cuda/tiling.cu in WGSL, and how the lab runs them through WebGPU.

const LAB_WARMUPS = 1, LAB_REPEATS = 9;

const NAIVE_WGSL = `
  if (row >= n || column >= n) { return; }
  for (var k = 0u; k < n; k++) { sum += a[row * n + k] * b[k * n + column]; }
  c[row * n + column] = sum;`;

const tiledWgsl = (waitsForTiles) => `
  let x = thread.x;
  let y = thread.y;
  for (var first = 0u; first < n; first += T) {
    var fromA = 0.0;
    var fromB = 0.0;
    if (row < n && first + x < n) { fromA = a[row * n + first + x]; }
    if (first + y < n && column < n) { fromB = b[(first + y) * n + column]; }
    tileA[y][x] = fromA;
    tileB[y][x] = fromB;
    ${waitsForTiles ? 'workgroupBarrier();' : ''}
    for (var k = 0u; k < T; k++) { sum += tileA[y][k] * tileB[k][x]; }
    workgroupBarrier();
  }
  if (row < n && column < n) { c[row * n + column] = sum; }`;

const productWgsl = ({kind, T}) => `
const T = ${T}u;
@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
@group(0) @binding(3) var<uniform> n: u32;
var<workgroup> tileA: array<array<f32, T>, T>;
var<workgroup> tileB: array<array<f32, T>, T>;

@compute @workgroup_size(T, T)
fn main(@builtin(global_invocation_id) element: vec3u, @builtin(local_invocation_id) thread: vec3u) {
  let row = element.y;
  let column = element.x;
  var sum = 0.0;
  ${kind === 'naive' ? NAIVE_WGSL : tiledWgsl(kind === 'tiled')}
}`;

function adapterName({info = {}, isFallbackAdapter}) {
  const name = distinct([info.vendor, info.architecture, info.description].filter(Boolean)).join(' ');
  return (name || 'an unnamed adapter') + ((info.isFallbackAdapter ?? isFallbackAdapter) ? ' (on the CPU)' : '');
}

/**
 * A device for one run of the lab, or null if the browser offers none. Whatever the lab awaits goes through `wait`,
 * which throws once `stopper` is aborted: by the reader, by an error of the device, or by its loss.
 */
async function openLabGpu(stopper) {
  const adapter = await navigator.gpu?.requestAdapter({powerPreference: 'high-performance'});
  if (!adapter) return null;
  const device = await adapter.requestDevice();
  const fail = (message) => stopper.abort(new Error(message));
  device.lost.then(() => fail('The GPU was lost, as happens when a launch outlasts the patience of its driver.'));
  device.addEventListener('uncapturederror', (event) => {
    event.preventDefault();
    fail(`WebGPU failed: ${event.error.message}`);
  });
  const stopped = new Promise((resolve) => stopper.signal.addEventListener('abort', resolve));
  const wait = async (promise) => {
    // What fails because of a loss may do so before the loss is told.
    const lateFailure = promise.catch((error) => new Promise((_, reject) => setTimeout(reject, 200, error)));
    const value = await Promise.race([stopped, lateFailure]);
    stopper.signal.throwIfAborted();
    return value;
  };
  return {name: adapterName(adapter), device, wait};
}

/** Gives {result, milliseconds, destroy}. Each of the first two launches the kernel. */
async function productLaunch({device, wait}, kernel, {n, a, b}) {
  const pipeline = await wait(device.createComputePipelineAsync(
    {layout: 'auto', compute: {module: device.createShaderModule({code: productWgsl(kernel)}), entryPoint: 'main'}}));
  const {STORAGE, UNIFORM, COPY_DST, COPY_SRC, MAP_READ} = globalThis.GPUBufferUsage;
  const upload = (values, usage) => {
    const buffer = device.createBuffer({size: values.byteLength, usage: usage | COPY_DST});
    device.queue.writeBuffer(buffer, 0, values);
    return buffer;
  };
  const c = upload(new Float32Array(n * n).fill(NaN), STORAGE | COPY_SRC);
  const bound = [upload(a, STORAGE), upload(b, STORAGE), c, upload(Uint32Array.of(n), UNIFORM)];
  const readable = device.createBuffer({size: c.size, usage: MAP_READ | COPY_DST});
  const group = device.createBindGroup({layout: pipeline.getBindGroupLayout(0),
    entries: bound.map((buffer, binding) => ({binding, resource: {buffer}}))});

  const encoded = () => {
    const encoder = device.createCommandEncoder(), pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(Math.ceil(n / kernel.T), Math.ceil(n / kernel.T));
    pass.end();
    return encoder;
  };
  return {
    async result() {
      const encoder = encoded();
      encoder.copyBufferToBuffer(c, 0, readable, 0, c.size);
      device.queue.submit([encoder.finish()]);
      await wait(readable.mapAsync(globalThis.GPUMapMode.READ));
      return new Float32Array(readable.getMappedRange());
    },
    async milliseconds() {
      const commands = encoded().finish(), start = performance.now();
      device.queue.submit([commands]);
      await wait(device.queue.onSubmittedWorkDone());
      return performance.now() - start;
    },
    destroy() {
      for (const buffer of [...bound, readable]) buffer.destroy();
    },
  };
}

/** Checks a kernel and then times it. One that should be right and is not gets no time. `onTimed` hears of progress. */
async function measureProduct(gpu, kernel, inputs, reference, onTimed) {
  const launch = await productLaunch(gpu, kernel, inputs);
  const row = {...kernel, n: inputs.n, check: checkProduct(await launch.result(), reference)};
  if (row.check.wrong === 0 || kernel.kind === 'stale') {
    const times = [];
    while (times.length < LAB_WARMUPS + LAB_REPEATS) {
      times.push(await launch.milliseconds());
      onTimed(times.length / (LAB_WARMUPS + LAB_REPEATS));
    }
    row.medianMs = times.slice(LAB_WARMUPS).sort((x, y) => x - y)[Math.floor(LAB_REPEATS / 2)];
  }
  launch.destroy();
  return row;
}
