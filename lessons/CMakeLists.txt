file(GLOB lesson_folders CONFIGURE_DEPENDS LIST_DIRECTORIES true *)
list(FILTER lesson_folders EXCLUDE REGEX "\\.[a-z]+$")
warpcount_add_library(lessons FOLDERS . ${lesson_folders} COLD USES warpcount_report warpcount_kernels)
warpcount_embed(warpcount_lessons FUNCTION lessons::lessonRecordings BASE ${PROJECT_SOURCE_DIR}/data/recordings GLOB *.json)
