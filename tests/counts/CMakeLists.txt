warpcount_add_tests(counts FOLDERS . USES warpcount_report)
