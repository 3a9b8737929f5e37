#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "metadata/blob.h"
#include "metadata/error.h"

namespace cilbridge::fuzz {

using Bytes = std::vector<uint8_t>;
using metadata::Blob;

// One of our parsers, as libFuzzer drives it.
class Target {
 public:
  virtual ~Target() = default;

  // Returns whether or not the input is refused. Any exception that escapes is a fault.
  virtual void run(Blob input) = 0;
  // Good inputs from the matching writer. scripts/fuzz compiles those that are assemblies.
  virtual std::vector<Bytes> seeds() { return {}; }
  // Each gets an equal share of the mutations.
  virtual std::vector<Blob> partsToMutate(Blob input) const { return {input}; }
};

std::unique_ptr<Target> makeInspectTarget();
std::unique_ptr<Target> makeClsTarget();
std::unique_ptr<Target> makeVerifyTarget();
std::unique_ptr<Target> makeImporterTarget();
std::unique_ptr<Target> makeDeserializerTarget();
std::unique_ptr<Target> makeRpcTarget();
std::unique_ptr<Target> makeStoreTarget();

template <class Work>
void allowingRefusal(Work work) {
  try {
    work();
  } catch (const Error&) {
    return;
  }
}

// State that is too slow to make for each input, and that grows with each, is made anew every so often.
template <class State>
class Renewed {
 public:
  State& next() {
    if (uses_++ % kUses == 0) {
      state_.reset();
      state_ = std::make_unique<State>();
    }
    return *state_;
  }

 private:
  static constexpr size_t kUses = 256;

  std::unique_ptr<State> state_;
  size_t uses_ = 0;
};

}  // namespace cilbridge::fuzz
