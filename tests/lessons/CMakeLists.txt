warpcount_add_tests(lessons FOLDERS . USES warpcount_lessons warpcount_stand_in)
add_dependencies(lessons_tests warpcount_cli)

add_test(NAME lesson_check_tiling COMMAND warpcount_cli lesson tiling --check WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(lesson_check_tiling PROPERTIES LABELS slow FAIL_REGULAR_EXPRESSION "note:")

foreach(name IN ITEMS mean blur architecture)
  add_test(NAME lesson_check_${name} COMMAND warpcount_cli lesson ${name} --check WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(lesson_check_${name} PROPERTIES FAIL_REGULAR_EXPRESSION "note:")
endforeach()
