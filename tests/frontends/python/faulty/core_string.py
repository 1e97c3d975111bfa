from cuda.core import Device, LaunchConfig, Program, ProgramOptions, launch

SOURCE = """
extern "C" __global__ void count(int* total) {
  *total = threadIdx.x;  // global-race: 'total'
}
"""

device = Device()
device.set_current()
kernel = Program(SOURCE, "c++", ProgramOptions(arch=f"sm_{device.arch}")).compile("cubin").get_kernel("count")
stream = device.create_stream()
launch(stream, LaunchConfig(grid=1, block=64), kernel, device.allocate(4, stream=stream))
stream.sync()
