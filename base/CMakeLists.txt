warpcount_add_library(base FOLDERS . COLD)
