#include <cstdint>
#include <cstring>

// NOLINTBEGIN(readability-identifier-naming): these are named as C and COM libraries name them
constexpr int32_t kNoInterface = 0x80004002;
constexpr int32_t kInvalidArgument = 0x80070057;

struct Guid {
  uint32_t a;
  uint16_t b, c;
  uint8_t d[8];

  bool operator==(const Guid& other) const { return std::memcmp(this, &other, sizeof other) == 0; }
};

constexpr Guid kUnknownId{0, 0, 0, {0xC0, 0, 0, 0, 0, 0, 0, 0x46}};
constexpr Guid kCounterId{1, 2, 3, {0, 0, 0, 0, 0, 0, 0, 4}};
constexpr Guid kResettableId{1, 2, 3, {0, 0, 0, 0, 0, 0, 0, 5}};
constexpr Guid kOtherId{9, 9, 9, {}};

struct IUnknown {
  virtual int32_t QueryInterface(const Guid& id, void** result) = 0;
  virtual uint32_t AddRef() = 0;
  virtual uint32_t Release() = 0;
};

struct ICounter : IUnknown {
  virtual int32_t Add(int32_t amount, int32_t* total) = 0;
};

struct IResettable : IUnknown {
  virtual int32_t Reset() = 0;
};

// The interfaces stay outside it, or the compiler would take Counter for their only implementation.
namespace {

int liveCounters = 0;
IUnknown* held = nullptr;

class Counter final : public ICounter, public IResettable {
 public:
  Counter() { ++liveCounters; }
  ~Counter() { --liveCounters; }

  int32_t QueryInterface(const Guid& id, void** result) override {
    *result = nullptr;
    if (id == kUnknownId || id == kCounterId) *result = static_cast<ICounter*>(this);
    if (id == kResettableId) *result = static_cast<IResettable*>(this);
    if (*result == nullptr) return kNoInterface;
    AddRef();
    return 0;
  }
  uint32_t AddRef() override { return __atomic_add_fetch(&references_, 1, __ATOMIC_SEQ_CST); }
  uint32_t Release() override {
    const uint32_t left = __atomic_sub_fetch(&references_, 1, __ATOMIC_SEQ_CST);
    if (left == 0) delete this;
    return left;
  }
  int32_t Add(int32_t amount, int32_t* total) override {
    if (amount < 0) return kInvalidArgument;
    *total = total_ += amount;
    return 0;
  }
  int32_t Reset() override { return total_ = 0; }

 private:
  uint32_t references_ = 1;
  int32_t total_ = 0;
};

}  // namespace

extern "C" {

ICounter* make_counter() { return new Counter; }
int live_counters() { return liveCounters; }

uint32_t hold(IUnknown* object) { return (held = object)->AddRef(); }
uint32_t let_go() { return held->Release(); }

int32_t ask_held_for_other() {
  void* other = &other;
  const int32_t status = held->QueryInterface(kOtherId, &other);
  return other == nullptr ? status : 0;
}

int32_t add_to_held(int32_t amount, int32_t* total) {
  ICounter* counter = nullptr;
  if (const int32_t status = held->QueryInterface(kCounterId, reinterpret_cast<void**>(&counter))) return status;
  const int32_t status = counter->Add(amount, total);
  counter->Release();
  return status;
}
}
// NOLINTEND(readability-identifier-naming)
