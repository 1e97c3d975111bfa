warpcount_add_tests(hopper FOLDERS . USES warpcount_report)
add_dependencies(hopper_tests warpcount_cli)
