warpcount_add_tests(passes FOLDERS . USES warpcount_passes)
