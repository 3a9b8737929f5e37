#include "interop/remoting/serialization/plain_types.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "interop/remoting/serialization/library.h"

namespace cilbridge::remoting {
namespace {

constexpr uint64_t kTicksPerDay = 864'000'000'000;
constexpr uint64_t kDaysToYear10000 = 3'652'059;

template <class T>
T firstFieldOf(const std::byte* value) {
  T field{};
  std::memcpy(&field, value, sizeof field);
  return field;
}

bool isValidDecimal(const std::byte* value) {
  constexpr uint32_t kSign = 0x8000'0000;
  constexpr uint32_t kScaleUnit = 0x1'0000;
  constexpr uint32_t kMaxScale = 28;
  const uint32_t flags = firstFieldOf<uint32_t>(value) & ~kSign;
  return flags % kScaleUnit == 0 && flags / kScaleUnit <= kMaxScale;
}

bool isValidDateTime(const std::byte* value) {
  constexpr uint64_t kTicksMask = UINT64_MAX >> 2;  // the rest is its Kind
  return (firstFieldOf<uint64_t>(value) & kTicksMask) < kDaysToYear10000 * kTicksPerDay;
}

bool isValidDateOnly(const std::byte* value) { return firstFieldOf<uint32_t>(value) < kDaysToYear10000; }
bool isValidTimeOnly(const std::byte* value) { return firstFieldOf<uint64_t>(value) < kTicksPerDay; }

constexpr std::string_view kCollections = "System.Collections";
constexpr std::string_view kConcurrent = "System.Collections.Concurrent";
constexpr std::string_view kImmutable = "System.Collections.Immutable";
constexpr std::string_view kNonGeneric = "System.Collections.NonGeneric";
constexpr std::string_view kNumerics = "System.Runtime.Numerics";

// Primitives, enums, exceptions and tuples are plain too.
constexpr auto kPlainTypes = std::to_array<PlainType>({
    {"System.Object"},
    {"System.String"},
    {"System.Nullable`1"},
    {"System.Decimal", {}, {}, isValidDecimal},
    {"System.DateTime", {}, {}, isValidDateTime},
    {"System.DateOnly", {}, {}, isValidDateOnly},
    {"System.TimeOnly", {}, {}, isValidTimeOnly},
    {"System.DateTimeOffset"},
    {"System.TimeSpan"},
    {"System.Guid"},
    {"System.Half"},
    {"System.Int128"},
    {"System.UInt128"},
    {"System.Index"},
    {"System.Range"},
    {"System.Version"},
    {"System.EventArgs"},
    {"System.Numerics.Vector2"},
    {"System.Numerics.Vector3"},
    {"System.Numerics.Vector4"},
    {"System.Numerics.Quaternion"},
    {"System.Numerics.Plane"},
    {"System.Numerics.Matrix3x2"},
    {"System.Numerics.Matrix4x4"},
    {"System.Numerics.Complex", {}, kNumerics},
    {"System.Numerics.BigInteger", "BigIntegerContent", kNumerics},
    {"System.Uri", "UriContent", "System.Private.Uri"},
    {"System.Text.StringBuilder", "StringBuilderContent"},
    {"System.ArraySegment`1", "ArraySegmentContent`1"},
    {"System.Memory`1", "MemoryContent`1"},
    {"System.ReadOnlyMemory`1", "ReadOnlyMemoryContent`1"},
    {"System.ComponentModel.PropertyChangedEventArgs", {}, "System.ObjectModel"},
    {"System.Collections.DictionaryEntry"},
    {"System.Collections.ArrayList", "ArrayListContent"},
    {"System.Collections.Hashtable", "HashtableContent"},
    {"System.Collections.BitArray", "BitArrayContent", kCollections},
    {"System.Collections.Queue", "ObjectQueueContent", kNonGeneric},
    {"System.Collections.Stack", "ObjectStackContent", kNonGeneric},
    {"System.Collections.Generic.KeyValuePair`2"},
    {"System.Collections.Generic.List`1", "ListContent`1"},
    {"System.Collections.Generic.Dictionary`2", "DictionaryContent`2"},
    {"System.Collections.Generic.HashSet`1", "HashSetContent`1"},
    {"System.Collections.Generic.Queue`1", "QueueContent`1"},
    {"System.Collections.Generic.Stack`1", "StackContent`1", kCollections},
    {"System.Collections.Generic.LinkedList`1", "LinkedListContent`1", kCollections},
    {"System.Collections.Generic.SortedSet`1", "SortedSetContent`1", kCollections},
    {"System.Collections.Generic.SortedDictionary`2", "SortedDictionaryContent`2", kCollections},
    {"System.Collections.Generic.SortedList`2", "SortedListContent`2", kCollections},
    {"System.Collections.Generic.OrderedDictionary`2", "OrderedDictionaryContent`2", kCollections},
    {"System.Collections.Generic.PriorityQueue`2", "PriorityQueueContent`2", kCollections},
    {"System.Collections.ObjectModel.Collection`1", "CollectionContent`1"},
    {"System.Collections.ObjectModel.ObservableCollection`1", "ObservableCollectionContent`1", "System.ObjectModel"},
    {"System.Collections.ObjectModel.ReadOnlyCollection`1", "ReadOnlyCollectionContent`1"},
    {"System.Collections.ObjectModel.ReadOnlyDictionary`2", "ReadOnlyDictionaryContent`2"},
    {"System.Collections.Concurrent.ConcurrentQueue`1", "ConcurrentQueueContent`1"},
    {"System.Collections.Concurrent.ConcurrentStack`1", "ConcurrentStackContent`1", kConcurrent},
    {"System.Collections.Concurrent.ConcurrentBag`1", "ConcurrentBagContent`1", kConcurrent},
    {"System.Collections.Concurrent.ConcurrentDictionary`2", "ConcurrentDictionaryContent`2", kConcurrent},
    {"System.Collections.Immutable.ImmutableArray`1", {}, kImmutable},
    {"System.Collections.Immutable.ImmutableList`1", "ImmutableListContent`1", kImmutable},
    {"System.Collections.Immutable.ImmutableQueue`1", "ImmutableQueueContent`1", kImmutable},
    {"System.Collections.Immutable.ImmutableStack`1", "ImmutableStackContent`1", kImmutable},
    {"System.Collections.Immutable.ImmutableHashSet`1", "ImmutableHashSetContent`1", kImmutable},
    {"System.Collections.Immutable.ImmutableSortedSet`1", "ImmutableSortedSetContent`1", kImmutable},
    {"System.Collections.Immutable.ImmutableDictionary`2", "ImmutableDictionaryContent`2", kImmutable},
    {"System.Collections.Immutable.ImmutableSortedDictionary`2", "ImmutableSortedDictionaryContent`2", kImmutable},
});

}  // namespace

const PlainType* findPlainType(std::string_view definitionName) {
  if (definitionName.starts_with(kTuples.name) || definitionName.starts_with("System.Tuple`")) return &kTuples;
  const auto* found = std::find_if(kPlainTypes.begin(), kPlainTypes.end(),
                                   [&](const PlainType& plain) { return plain.name == definitionName; });
  return found != kPlainTypes.end() ? found : nullptr;
}

const PlainType* findPlainType(types::Type& type) {
  return isFrameworkType(type) ? findPlainType(definitionNameOf(type)) : nullptr;
}

}  // namespace cilbridge::remoting
