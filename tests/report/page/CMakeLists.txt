warpcount_add_tests(page FOLDERS . USES warpcount_report warpcount_stand_in)
add_dependencies(page_tests warpcount_cli)
target_compile_definitions(page_tests PRIVATE WARPCOUNT_HAS_RUNTIME=$<TARGET_EXISTS:warpcount_runtime>)
