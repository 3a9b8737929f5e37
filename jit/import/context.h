#pragma once

#include <map>
#include <set>
#include <string_view>
#include <tuple>

#include "jit/ir/builder.h"
#include "runtime/types/field.h"
#include "runtime/types/method.h"
#include "runtime/types/type_system.h"

namespace cilbridge::vm {
class Thread;
}

namespace cilbridge::jit {

// What an abandoned attempt at importing a method has learnt for the next.
struct Lessons {
  std::set<types::Method*> notToInline;
  // The kind of a stack entry where paths join, by method, IL offset and depth, if the first path's is too narrow.
  std::map<std::tuple<types::Method*, uint32_t, size_t>, Kind> joinKinds;
};

struct StartAgain {};  // thrown once there is a new lesson

struct Profile;
using FindProfile = const Profile* (*)(vm::Thread&, types::Method&);

// What a method and all that is inlined into it share while they are imported.
struct Context {
  vm::Thread& thread;
  types::TypeSystem& types;
  Graph& graph;
  Builder builder;
  Lessons& lessons;
  bool optimizes;
  Profile* recording;
  FindProfile findProfile;
  Slot* resultBuffer = nullptr;  // holds the address for the method's result, if that is returned in memory
  Block* deadEnd = nullptr;

  // The code of the first tier may be used again by another process, so it assumes nothing about the state of this one.
  bool mayBeStored() const { return recording != nullptr; }

  types::Type& core(types::CoreType type) const { return types.core(type); }

  // After a terminator in the middle of an IL instruction: the rest goes into a block that nothing reaches.
  void continueInDeadEnd() { builder.block = deadEnd = builder.newBlock(); }
  bool isInDeadEnd() const { return builder.block == deadEnd; }
};

[[noreturn]] void refuseIl(std::string_view why);

}  // namespace cilbridge::jit
