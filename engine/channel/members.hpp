// The members of a plain structure, without a list of them that someone must keep.
#pragma once

#include <cstddef>

namespace wc::engine {

/// Stands for the initializer of any member.
struct AnyInitializer {
  template <class Member>
  operator Member() const;
};

/// As many as the structure takes initializers.
template <class Structure, class... Initializers>
constexpr size_t memberCount() {
  if constexpr (requires { Structure{Initializers()..., AnyInitializer()}; }) {
    return memberCount<Structure, Initializers..., AnyInitializer>();
  } else {
    return sizeof...(Initializers);
  }
}

/// Calls `visit(members...)`. C++20 has no binding of any length, so each has a row.
template <class Structure, class Visit>
void visitMembers(Structure& structure, Visit visit) {
  constexpr size_t count = memberCount<Structure>();
  static_assert(count >= 1 && count <= 26);
#define WARPCOUNT_BIND(length, ...)  \
  if constexpr (count == (length)) { \
    auto& [__VA_ARGS__] = structure; \
    visit(__VA_ARGS__);              \
  }
  WARPCOUNT_BIND(1, a)
  WARPCOUNT_BIND(2, a, b)
  WARPCOUNT_BIND(3, a, b, c)
  WARPCOUNT_BIND(4, a, b, c, d)
  WARPCOUNT_BIND(5, a, b, c, d, e)
  WARPCOUNT_BIND(6, a, b, c, d, e, f)
  WARPCOUNT_BIND(7, a, b, c, d, e, f, g)
  WARPCOUNT_BIND(8, a, b, c, d, e, f, g, h)
  WARPCOUNT_BIND(9, a, b, c, d, e, f, g, h, i)
  WARPCOUNT_BIND(10, a, b, c, d, e, f, g, h, i, j)
  WARPCOUNT_BIND(11, a, b, c, d, e, f, g, h, i, j, k)
  WARPCOUNT_BIND(12, a, b, c, d, e, f, g, h, i, j, k, l)
  WARPCOUNT_BIND(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  WARPCOUNT_BIND(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  WARPCOUNT_BIND(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  WARPCOUNT_BIND(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
  WARPCOUNT_BIND(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
  WARPCOUNT_BIND(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
  WARPCOUNT_BIND(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
  WARPCOUNT_BIND(20, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t)
  WARPCOUNT_BIND(21, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u)
  WARPCOUNT_BIND(22, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v)
  WARPCOUNT_BIND(23, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w)
  WARPCOUNT_BIND(24, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x)
  WARPCOUNT_BIND(25, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y)
  WARPCOUNT_BIND(26, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z)
#undef WARPCOUNT_BIND
}

}  // namespace wc::engine
