// Not public: how <warpcount/warpcount.hpp> describes a caller's data to the library.
// An Eigen matrix is known by its members alone, so that nobody needs Eigen who does not use it.
#pragma once

#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

namespace warpcount::detail {

struct Loaded;
struct ArgumentData;
struct DeviceState;
struct Allocation;

enum class Use { number, bytes, input, output, inOut, onDevice };
enum class Element { signedInteger, unsignedInteger, floating, other };

/// Elements in the order in which the kernel sees them: row by row. Strides are in elements.
struct View {
  const void* data = nullptr;
  Element element = Element::other;
  size_t elementBytes = 0;
  size_t rows = 0, columns = 0;
  ptrdiff_t rowStride = 0, columnStride = 0;
};

/// GoogleTest's AssertionResult, likewise known by a member.
template <class T>
concept Assertion = requires(const T& assertion) {
  assertion.failure_message();
};

/// The way to an Argument's private parts.
struct Access {
  template <class Argument>
  static Argument make(Use use, const View& view) {
    return Argument(use, view);
  }
  template <class Argument, class Data>
  static Argument holding(Data data) {
    return Argument(std::move(data));
  }
  template <class Argument>
  static const ArgumentData& dataOf(const Argument& argument) {
    return *argument.data_;
  }
};

template <class T>
constexpr Element elementOf() {
  if constexpr (std::is_enum_v<T>) {
    return elementOf<std::underlying_type_t<T>>();
  } else if constexpr (!std::is_arithmetic_v<T> || sizeof(T) > sizeof(double)) {
    return Element::other;
  } else if constexpr (std::is_floating_point_v<T>) {
    return Element::floating;
  } else {
    return std::is_signed_v<T> ? Element::signedInteger : Element::unsignedInteger;
  }
}

template <class T>
View viewOfElements(const T* first, size_t count) {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>,
                "a kernel can only be given numbers and plain structures");
  return {first, elementOf<T>(), sizeof(T), 1, count, 0, 1};
}

template <class T>
concept Matrix = requires(const T& matrix) {
  typename T::PlainObject;
  matrix.eval();
};

template <class T>
concept HasMutableData = requires(T& data) {
  *std::data(data) = *std::data(data);
};

/// A temporary of such a type refers to memory that outlives it.
template <class T>
concept Borrowing = HasMutableData<const T> ||(Matrix<T> && !std::is_same_v<T, typename T::PlainObject>);

template <class T>
concept Writable = HasMutableData<std::remove_reference_t<T>> &&(std::is_lvalue_reference_v<T> || Borrowing<T>);

/// An Eigen expression has no elements in memory until it is evaluated.
template <class Data>
decltype(auto) evaluated(const Data& data) {
  if constexpr (Matrix<Data>) {
    return data.eval();
  } else {
    return data;
  }
}

template <class Argument, class Data>
Argument pass(Use use, const Data& data, bool byColumns) {
  View view = viewOfElements(std::data(data), static_cast<size_t>(std::size(data)));
  if constexpr (Matrix<Data>) {
    view.rows = static_cast<size_t>(byColumns ? data.cols() : data.rows());
    view.columns = static_cast<size_t>(byColumns ? data.rows() : data.cols());
    view.rowStride = byColumns ? data.colStride() : data.rowStride();
    view.columnStride = byColumns ? data.rowStride() : data.colStride();
  }
  return Access::make<Argument>(use, view);
}

}  // namespace warpcount::detail
