#include "interop/ffi/loading/near_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <vector>

#include "metadata/text.h"
#include "runtime/vm/native_frames.h"

namespace cilbridge::ffi {
namespace {

constexpr size_t kMaxSuggestions = 3;
constexpr size_t kMaxEdits = 3;
constexpr size_t kCharactersPerEdit = 4;

size_t editDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t column = 1; column < row.size(); ++column) {
      const size_t substituted = diagonal + (letter == to[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({substituted, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

// "area" for "shapes::area[abi:cxx11](double)".
std::string_view unqualifiedNameOf(std::string_view declaration) {
  const std::string_view qualified = declaration.substr(0, declaration.find_first_of("(["));
  return qualified.substr(qualified.find_last_of(": ") + 1);
}

}  // namespace

std::string suggestSymbols(std::string_view wanted, const ExportedSymbols& symbols) {
  const std::string folded = toLowerAscii(wanted);
  const size_t allowed = std::min(1 + wanted.size() / kCharactersPerEdit, kMaxEdits);
  std::set<std::pair<size_t, std::string>> near;
  for (const auto& [symbol, address] : symbols) {
    const std::string declaration = symbol.starts_with("_Z") ? vm::demangled(symbol.c_str()) : "";
    const std::string name = toLowerAscii(declaration.empty() ? symbol : unqualifiedNameOf(declaration));
    if (name.size() > folded.size() + allowed || folded.size() > name.size() + allowed) continue;
    const size_t distance = editDistance(folded, name);
    if (distance > allowed) continue;
    near.emplace(distance, declaration.empty() ? fmt::format("'{}'", symbol)
                                               : fmt::format("'{}' (the C++ function {})", symbol, declaration));
  }

  std::string text;
  size_t count = 0;
  for (const auto& [distance, suggestion] : near) {
    if (count == kMaxSuggestions || distance > near.begin()->first + 1) break;
    text += (count++ == 0 ? " Did you mean " : " or ") + suggestion;
  }
  return text.empty() ? text : text + "?";
}

}  // namespace cilbridge::ffi
