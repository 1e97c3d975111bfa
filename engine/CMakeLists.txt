warpcount_add_library(engine FOLDERS . arguments arrays channel device results COLD
                      USES warpcount_counts warpcount_checks warpcount_cuda_backend)
target_link_libraries(warpcount_engine PUBLIC $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
