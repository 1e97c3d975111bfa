// The architecture lesson: five exam topics, each answered by a model and, where one can show it, by a kernel.
#pragma once

#include "lessons/lesson.hpp"

namespace wc::lessons {

Lesson architectureLesson();

}  // namespace wc::lessons
