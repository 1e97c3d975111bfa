warpcount_add_library(warp_probes FOLDERS probes USES warpcount_isa)
target_compile_options(warpcount_warp_probes PRIVATE -O0)

warpcount_add_recorder(warp warpcount_warp_probes)
warpcount_add_tests(warp FOLDERS . USES warpcount_warp_probes warpcount_answers warpcount_report)
