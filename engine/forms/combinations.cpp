#include "engine/forms/combinations.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace wc::engine {
namespace {

/// Each term is a point in count + 1 dimensions, of which the target spans the first. Choosing a term removes the last
/// dimension from all earlier ones. With two terms left to choose, they must be parallel apart from the target, so
/// sorting by slope finds all pairs at once.
class SparseSearch {
 public:
  SparseSearch(std::span<const Term> terms, size_t count, const Column& target, size_t rows)
      : terms_(terms), count_(count), target_(target), rows_(rows) {}

  std::vector<std::vector<WeightedTerm>> run() {
    const Point target = pointOf(target_);
    std::vector<Point> points;
    points.reserve(terms_.size());
    for (const Term& term : terms_) {
      Point& point = points.emplace_back(pointOf(term.values));
      for (size_t axis = 1; axis <= count_; ++axis) point[axis] = point[axis] * target[0] - target[axis] * point[0];
    }
    choose(points, count_);
    return std::move(sums_);
  }

 private:
  using Point = std::array<Residue, mostSparseTerms + 1>;
  static constexpr size_t mostTries = 300;

  Point pointOf(const Column& column) const {
    Point point;
    for (size_t axis = 0; axis <= count_; ++axis) point[axis] = projectionOf(column, rows_, axis);
    return point;
  }

  void choose(const std::vector<Point>& points, size_t left) {
    if (left == 2) return choosePair(points);
    std::vector<Point> rest;
    for (size_t index = left - 1; index < points.size() && tries_ < mostTries; ++index) {
      const Point& pivot = points[index];
      if (left == 1 && pivot[1] == Residue{}) tryWith({index});
      if (left == 1 || pivot[left] == Residue{}) continue;
      rest.assign(points.begin(), points.begin() + index);
      for (Point& point : rest) {
        for (size_t axis = 0; axis < left; ++axis) point[axis] = point[axis] * pivot[left] - pivot[axis] * point[left];
      }
      chosen_.push_back(index);
      choose(rest, left - 1);
      chosen_.pop_back();
    }
  }

  void choosePair(const std::vector<Point>& points) {
    // One inversion serves them all: that of the product, from which the others' products are taken off again.
    struct Slope {
      uint64_t bits;
      size_t index;
    };
    std::vector<Slope> slopes;
    slopes.reserve(points.size());
    Residue product{1};
    for (size_t index = 0; index < points.size(); ++index) {
      if (points[index][1] == Residue{}) continue;
      slopes.push_back({product.bits, index});
      product = product * points[index][1];
    }
    Residue inverse = product.inverse();
    for (auto slope = slopes.rbegin(); slope != slopes.rend(); ++slope) {
      const Point& point = points[slope->index];
      slope->bits = (Residue{slope->bits} * inverse * point[2]).bits;
      inverse = inverse * point[1];
    }
    std::sort(slopes.begin(), slopes.end(),
              [](const Slope& a, const Slope& b) { return a.bits != b.bits ? a.bits < b.bits : a.index < b.index; });

    constexpr size_t mostAlike = 8;
    std::vector<std::pair<size_t, size_t>> pairs;
    for (size_t later = 1, first = 0; later < slopes.size(); ++later) {
      if (slopes[later].bits != slopes[first].bits) first = later;
      for (size_t earlier = first; earlier < later && later - first < mostAlike; ++earlier) {
        const Point &a = points[slopes[earlier].index], &b = points[slopes[later].index];
        const bool reachesTarget = a[0] * b[1] != b[0] * a[1];
        if (reachesTarget) pairs.emplace_back(slopes[later].index, slopes[earlier].index);
      }
    }
    std::ranges::sort(pairs);
    for (const auto& [later, earlier] : pairs) tryWith({later, earlier});
  }

  void tryWith(std::initializer_list<size_t> last) {
    if (++tries_ > mostTries) return;
    TermSpan span(rows_);
    for (const size_t index : chosen_) span.add(terms_[index]);
    for (const size_t index : last) span.add(terms_[index]);
    auto sum = span.express(target_);
    if (sum && sum->size() == count_) sums_.push_back(std::move(*sum));
  }

  std::span<const Term> terms_;
  size_t count_;
  const Column& target_;
  size_t rows_, tries_ = 0;
  std::vector<size_t> chosen_;
  std::vector<std::vector<WeightedTerm>> sums_;
};

}  // namespace

TermSpan::Reduced TermSpan::reduce(const Column& column) const {
  Reduced rest{{column.begin(), column.begin() + rows_}, Column(basis_.size())};
  for (const Reduced& known : basis_) {
    const Residue multiple = rest.values[known.pivot];
    if (multiple == Residue{}) continue;
    for (size_t row = known.pivot; row < rows_; ++row)
      rest.values[row] = rest.values[row] - multiple * known.values[row];
    for (size_t i = 0; i < known.weights.size(); ++i) rest.weights[i] = rest.weights[i] - multiple * known.weights[i];
  }
  while (rest.pivot < rows_ && rest.values[rest.pivot] == Residue{}) ++rest.pivot;
  return rest;
}

void TermSpan::add(const Term& term) {
  if (basis_.size() == rows_) return;
  Reduced rest = reduce(term.values);
  if (rest.pivot == rows_) return;
  rest.weights.push_back({1});
  const Residue scale = rest.values[rest.pivot].inverse();
  for (Residue& value : rest.values) value = value * scale;
  for (Residue& weight : rest.weights) weight = weight * scale;
  basis_.push_back(std::move(rest));
  terms_.push_back(&term);
}

std::optional<std::vector<WeightedTerm>> TermSpan::express(const Column& target) const {
  const Reduced rest = reduce(target);
  if (rest.pivot < rows_) return std::nullopt;
  std::vector<WeightedTerm> sum;
  for (size_t i = 0; i < terms_.size(); ++i) {
    if (rest.weights[i] == Residue{}) continue;
    const std::optional<Rational> weight = rest.weights[i].toRational();
    if (!weight) return std::nullopt;
    sum.push_back({-*weight, terms_[i]});
  }
  return sum;
}

std::vector<std::vector<WeightedTerm>> sparseSums(std::span<const Term> terms, size_t count, const Column& target,
                                                  size_t rows) {
  return SparseSearch(terms, count, target, rows).run();
}

}  // namespace wc::engine
