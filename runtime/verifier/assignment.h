#pragma once

// Which values suit which places, and what is known of a value where paths join.

#include <list>

#include "runtime/verifier/value.h"

namespace cilbridge::verifier {

enum class Fit : uint8_t { Verifiable, Unverifiable, Invalid };

// ECMA-335 III.1.8.1.2.3, verifier-assignable-to. Lifetimes and access are the caller's concern.
Fit fitOf(const Value& value, Type& target);

// I.8.7: the same but for sign, and for enums, bool and char against the integers that hold them.
bool haveSameVerificationType(Type& first, Type& second);

// May what a place of type `source` holds be used, as it is, as a `target`?
bool isReadableAs(Type& source, Type& target);

// III.1.8.1.3. Where the standard asks for the closest common supertype, which may not be unique, this keeps the
// types that arrive, so that the result suits every place that all of them suit.
class Joiner {
 public:
  struct Outcome {
    Fit fit;
    bool changed;
  };

  Outcome join(Value& into, const Value& arriving);

 private:
  bool joinObjects(Value& into, const Value& arriving);

  std::list<std::vector<Type*>> alternatives_;  // values point into it
};

}  // namespace cilbridge::verifier
