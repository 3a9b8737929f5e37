#pragma once

// The two things that the host and managed code both hold: errors and host functions.

#include <atomic>
#include <string>
#include <utility>

#include "host/include/cilbridge.h"

namespace cilbridge::embedding {

class Counted {
 public:
  Counted(void* data, void (*releaseData)(void*)) : data_(data), releaseData_(releaseData) {}
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;

  void retain() { references_.fetch_add(1, std::memory_order_relaxed); }
  void release() {
    if (references_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
  }

  void* data() const { return data_; }  // the host's
  bool isReleasedBy(void (*function)(void*)) const { return releaseData_ == function; }

 protected:
  virtual ~Counted() {
    if (releaseData_ != nullptr) releaseData_(data_);
  }

 private:
  std::atomic<size_t> references_ = 1;
  void* data_;
  void (*releaseData_)(void*);
};

// A failure inside this library, on its way to becoming an error value.
struct Refusal {
  cilbridge_code code;
  std::string message;
};

}  // namespace cilbridge::embedding

// NOLINTBEGIN(readability-identifier-naming): the C header names these
struct cilbridge_error final : cilbridge::embedding::Counted {
  cilbridge_error(cilbridge_code kind, std::string text, void* cause = nullptr, void (*releaseCause)(void*) = nullptr)
      : Counted(cause, releaseCause), code(kind), message(std::move(text)) {}
  ~cilbridge_error() override { cilbridge_value_free(&exception); }

  cilbridge_code code;
  std::string message;
  std::string type;
  std::string trace;
  cilbridge_value exception{};
};

struct cilbridge_function final : cilbridge::embedding::Counted {
  cilbridge_function(cilbridge_callback code, int parameters, void* context, void (*releaseContext)(void*))
      : Counted(context, releaseContext), callback(code), arity(parameters) {}

  const cilbridge_callback callback;
  const int arity;
};
// NOLINTEND(readability-identifier-naming)
