#pragma once

#include <memory>
#include <mutex>
#include <unordered_set>

#include "host/embedding/owner.h"

namespace cilbridge::vm {
class Runtime;
}

namespace cilbridge::embedding {

// A runtime inside a host. It passes each request to Cilbridge.Hosting.dll, which holds the handles and picks
// overloads.
class EmbeddedRuntime final : public Owner {
 public:
  EmbeddedRuntime(uint64_t id, const cilbridge_options& options);
  ~EmbeddedRuntime() override;

  cilbridge_error* perform(Request& request) override;

  // Both throw Refusal. After `stop` has succeeded, the destructor leaves nothing behind.
  void refuseCallerInside() const;
  void stop();

 private:
  struct Services;

  // What managed code holds of the host's. No finalizer runs at the end, so this releases what is left.
  class Holdings {
   public:
    Holdings() = default;
    Holdings(const Holdings&) = delete;
    Holdings& operator=(const Holdings&) = delete;
    ~Holdings();

    void add(Counted* item);
    void remove(Counted* item);

   private:
    std::mutex mutex_;
    std::unordered_multiset<Counted*> items_;
  };

  Holdings holdings_;
  std::unique_ptr<vm::Runtime> runtime_;
  const void* gateway_ = nullptr;
};

}  // namespace cilbridge::embedding
