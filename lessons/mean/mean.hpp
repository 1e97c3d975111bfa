// The mean lesson: seven ways to lay threads over one reduction, and what each costs in requests and sectors.
#pragma once

#include "lessons/lesson.hpp"

namespace wc::lessons {

Lesson meanLesson();

}  // namespace wc::lessons
