#include "runtime/vm/literals.h"

#include <algorithm>

#include "runtime/vm/lifetimes.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/roots.h"
#include "runtime/vm/runtime_state.h"

namespace cilbridge::vm {
namespace {

gc::Object* findOrMakeLiteral(Thread& thread, std::u16string_view text) {
  if (gc::Object* found = findInternedString(thread, text)) return found;
  const std::u16string copy(text);  // the text may be in an object that the allocation moves
  gc::Object* string = allocateString(thread, std::ssize(copy), gc::Placement::Pinned);
  std::copy(copy.begin(), copy.end(), StringView(string).data());
  return string;
}

}  // namespace

gc::Object* InternTable::find(std::u16string_view text) {
  const std::lock_guard lock(mutex_);
  return findLocked(text);
}

gc::Object* InternTable::findLocked(std::u16string_view text) const {
  if (const auto found = lasting_.find(text); found != lasting_.end()) return found->second;
  const auto found = weak_.find(text);
  return found != weak_.end() ? gc::HandleTable::get(found->second) : nullptr;
}

gc::Object* InternTable::addForever(gc::Object* string, gc::HandleKind kind) {
  const std::lock_guard lock(mutex_);
  if (gc::Object* known = findLocked(StringView(string).text())) string = known;
  if (lasting_.try_emplace(StringView(string).text(), string).second) handles_.allocate(kind, string);
  return string;
}

gc::Object* InternTable::addWeakly(gc::Object* string) {
  const std::lock_guard lock(mutex_);
  const std::u16string_view text = StringView(string).text();
  if (gc::Object* known = findLocked(text)) return known;
  gc::Handle& handle = weak_[std::u16string(text)];  // there may be one whose string has died
  if (handle == nullptr) handle = handles_.allocate(gc::HandleKind::WeakTrackResurrection, nullptr);
  handles_.set(handle, string);
  return string;
}

void InternTable::forgetDead() {
  const std::lock_guard lock(mutex_);
  std::erase_if(weak_, [this](const auto& entry) {
    if (gc::HandleTable::get(entry.second) != nullptr) return false;
    handles_.free(entry.second);
    return true;
  });
}

gc::Object* findInternedString(Thread& thread, std::u16string_view text) {
  return thread.shared().internedStrings.find(text);
}

gc::Object* internString(Thread& thread, std::u16string_view text) {
  return thread.shared().internedStrings.addForever(findOrMakeLiteral(thread, text), gc::HandleKind::Strong);
}

gc::Object* internString(Thread& thread, gc::Object* string) {
  return thread.shared().internedStrings.addForever(string, gc::HandleKind::Pinned);
}

gc::Object* internLiteral(Thread& thread, types::LoadContext& user, std::u16string_view text) {
  if (!user.isCollectible()) return internString(thread, text);
  gc::Object* string = thread.shared().internedStrings.addWeakly(findOrMakeLiteral(thread, text));
  bool isNew = false;
  addHolding(thread, user, [&](Holdings& holdings) { isNew = holdings.literals.insert(string).second; });
  if (isNew) keepAlive(thread, user, string);
  return string;
}

}  // namespace cilbridge::vm
