warpcount_add_tests(run FOLDERS . USES warpcount_report warpcount_stand_in)
add_dependencies(run_tests warpcount_cli)
target_compile_definitions(run_tests PRIVATE WARPCOUNT_HAS_RUNTIME=$<TARGET_EXISTS:warpcount_runtime>)
