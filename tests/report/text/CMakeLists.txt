warpcount_add_tests(explain FOLDERS . USES warpcount_report warpcount_lessons)
add_dependencies(explain_tests warpcount_cli)
