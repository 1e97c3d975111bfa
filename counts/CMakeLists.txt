warpcount_add_library(counts FOLDERS . caches machine timing USES warpcount_emulator)
# As for the emulator's loops over lanes.
target_compile_options(warpcount_counts PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
if(WARPCOUNT_SANITIZE)
  target_compile_options(warpcount_counts PRIVATE $<$<CONFIG:Debug>:-O1>)
endif()

# Apart from the counting itself, which is optimized in full.
warpcount_add_library(gpu_models FOLDERS gpus COLD USES warpcount_launch)
target_link_libraries(warpcount_gpu_models PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
warpcount_embed(warpcount_gpu_models FUNCTION counts::gpuModelFiles BASE gpus/models GLOB *.json)
target_link_libraries(warpcount_counts PUBLIC warpcount_gpu_models)
