#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "metadata/method_body.h"
#include "runtime/types/method.h"
#include "runtime/types/module.h"

namespace cilbridge::gc {
struct Object;
}

namespace cilbridge::vm {

class Thread;

// A method's IL and the meaning of its tokens, wherever they come from: an image, a stub or a dynamic method.
// Once made it does not change, and several threads may compile from it at once.
class IlSource {
 public:
  enum class Origin : uint8_t {
    Image,
    Stub,     // written by the runtime; the only addresses in it are of the runtime's functions
    Process,  // means nothing in another process: a dynamic method, or a stub that holds the address of data
  };

  virtual ~IlSource() = default;

  virtual Origin origin() const = 0;
  virtual const metadata::MethodBody& body() const = 0;
  virtual std::span<const types::Module::Local> locals() const = 0;
  virtual bool checksAccess() const = 0;

  virtual types::Type& resolveType(metadata::Token token) const = 0;
  virtual types::Method& resolveMethod(metadata::Token token) const = 0;
  virtual types::Field& resolveField(metadata::Token token) const = 0;
  virtual types::Member resolveMember(metadata::Token token) const = 0;
  virtual const types::Signature& resolveSignature(metadata::Token token) const = 0;
  virtual gc::Object* resolveString(Thread& thread, metadata::Token token) const = 0;  // interned; never moves
};

// Supplies bodies that metadata lacks, or replaces them. The folders above implement it, and the host wires them in.
class BodyProvider {
 public:
  virtual ~BodyProvider() = default;

  // Null leaves the method to the next provider. Asked once for each method that is compiled or considered for
  // inlining, so it runs no managed code and loads no native library: a body does that when it runs.
  virtual std::unique_ptr<IlSource> bodyFor(Thread& thread, types::Method& method) = 0;
};

// Throws Error if the method has no body anywhere. The result lives as long as the method.
const IlSource& ilSourceOf(Thread& thread, types::Method& method);

}  // namespace cilbridge::vm
