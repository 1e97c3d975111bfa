warpcount_add_tests(executor FOLDERS . USES warpcount_report warpcount_kernels)
