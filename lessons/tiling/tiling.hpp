// The tiling lesson: a matrix product from the naive kernel up to cuBLAS.
#pragma once

#include "lessons/lesson.hpp"

namespace wc::lessons {

Lesson tilingLesson();

}  // namespace wc::lessons
