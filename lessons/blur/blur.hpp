// The blur lesson: why storing four pixels at once also saves loads.
#pragma once

#include "lessons/lesson.hpp"

namespace wc::lessons {

Lesson blurLesson();

}  // namespace wc::lessons
