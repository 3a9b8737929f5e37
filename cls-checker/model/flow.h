#pragma once

#include <functional>

#include "cls-checker/model/item.h"
#include "cls-checker/model/type.h"
#include "metadata/il.h"

// The little data flow that rules 21, 22 and 40 need. Unlike the verifier's, it works on types that cannot be loaded
// and in unverifiable code, since it may answer "unknown".
namespace cilbridge::cls {

struct Value {
  enum class Kind : uint8_t { Null, This, Typed, Unknown };

  Kind kind = Kind::Null;      // Null also stands for "nothing has arrived yet"
  const Type* type = nullptr;  // of This and Typed
  bool isExact = false;        // and of no type derived from it

  bool operator==(const Value&) const = default;
};

// What holds before an instruction, on some path.
struct FlowState {
  std::vector<Value> stack;
  bool mayBeUnconstructed = false;  // `this`, in a constructor
  bool mayBeConstructed = false;

  Value below(size_t depth) const {  // 0 is the top
    return depth < stack.size() ? stack[stack.size() - 1 - depth] : Value{Value::Kind::Unknown};
  }
};

// A method or field that an instruction names.
struct Target {
  std::string_view name;
  const Type* owner = nullptr;  // null for a global one
  const Type* signature = nullptr;
  bool hasThis = false;

  size_t parameterCount() const { return signature->parameters().size(); }
};

Target targetOf(Types& types, Library& library, const metadata::Instruction& instruction);
bool cannotBeException(Types& types, const Value& value);

// Visits each reachable instruction with the state before it. Throws InvalidProgram if the code is malformed.
void followFlow(Types& types, const Item& method, const metadata::MethodBody& body,
                const std::function<void(const metadata::Instruction&, const FlowState&)>& visit);

}  // namespace cilbridge::cls
