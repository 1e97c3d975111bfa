warpcount_add_tests(engine FOLDERS . USES warpcount_report)
