# The manual runs whole lessons.
warpcount_add_tests(docs FOLDERS . USES warpcount_cuda_backend warpcount_stand_in SLOW)
add_dependencies(docs_tests warpcount_cli)
