warpcount_add_tests(hopper FOLDERS . USES warpcount_report)
