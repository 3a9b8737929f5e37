#pragma once

#include <vector>

#include "gc/object.h"

namespace cilbridge::gc {

// One kind of collection, as roots, handles and finalization see it. Until `finish`, objects are named by the addresses
// that they had before the collection. Null, and objects that are not being collected, count as live and unmoved.
class Tracer {
 public:
  // Before any call to keepAlive. Keeps the object alive too.
  virtual void pin(Object* object) = 0;
  virtual void keepAlive(Object* object) = 0;
  // Keeps alive all that the live objects reach.
  virtual void trace() = 0;
  [[nodiscard]] virtual bool isLive(Object* object) const = 0;

  // Ends tracing. From here on newAddress answers, for live objects.
  virtual void plan() = 0;
  [[nodiscard]] virtual Object* newAddress(Object* object) const = 0;
  // Leaves every object at its new address, and frees the rest.
  virtual void finish() = 0;

  // While there is a log, each object is added to it when it is found to be live.
  void setLog(std::vector<Object*>* log) { log_ = log; }

 protected:
  ~Tracer() = default;

  void noteLive(Object* object) {
    if (log_ != nullptr) [[unlikely]] {
      log_->push_back(object);
    }
  }

 private:
  std::vector<Object*>* log_ = nullptr;
};

}  // namespace cilbridge::gc
