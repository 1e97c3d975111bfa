warpcount_add_tests(explain FOLDERS . USES warpcount_report warpcount_lessons)
add_dependencies(explain_tests warpcount_cli)
# Reports name files from the working folder, and where their lines break must not depend on where the tree lies.
set_tests_properties(explain PROPERTIES WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
