#pragma once

#include <cstdint>
#include <string>

#include "metadata/error.h"

namespace cilbridge::metadata {

// An InvalidProgram error that knows which instruction is at fault.
class InvalidIl : public Error {
 public:
  InvalidIl(uint32_t offset, const std::string& why) : Error(ErrorKind::InvalidProgram, why), offset_(offset) {}

  uint32_t offset() const { return offset_; }

 private:
  uint32_t offset_;
};

}  // namespace cilbridge::metadata
