#include "runtime/types/layout.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "metadata/error.h"
#include "metadata/image.h"
#include "runtime/types/load_errors.h"
#include "runtime/types/signature_decoder.h"
#include "runtime/types/store.h"
#include "runtime/types/type_factory.h"
#include "runtime/types/type_system.h"

namespace cilbridge::types {

using metadata::ElementType;
using metadata::Token;
using metadata::TypeAttributes;

namespace {

constexpr uint64_t kMaxInstanceBytes = uint64_t{1} << 27U;  // CoreCLR's limit on a field's offset
constexpr uint32_t kMaxPacking = 128;

struct OverAlignedType {
  metadata::TypeName name;
  uint32_t alignment;
};

// CoreLib's stand-ins for the ABI's __int128, __m128, __m256 and __m512.
constexpr std::array<OverAlignedType, 5> kOverAlignedTypes = {{
    {{"System", "Int128"}, 16},
    {{"System", "UInt128"}, 16},
    {{"System.Runtime.Intrinsics", "Vector128`1"}, 16},
    {{"System.Runtime.Intrinsics", "Vector256`1"}, 32},
    {{"System.Runtime.Intrinsics", "Vector512`1"}, 64},
}};

struct VectorType {
  metadata::TypeName name;
  Storage storage;
};

// Vector<T> declares 16 bytes, and is as wide as the processor allows.
constexpr std::array<VectorType, 6> kVectorTypes = {{
    {{"System.Runtime.Intrinsics", "Vector128`1"}, Storage::V128},
    {{"System.Runtime.Intrinsics", "Vector256`1"}, Storage::V256},
    {{"System.Numerics", "Vector`1"}, Storage::V256},
    {{"System.Numerics", "Vector4"}, Storage::V128},
    {{"System.Numerics", "Quaternion"}, Storage::V128},
    {{"System.Numerics", "Plane"}, Storage::V128},
}};

bool isPointerSlot(Storage storage) { return storage == Storage::Reference || storage == Storage::ByRef; }

std::span<const Scalar> pointerSlotsOf(const PlacedField& field) {
  if (field.structType != nullptr) return field.structType->pointerSlots();
  return isPointerSlot(field.storage) ? asScalarParts(field.storage) : std::span<const Scalar>();
}

bool holdsReferences(const PlacedField& field) {
  const std::span<const Scalar> slots = pointerSlotsOf(field);
  return std::any_of(slots.begin(), slots.end(), [](const Scalar& slot) { return slot.storage == Storage::Reference; });
}

bool isBefore(const Scalar& slot, uint32_t offset) { return slot.offset < offset; }

// Resolves the field's type only if that is a value type or a parameter: a class need not even be present.
PlacedField measureField(Type& owner, metadata::Blob signature) {
  SignatureDecoder decoder(*owner.module(), signature, {owner.typeArguments(), {}});
  metadata::SignatureReader ahead = decoder.reader();
  ahead.readFieldHeader();
  ahead.skipCustomModifiers();
  ahead.skipIf(ElementType::GenericInst);

  PlacedField field;
  field.storage = storageOf(ahead.readElementType());
  if (field.storage == Storage::Struct) {
    Type& type = decoder.readFieldSignature();
    field.storage = type.storage();
    if (field.storage == Storage::Struct) field.structType = &type;
  }
  if (field.storage == Storage::Void) failTypeLoad(owner, "it has a field of type void");
  field.size = field.structType != nullptr ? field.structType->size() : sizeOf(field.storage);
  field.alignment = field.structType != nullptr ? field.structType->alignment() : field.size;

  const bool isStackOnly =
      field.storage == Storage::ByRef || (field.structType != nullptr && field.structType->isByRefLike());
  if (isStackOnly && !owner.isByRefLike())
    failTypeLoad(owner, "only a ByRef-like type may have a ByRef or ByRef-like field");
  return field;
}

class LayoutBuilder {
 public:
  explicit LayoutBuilder(Type& type)
      : type_(type), image_(type.module()->image()), rows_(image_.fieldsOf(type.token())) {}

  const Layout& build() {
    inherit();
    measureFields();
    readClassLayout();
    const uint32_t kind = type_.attributes() & TypeAttributes::kLayoutMask;
    if (kind == TypeAttributes::kExplicitLayout) {
      placeExplicitly();
    } else if (kind == TypeAttributes::kSequentialLayout && mayKeepOrder()) {
      placeInSequence();
    } else {
      placeAutomatically();
    }
    overAlign();
    collectPointerSlots();
    if (kind == TypeAttributes::kExplicitLayout) {
      checkOverlaps();
    } else if (type_.isValueType() && !hasDeclaredPadding_) {
      collectScalarParts();
    }
    if (type_.isValueType() && type_.system().cpuFeatures().hasVectors) makeVectorIfKnown();
    if (const uint32_t length = type_.inlineArrayLength()) repeat(length);
    return keep();
  }

 private:
  void inherit() {
    Type* base = type_.isValueType() ? nullptr : type_.baseType();
    if (base == nullptr) return;
    const Layout& inherited = base->layout();
    start_ = end_ = inherited.size;
    pointerSlots_.assign(inherited.pointerSlots.begin(), inherited.pointerSlots.end());
    hasAutoBase_ = inherited.isAuto && inherited.size != 0;
    if (!inherited.isAuto) alignment_ = inherited.alignment;
  }

  void measureFields() {
    fields_.resize(rows_.size());
    for (uint32_t i = 0; i < rows_.size(); ++i) {
      const metadata::FieldRow row = image_.field(rows_[i]);
      if ((row.flags & metadata::FieldAttributes::kStatic) != 0) continue;
      if (type_.isInterface()) failTypeLoad(type_, "it is an interface with an instance field");
      fields_[i] = measureField(type_, row.signature);
      instanceFields_.push_back(&fields_[i]);
    }
  }

  void readClassLayout() {
    if ((type_.attributes() & TypeAttributes::kLayoutMask) == TypeAttributes::kAutoLayout) return;
    const std::optional<metadata::ClassLayoutRow> row = image_.classLayoutOf(type_.token());
    if (!row) return;
    declaredSize_ = row->classSize;
    if (row->packingSize != 0) packing_ = row->packingSize;
    if (packing_ > kMaxPacking || !std::has_single_bit(packing_)) failTypeLoad(type_, "its packing size is invalid");
  }

  // With references inside, native code never sees the managed layout, and the declared order is given up.
  bool mayKeepOrder() const {
    return !hasAutoBase_ && std::none_of(instanceFields_.begin(), instanceFields_.end(),
                                         [](const PlacedField* field) { return holdsReferences(*field); });
  }

  void extendTo(uint64_t end) {
    if (end > kMaxInstanceBytes) failTypeLoad(type_, "it is too large");
    end_ = std::max(end_, static_cast<uint32_t>(end));
  }

  void placeAt(PlacedField& field, uint64_t offset) {
    extendTo(offset + field.size);
    field.offset = static_cast<uint32_t>(offset);
  }

  void append(PlacedField& field, uint32_t alignment) { placeAt(field, alignUp(uint64_t{end_}, alignment)); }

  // The collector needs its slots aligned, whatever the packing.
  uint32_t packedAlignment(const PlacedField& field) const {
    return std::max(std::min(field.alignment, packing_), pointerSlotsOf(field).empty() ? 1 : kPointerSize);
  }

  void placeInSequence() {
    for (PlacedField* field : instanceFields_) {
      append(*field, packedAlignment(*field));
      alignment_ = std::max(alignment_, packedAlignment(*field));
    }
    finishDeclaredLayout();
  }

  void placeExplicitly() {
    if (!type_.typeArguments().empty()) failTypeLoad(type_, "generic types cannot have explicit layout");
    for (PlacedField* field : instanceFields_) {
      const std::optional<uint32_t> offset = image_.fieldOffsetOf(rows_[static_cast<uint32_t>(field - fields_.data())]);
      if (!offset) failTypeLoad(type_, "a field was not given an explicit offset");
      placeAt(*field, uint64_t{start_} + *offset);
      alignment_ = std::max(alignment_, packedAlignment(*field));
    }
    finishDeclaredLayout();
  }

  // A declared size is taken as it is, not rounded to the alignment.
  void finishDeclaredLayout() {
    isAuto_ = false;
    if (type_.isValueType()) extendTo(1);
    const uint32_t natural = alignUp(end_, alignment_);
    extendTo(declaredSize_ != 0 ? uint64_t{start_} + declaredSize_ : natural);
    hasDeclaredPadding_ = end_ > natural;
    const bool holdsPointers = std::any_of(instanceFields_.begin(), instanceFields_.end(),
                                           [](const PlacedField* field) { return !pointerSlotsOf(*field).empty(); });
    if (holdsPointers) extendTo(alignUp(end_, kPointerSize));
  }

  // Scalars by descending size with references first, then structs in their declared order.
  void placeAutomatically() {
    std::vector<PlacedField*> scalars;
    for (PlacedField* field : instanceFields_) {
      if (field->structType == nullptr) scalars.push_back(field);
    }
    std::stable_sort(scalars.begin(), scalars.end(), [](const PlacedField* left, const PlacedField* right) {
      if (left->size != right->size) return left->size > right->size;
      return left->storage == Storage::Reference && right->storage != Storage::Reference;
    });
    uint32_t largestAlignment = scalars.empty() ? 1 : kPointerSize;
    fillGapAfterBase(scalars);
    for (PlacedField* field : scalars) append(*field, field->size);

    for (PlacedField* field : instanceFields_) {
      if (field->structType == nullptr) continue;
      const uint32_t alignment = holdsReferences(*field) ? kPointerSize : field->alignment;
      append(*field, alignment);
      largestAlignment = std::max(largestAlignment, alignment);
    }
    if (type_.isValueType()) roundAutoStruct(largestAlignment);
  }

  // Takes out of `scalars` the small ones that fit where the largest would leave padding.
  void fillGapAfterBase(std::vector<PlacedField*>& scalars) {
    while (!scalars.empty() && end_ % scalars.front()->size != 0) {
      const auto fits = std::find_if(scalars.begin(), scalars.end(),
                                     [&](const PlacedField* field) { return end_ % field->size == 0; });
      if (fits == scalars.end()) return;
      append(**fits, (*fits)->size);
      scalars.erase(fits);
    }
  }

  void roundAutoStruct(uint32_t largestAlignment) {
    extendTo(1);
    const bool hasReferences = std::any_of(instanceFields_.begin(), instanceFields_.end(),
                                           [](const PlacedField* field) { return holdsReferences(*field); });
    if (end_ <= kPointerSize) {
      alignment_ = std::bit_ceil(end_);
    } else {
      alignment_ = hasReferences ? kPointerSize : largestAlignment;
    }
    extendTo(alignUp(end_, alignment_));
  }

  void overAlign() {
    if (&type_.module()->assembly() != &type_.system().coreLib()) return;
    for (const OverAlignedType& known : kOverAlignedTypes) {
      if (known.name == metadata::TypeName{type_.nameSpace(), type_.name()}) alignment_ = known.alignment;
    }
  }

  void makeVectorIfKnown() {
    if (&type_.module()->assembly() != &type_.system().coreLib()) return;
    for (const VectorType& known : kVectorTypes) {
      if (known.name != metadata::TypeName{type_.nameSpace(), type_.name()}) continue;
      scalarParts_ = {{0, known.storage}};
      extendTo(sizeOf(known.storage));
    }
  }

  static void appendShifted(std::vector<Scalar>& list, std::span<const Scalar> scalars, uint32_t shift) {
    for (const Scalar& scalar : scalars) list.push_back({scalar.offset + shift, scalar.storage});
  }

  static void sortByOffset(std::vector<Scalar>& list) {
    std::sort(list.begin(), list.end(),
              [](const Scalar& left, const Scalar& right) { return left.offset < right.offset; });
  }

  void collectPointerSlots() {
    for (const PlacedField* field : instanceFields_)
      appendShifted(pointerSlots_, pointerSlotsOf(*field), field->offset);
    sortByOffset(pointerSlots_);
    const auto areSame = [](const Scalar& left, const Scalar& right) {
      return left.offset == right.offset && left.storage == right.storage;
    };
    pointerSlots_.erase(std::unique(pointerSlots_.begin(), pointerSlots_.end(), areSame), pointerSlots_.end());
  }

  [[noreturn]] void failOverlap(const Scalar& slot) const {
    failTypeLoad(type_,
                 fmt::format("it contains an object field at offset {} that is incorrectly aligned or overlapped "
                             "by a non-object field",
                             slot.offset));
  }

  // Every field that covers any part of a slot must have the same kind of slot there.
  void checkOverlaps() const {
    for (const Scalar& slot : pointerSlots_) {
      if (slot.offset % kPointerSize != 0) failOverlap(slot);
    }
    for (const PlacedField* field : instanceFields_) {
      const std::span<const Scalar> own = pointerSlotsOf(*field);
      const uint32_t firstWord = field->offset - field->offset % kPointerSize;
      auto slot = std::lower_bound(pointerSlots_.begin(), pointerSlots_.end(), firstWord, isBefore);
      for (size_t i = 0; slot != pointerSlots_.end() && slot->offset < field->offset + field->size; ++slot, ++i) {
        const bool isShared =
            i < own.size() && field->offset + own[i].offset == slot->offset && own[i].storage == slot->storage;
        if (!isShared) failOverlap(*slot);
      }
    }
  }

  void collectScalarParts() {
    if (instanceFields_.empty()) scalarParts_.push_back({0, Storage::U1});
    for (const PlacedField* field : instanceFields_) {
      const auto parts =
          field->structType != nullptr ? field->structType->scalarParts() : asScalarParts(field->storage);
      if (parts.empty() || scalarParts_.size() + parts.size() > kMaxScalarParts) {
        scalarParts_.clear();
        return;
      }
      appendShifted(scalarParts_, parts, field->offset);
    }
    sortByOffset(scalarParts_);
  }

  void repeat(uint32_t length) {
    if (instanceFields_.size() != 1) failTypeLoad(type_, "an InlineArray must have exactly one instance field");
    if ((type_.attributes() & TypeAttributes::kExplicitLayout) != 0 || declaredSize_ != 0) {
      failTypeLoad(type_, "an InlineArray may not have an explicit layout or size");
    }
    // Indexing steps by the size of the field, so the slots must too.
    const uint32_t stride = instanceFields_.front()->size;
    extendTo(uint64_t{end_} * length);
    if (scalarParts_.size() * length > kMaxScalarParts) scalarParts_.clear();
    for (std::vector<Scalar>* list : {&pointerSlots_, &scalarParts_}) {
      const std::vector<Scalar> first = *list;
      for (uint32_t i = 1; i < length && !first.empty(); ++i) appendShifted(*list, first, i * stride);
    }
  }

  const Layout& keep() const {
    Arena& arena = type_.loadContext().store().arena();
    return *arena.make<Layout>(arena.copy<PlacedField>(fields_), arena.copy<Scalar>(pointerSlots_),
                               arena.copy<Scalar>(scalarParts_), end_, alignment_, isAuto_);
  }

  Type& type_;
  const metadata::Image& image_;
  metadata::TokenRange rows_;
  std::vector<PlacedField> fields_;
  std::vector<PlacedField*> instanceFields_;
  std::vector<Scalar> pointerSlots_;
  std::vector<Scalar> scalarParts_;
  uint32_t start_ = 0;  // where the base type's fields end
  uint32_t end_ = 0;
  uint32_t alignment_ = 1;
  uint32_t packing_ = kMaxPacking;
  uint32_t declaredSize_ = 0;
  bool isAuto_ = true;
  bool hasAutoBase_ = false;
  bool hasDeclaredPadding_ = false;
};

}  // namespace

const Layout& computeLayout(Type& type) { return LayoutBuilder(type).build(); }

}  // namespace cilbridge::types
