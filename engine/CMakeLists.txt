warpcount_add_library(engine FOLDERS . arguments arrays channel device diff forms results COLD
                      USES warpcount_counts warpcount_checks warpcount_cuda_backend)
target_link_libraries(warpcount_engine PUBLIC $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# For .npz files, which only the program reads.
if(WARPCOUNT_PROGRAM)
  find_package(ZLIB REQUIRED)
  target_link_libraries(warpcount_engine PRIVATE ZLIB::ZLIB)
  target_compile_definitions(warpcount_engine PRIVATE WARPCOUNT_HAS_ZLIB)
endif()
