#include "inspector/output.h"

#include "metadata/printable.h"

namespace cilbridge::inspector {

void Output::write(std::string_view line) {
  constexpr size_t kPieceSize = size_t{64} * 1024;
  if (!line.empty()) pending_.append(2 * depth_, ' ').append(printable(line));
  pending_ += '\n';
  if (pending_.size() >= kPieceSize) sink_(std::exchange(pending_, {}));
}

void Output::open(std::string_view heading) {
  line("{} {{", heading);
  indent();
}

void Output::close() {
  outdent();
  write("}");
}

void Output::flush() {
  depth_ = 0;
  sink_(std::exchange(pending_, {}));
}

}  // namespace cilbridge::inspector
