warpcount_add_tests(run FOLDERS . USES warpcount_report warpcount_stand_in)
add_dependencies(run_tests warpcount_cli)
