#pragma once

// What a method's signature and attributes promise of the addresses that it is given and returns. A body is verified
// against its own contract and a call against the callee's, so no method need look into another.

#include <span>

#include "runtime/verifier/value.h"

namespace cilbridge {
class Arena;
}

namespace cilbridge::verifier {

struct InlineArrayHelper;

// The lifetimes are as the method's own body sees them.
struct Parameter {
  Type* type = nullptr;
  Lifetime address = Lifetime::Returnable;  // if it is passed by reference
  Lifetime content = Lifetime::Lasting;     // of a ref struct, however it is passed
  Access access = Access::Writable;
  bool isOut = false;  // it may be given what the method may return
};

struct Contract {
  std::span<Parameter> parameters;  // `this` first
  Type* result = nullptr;
  Access resultAccess = Access::Writable;
  bool movesAddresses = false;  // through the result or the parameters, apart from `this`
  bool isInitializer = false;   // a constructor or an init accessor
  bool isUnsafeApi = false;
  bool meetsConstraints = true;
  const InlineArrayHelper* helper = nullptr;
};

// Whether the module was compiled under the rules of C# 11 and later.
bool hasRefSafetyRules(const types::Module& module);
Contract readContract(Method& method, bool hasRefSafetyRules, Arena& arena);

// May a caller that relies on `declared` be handed `actual`? Their parameters are matched from the last.
bool honours(const Contract& actual, const Contract& declared, size_t parameterCount);

bool isReadOnlyRefField(Field& field);

// Whether the type's arguments, at any depth, satisfy their constraints.
bool meetsConstraints(Type& type);

}  // namespace cilbridge::verifier
