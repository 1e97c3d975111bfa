#include "report/counts_text.hpp"

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "report/table.hpp"

namespace wc::report {
namespace {

/// Pairs of key and figure, down as many columns as fit the screen.
std::string columnsText(const std::vector<Row>& pairs) {
  for (size_t columns = 3;; --columns) {
    std::vector<Row> rows((pairs.size() + columns - 1) / columns);
    for (size_t i = 0; i < pairs.size(); ++i) {
      Row& row = rows[i % rows.size()];
      row.push_back(row.empty() ? pairs[i][0] : "  " + pairs[i][0]);
      row.push_back(pairs[i][1]);
    }
    std::string text = tableText(rows, "lrlrlr");
    if (columns == 2 || text.empty() || text.find('\n') <= screenColumns) return text;
  }
}

std::string counterCell(const cuda::Counters& counters, std::string_view key) {
  const auto counter = counters.find(std::string(key));
  return counter == counters.end() ? "" : grouped(counter->second);
}

bool isBlankCount(const std::string& cell) { return cell.empty() || cell == "0"; }

}  // namespace

std::string countsText(const engine::LaunchResult& result) {
  const cuda::Measurement* measured = result.device ? &result.device->measurement : nullptr;
  std::vector<Row> emulated, compared;
  for (const counts::Metric& metric : counts::metrics()) {
    Row row = {std::string(metric.key), grouped(result.counts.*metric.member)};
    if (measured != nullptr && measured->counters.contains(row[0])) {
      row.push_back(counterCell(measured->counters, metric.key));
      row.push_back(counterCell(measured->countersOptimized, metric.key));
    }
    if (std::all_of(row.begin() + 1, row.end(), isBlankCount)) continue;
    (row.size() > 2 ? compared : emulated).push_back(std::move(row));
  }

  std::string text = columnsText(emulated);
  if (!compared.empty()) {
    compared.insert(compared.begin(), {"", "emulated", "GPU -O0", "GPU optimized"});
    text += '\n' + tableText(compared, "lrrr");
  }
  return measured != nullptr && !measured->countersMissing.empty() ? text + measured->countersMissing + '\n' : text;
}

}  // namespace wc::report
