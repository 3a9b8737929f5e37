#pragma once

#include <memory>

#include "runtime/verifier/contract.h"

namespace cilbridge::verifier {

// What has been worked out about the methods and fields that verified code names.
class Members {
 public:
  Members();
  ~Members();
  Members(const Members&) = delete;
  Members& operator=(const Members&) = delete;

  // A token in the method's body. Constraints are not checked.
  types::Member resolve(Method& user, metadata::Token token);

  const Contract& contractOf(Method& method);
  bool isAccessible(Method& user, Method& method);

  // Whether the field holds references and shares its bytes with a field of another type (II.10.7).
  bool isPunned(Field& field);

 private:
  struct Caches;
  struct KnownMethod;

  KnownMethod& know(Method& method);

  std::unique_ptr<Caches> caches_;
};

}  // namespace cilbridge::verifier
