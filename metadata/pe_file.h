#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "metadata/blob.h"

namespace cilbridge::metadata {

struct DataDirectory {
  uint32_t rva;
  uint32_t size;
};

// ECMA-335 II.25.3.3, as it lies in the file.
struct CliHeader {
  uint32_t size;
  uint16_t majorRuntimeVersion;
  uint16_t minorRuntimeVersion;
  DataDirectory metadata;
  uint32_t flags;
  uint32_t entryPointToken;
  DataDirectory resources;
  DataDirectory strongNameSignature;
  DataDirectory codeManagerTable;
  DataDirectory vtableFixups;
  DataDirectory exportAddressTableJumps;
  DataDirectory managedNativeHeader;
};

// The PE envelope of a managed module (II.25): its headers, and the way from an RVA to bytes.
class PeFile {
 public:
  // Both arguments must outlive it. Throws BadImage.
  PeFile(Blob file, std::string_view origin);
  // Whether it is an ELF binary, or a PE file with no CLI header. Throws BadImage if it is neither ELF nor PE.
  static bool isNative(Blob file);

  uint16_t machine() const { return machine_; }
  bool isPe32Plus() const { return isPe32Plus_; }
  bool isReadyToRun() const;
  const CliHeader& cliHeader() const { return cliHeader_; }
  DataDirectory debugDirectory() const { return debugDirectory_; }

  // Up to the end of the section. `what` names the data in an error.
  Blob bytesFrom(uint32_t rva, std::string_view what) const;
  Blob bytesOf(DataDirectory range, std::string_view what) const;

  // What a strong name signs: the headers and sections, less the signature and what Authenticode changes later.
  std::vector<uint8_t> signedContent() const;

 private:
  struct Section {
    uint32_t rva;
    Blob bytes;
  };

  PeFile() = default;
  DataDirectory readHeaders();
  void checkMagic() const;
  Blob fileRange(size_t offset, size_t size, std::string_view what) const;
  template <class T>
  T readAt(size_t offset, std::string_view what) const;
  DataDirectory readOptionalHeader(Blob header);
  void readSections(size_t offset, size_t count);

  Blob file_;
  std::string_view origin_;
  uint16_t machine_ = 0;
  bool isPe32Plus_ = false;
  std::vector<Section> sections_;
  DataDirectory debugDirectory_{};
  CliHeader cliHeader_{};
};

}  // namespace cilbridge::metadata
