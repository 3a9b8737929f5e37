// Environment variables, and what the machine offers.

#include <cpuid.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>

#include "corelib/qcall.h"
#include "corelib/subjects.h"
#include "corelib/win32_error.h"
#include "gc/cgroup.h"
#include "metadata/text.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/runtime_call.h"

namespace cilbridge::corelib {
namespace {

// A copy, as under dotnet: setenv would race with the getenv of any other thread.
struct Variables {
  Variables() {
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
      const std::string_view text = *entry;
      const size_t equals = text.find('=');
      if (equals == std::string_view::npos) continue;
      values.emplace(toUtf16(text.substr(0, equals)), toUtf16(text.substr(equals + 1)));
    }
  }

  std::mutex mutex;
  std::map<std::u16string, std::u16string, std::less<>> values;
};

Variables& variablesOf(vm::Thread& thread) { return thread.runtime().extension<Variables>(); }

// Returns the value's length or, if the buffer is too small, the size that it needs.
size_t getVariable(vm::Thread& thread, const char16_t* name, char16_t* buffer, uint32_t capacity) {
  Variables& variables = variablesOf(thread);
  const std::lock_guard lock(variables.mutex);
  const auto found = variables.values.find(std::u16string_view(name));
  if (found == variables.values.end()) {
    setWin32Error(Win32Error::VariableNotFound);
    return 0;
  }
  setWin32Error(Win32Error::None);
  const std::u16string& value = found->second;
  if (value.size() >= capacity) return value.size() + 1;
  std::copy_n(value.c_str(), value.size() + 1, buffer);
  return value.size();
}

Bool setVariable(vm::Thread& thread, const char16_t* name, const char16_t* value) {
  Variables& variables = variablesOf(thread);
  const std::lock_guard lock(variables.mutex);
  if (value == nullptr) {
    variables.values.erase(name);
  } else {
    variables.values[name] = value;
  }
  return Bool::True;
}

// NAME=value strings, each with its terminator, and then an empty one.
char16_t* copyVariables(vm::Thread& thread) {
  Variables& variables = variablesOf(thread);
  const std::lock_guard lock(variables.mutex);
  std::u16string text;
  for (const auto& [name, value] : variables.values) text.append(name).append(u"=").append(value).push_back(u'\0');
  auto block = std::make_unique<char16_t[]>(text.size() + 1);
  std::ranges::copy(text, block.get());
  return block.release();
}

Bool freeVariables(vm::Thread& /*thread*/, const char16_t* block) {
  delete[] block;
  return Bool::True;
}

std::optional<int32_t> configuredProcessorCount() {
  const char* setting = std::getenv("DOTNET_PROCESSOR_COUNT");
  if (setting == nullptr) return std::nullopt;
  const std::string_view text = setting;
  uint16_t count = 0;
  std::from_chars(text.data(), text.data() + text.size(), count);
  return count > 0 ? std::optional<int32_t>(count) : std::nullopt;
}

int32_t processorCount(vm::Thread& /*thread*/) {
  if (const std::optional<int32_t> configured = configuredProcessorCount()) return *configured;
  cpu_set_t allowed;
  const bool isKnown = sched_getaffinity(getpid(), sizeof(allowed), &allowed) == 0;
  const int64_t available = isKnown ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  const auto quota = static_cast<int64_t>(gc::readCgroupProcessors().value_or(INT32_MAX));
  return static_cast<int32_t>(std::clamp<int64_t>(available, 1, quota));
}

void queryProcessor(vm::Thread& /*thread*/, uint32_t* registers, uint32_t leaf, uint32_t subleaf) {
  __cpuid_count(leaf, subleaf, registers[0], registers[1], registers[2], registers[3]);
}

}  // namespace

void addEnvironment(EntryPoints& entries) {
  entries.qcall("GetEnvironmentVariableW", vm::guarded<&getVariable>);
  entries.qcall("SetEnvironmentVariableW", vm::guarded<&setVariable>);
  entries.qcall("GetEnvironmentStringsW", vm::guarded<&copyVariables>);
  entries.qcall("FreeEnvironmentStringsW", vm::guarded<&freeVariables>);
  entries.qcall("Environment_GetProcessorCount", vm::guarded<&processorCount>);
  entries.qcall("X86BaseCpuId", vm::guarded<&queryProcessor>);
}

}  // namespace cilbridge::corelib
