#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "gc/handles.h"

namespace cilbridge::vm {

// A runtime's interned strings. One that only collectible code has asked for is held weakly. Callers are in managed
// mode, and no call collects.
class InternTable {
 public:
  explicit InternTable(gc::HandleTable& handles) : handles_(handles) {}

  gc::Object* find(std::u16string_view text);
  // Each returns the string that stands for the text: the one given, unless there was one. The string must never move
  // again, by its placement or by a `kind` that pins it.
  gc::Object* addForever(gc::Object* string, gc::HandleKind kind);
  gc::Object* addWeakly(gc::Object* string);

  void forgetDead();

 private:
  gc::Object* findLocked(std::u16string_view text) const;

  gc::HandleTable& handles_;
  std::mutex mutex_;
  std::unordered_map<std::u16string_view, gc::Object*> lasting_;
  std::map<std::u16string, gc::Handle, std::less<>> weak_;
};

}  // namespace cilbridge::vm
