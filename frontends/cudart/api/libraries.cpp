// Device code that a program loads itself. The driver's modules and libraries are the same things.
#include <algorithm>
#include <cstdio>

#include <fcntl.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "frontends/cudart/images.hpp"
#include "frontends/cudart/runtime.hpp"

namespace wc::cudart {
namespace {

/// Each kernel's own address stands for it, as a host function does for one that nvcc has registered.
std::vector<cudaKernel_t> kernelsOf(Runtime& runtime, cudaLibrary_t library, const char* name = nullptr) {
  engine::Module& module = *runtime.registry.libraries[library];
  std::vector<cudaKernel_t> kernels;
  for (const ptx::Function& function : module.loaded().syntax().functions) {
    if (!function.isKernel || !function.isDefined || (name != nullptr && function.name != name)) continue;
    engine::Kernel* kernel = &runtime.device.addKernel(module, function.name);
    runtime.registry.functions[kernel] = kernel;
    if (guest != nullptr) guest.load()->loaded(*kernel);
    kernels.push_back(reinterpret_cast<cudaKernel_t>(kernel));
  }
  return kernels;
}

}  // namespace

extern "C" {

/// The options are those of a compiler that does not run.
cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* image, cudaJitOption* /*jitOptions*/,
                                void** /*jitValues*/, unsigned /*jitCount*/, cudaLibraryOption* /*options*/,
                                void** /*values*/, unsigned /*count*/) {
  return serve(Needs::device, [&](Runtime& runtime) {
    require(library != nullptr && image != nullptr);
    const std::vector<Ptx> texts = ptxOfImage(image);
    if (texts.empty()) {
      runtime.notify(engine::notice::MissingCall{"loading machine code without PTX"});
      require(false, cudaErrorNoKernelImageForDevice);
    }
    engine::Module& module = runtime.device.addModule([texts] { return std::vector(texts); });
    try {
      module.loaded();
    } catch (const InputError& error) {
      if (guest != nullptr) throw;
      std::fprintf(stderr, "warpcount: %s\n", error.what());
      require(false, texts.front().text.find(".version") != std::string::npos ? cudaErrorInvalidPtx
                                                                              : cudaErrorInvalidKernelImage);
    }
    *library = runtime.registry.libraries.add(&module);
  });
}

cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t* library, const char* path, cudaJitOption* jitOptions,
                                    void** jitValues, unsigned jitCount, cudaLibraryOption* options, void** values,
                                    unsigned count) {
  std::string image;
  if (path == nullptr || !Descriptor(open(path, O_RDONLY | O_CLOEXEC)).readToEnd(image))
    return failWith(cudaErrorFileNotFound);
  return cudaLibraryLoadData(library, image.c_str(), jitOptions, jitValues, jitCount, options, values, count);
}

/// Its code stays, since a graph or a kernel that waits may still need it.
cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
  return serve(Needs::device, [&](Runtime& runtime) {
    const engine::Module* module = runtime.registry.libraries[library];
    std::erase_if(runtime.registry.functions, [&](const auto& entry) { return &entry.second->module() == module; });
    runtime.registry.libraries.remove(library);
  });
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library, const char* name) {
  return serve(Needs::device, [&](Runtime& runtime) {
    const std::vector<cudaKernel_t> named = kernelsOf(runtime, library, &output(name));
    require(!named.empty(), cudaErrorSymbolNotFound);
    output(kernel) = named.front();
  });
}

cudaError_t cudaLibraryGetKernelCount(unsigned* count, cudaLibrary_t library) {
  return serve(Needs::device, [&](Runtime& runtime) { output(count) = kernelsOf(runtime, library).size(); });
}

cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t* kernels, unsigned room, cudaLibrary_t library) {
  return serve(Needs::device, [&](Runtime& runtime) {
    const std::vector<cudaKernel_t> all = kernelsOf(runtime, library);
    std::copy_n(all.begin(), std::min<size_t>(room, all.size()), &output(kernels));
  });
}

cudaError_t cudaLibraryGetGlobal(void** address, size_t* bytes, cudaLibrary_t library, const char* name) {
  return serve(Needs::device, [&](Runtime& runtime) {
    const exec::Region* variable = runtime.registry.libraries[library]->loaded().symbol(&output(name));
    require(variable != nullptr, cudaErrorSymbolNotFound);
    if (address != nullptr) *address = reinterpret_cast<void*>(variable->address);
    if (bytes != nullptr) *bytes = variable->bytes;
  });
}

cudaError_t cudaLibraryGetManaged(void** address, size_t* bytes, cudaLibrary_t library, const char* name) {
  return cudaLibraryGetGlobal(address, bytes, library, name);
}

}  // extern "C"

}  // namespace wc::cudart
