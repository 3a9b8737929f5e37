#pragma once

// What a method's signature and attributes promise of the addresses that it is given and returns. A body is verified
// against its own contract and a call against the callee's, so no method need look into another.

#include <unordered_map>
#include <vector>

#include "runtime/verifier/value.h"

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
  std::vector<Parameter> parameters;  // `this` first
  Type* result = nullptr;
  Access resultAccess = Access::Writable;
  bool movesAddresses = false;  // through the result or the parameters, apart from `this`
  bool isInitializer = false;   // a constructor or an init accessor
  bool isUnsafeApi = false;
  bool meetsConstraints = true;
  const InlineArrayHelper* helper = nullptr;
};

// May a caller that relies on `declared` be handed `actual`? Their parameters are matched from the last.
bool honours(const Contract& actual, const Contract& declared, size_t parameterCount);

bool isReadOnlyRefField(Field& field);

// Whether the type's arguments, at any depth, satisfy their constraints.
bool meetsConstraints(Type& type);

class Contracts {
 public:
  const Contract& of(Method& method);

  // Whether the field holds references and shares its bytes with a field of another type (II.10.7).
  bool isPunned(Field& field);

 private:
  bool hasRefSafetyRules(types::Module& module);

  std::unordered_map<Method*, Contract> contracts_;
  std::unordered_map<types::Module*, bool> refSafetyRules_;
  std::unordered_map<Field*, bool> punned_;
};

}  // namespace cilbridge::verifier
