#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "host/embedding/shared.h"

namespace cilbridge::embedding {

// host/managed/Request.cs mirrors these two.
enum class Operation : uint32_t {
  Call,
  Get,
  Set,
  GetItem,
  SetItem,  // the value follows the indices
  Subscribe,
  Unsubscribe,
  Duplicate,
  Release,
  TypeOf,
  Describe,
  Unpack,
  Pin,  // the argument receives the buffer
  FindMethod,
  Load,
  Unload,
  SharedAssemblies,
  FindType,
  ListNamespace,
  Throw,
  Disconnect,
};

// Its pointers and values have been checked, and its handles are the owner's own, though they may be stale.
struct Request {
  Operation operation;
  uint64_t target = 0;
  const char* name = nullptr;
  const cilbridge_value* arguments = nullptr;
  size_t count = 0;
  const cilbridge_call_options* options = nullptr;
  cilbridge_value result{};
};

// What handles belong to: a runtime, or a connection.
class Owner {
 public:
  virtual ~Owner() = default;

  virtual cilbridge_error* perform(Request& request) = 0;  // on any thread; it may throw instead
};

// The process's owners, by id. An id is never used twice, so a stale handle is refused without touching freed memory.
// A child of fork starts with none, since it has none of their threads.
namespace owners {

constexpr size_t kCapacity = 4096;

uint64_t reserve();  // an id that nothing answers to yet
void open(uint64_t id, std::unique_ptr<Owner> owner);
// Refuses new uses, and returns the owner, to one caller at a time. Null if there is none, or another caller has it.
Owner* seize(uint64_t id);
void putBack(uint64_t id);  // still closed, to be seized again
void destroy(uint64_t id);  // a seized or reserved one. The owner goes with its last use

}  // namespace owners

// Keeps an owner from being destroyed. Throws Refusal if it is closed.
class Use {
 public:
  explicit Use(uint64_t id);
  ~Use();
  Use(const Use&) = delete;
  Use& operator=(const Use&) = delete;

  Owner& owner() const { return *owner_; }

 private:
  uint64_t id_;
  Owner* owner_;
};

}  // namespace cilbridge::embedding
