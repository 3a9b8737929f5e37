// usage: fuzzer --target=NAME [LIBFUZZER'S ARGUMENTS...]
//        fuzzer --target=NAME --write-seeds=FOLDER

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <span>
#include <string_view>

#include "mutation.h"
#include "target.h"

namespace cilbridge::fuzz {
namespace {

struct NamedTarget {
  std::string_view name;
  std::unique_ptr<Target> (*make)();
};

constexpr NamedTarget kTargets[] = {
    {"inspect", makeInspectTarget},   {"cls", makeClsTarget}, {"verify", makeVerifyTarget},
    {"importer", makeImporterTarget}, {"rpc", makeRpcTarget}, {"deserializer", makeDeserializerTarget},
    {"store", makeStoreTarget},
};

// libFuzzer's entry points take no context. It ends the process while the target's threads run, so this is never freed.
Target* chosenTarget = nullptr;

// libFuzzer leaves alone what starts with two dashes.
std::string_view optionValue(std::span<char*> arguments, std::string_view prefix) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(prefix)) return argument.substr(prefix.size());
  }
  return {};
}

std::unique_ptr<Target> makeTarget(std::string_view name) {
  for (const NamedTarget& target : kTargets) {
    if (target.name == name) return target.make();
  }
  fail(ErrorKind::Usage, "--target={} names no target", name);
}

void writeSeeds(Target& target, std::string_view folder) {
  size_t count = 0;
  for (const Bytes& seed : target.seeds()) {
    const std::string path = fmt::format("{}/seed-{}", folder, count++);
    std::ofstream file(path, std::ios::binary);
    if (!file.write(reinterpret_cast<const char*>(seed.data()), seed.size()).flush()) {
      fail(ErrorKind::Usage, "cannot write {}", path);
    }
  }
}

void initialize(std::span<char*> arguments) try {
  chosenTarget = makeTarget(optionValue(arguments, "--target=")).release();
  if (const std::string_view folder = optionValue(arguments, "--write-seeds="); !folder.empty()) {
    writeSeeds(*chosenTarget, folder);
    std::_Exit(0);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "fuzzer: {}\n", error.what());
  std::_Exit(2);
}

}  // namespace
}  // namespace cilbridge::fuzz

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {  // NOLINT(readability-identifier-naming)
  cilbridge::fuzz::initialize({*arguments, size_t(*count)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {  // NOLINT(readability-identifier-naming)
  cilbridge::fuzz::chosenTarget->run({data, size});
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  return cilbridge::fuzz::mutate(*cilbridge::fuzz::chosenTarget, {data, room}, size, seed);
}
