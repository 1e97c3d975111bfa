#pragma once

constexpr int first = FIRST;
