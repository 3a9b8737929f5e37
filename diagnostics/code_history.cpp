#include "diagnostics/code_history.h"

#include "runtime/types/type_system.h"

namespace cilbridge::diagnostics {

void CodeHistory::add(vm::Thread& thread, const vm::CompiledMethod& code, size_t time) {
  Entry entry{time, uintptr_t(code.code), uintptr_t(code.code) + code.size, &code};
  if (code.method->loadContext().isCollectible()) entry.description = describe(thread, code);  // while it can be done
  const std::scoped_lock lock(mutex_);
  future_.push_back(std::move(entry));
}

void CodeHistory::advanceTo(size_t time) {
  const std::scoped_lock lock(mutex_);
  for (; !future_.empty() && future_.front().time <= time; future_.pop_front()) {
    Entry& entry = future_.front();
    auto earlier = present_.upper_bound(entry.start);
    while (earlier != present_.end() && earlier->second.start < entry.end) earlier = present_.erase(earlier);
    const uintptr_t end = entry.end;
    present_.emplace(end, std::move(entry));
  }
}

const CodeDescription* CodeHistory::find(vm::Thread& thread, uintptr_t address, size_t time) {
  advanceTo(time);
  const auto found = present_.upper_bound(address);
  if (found == present_.end() || found->second.start > address) return nullptr;
  Entry& entry = found->second;
  if (!entry.description) entry.description = describe(thread, *entry.code);
  return &*entry.description;
}

}  // namespace cilbridge::diagnostics
