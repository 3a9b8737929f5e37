#include "interop/ffi/native_signature.h"

#include <algorithm>

#include "interop/ffi/call_plan.h"
#include "interop/ffi/marshallers/site.h"
#include "metadata/attributes.h"
#include "metadata/custom_attribute.h"
#include "metadata/error.h"

namespace cilbridge::ffi {
namespace {

using metadata::ParamAttributes;
using metadata::PInvokeAttributes;
using metadata::Token;

constexpr uint32_t kResultSequence = 0;
constexpr int64_t kCharSetUnicode = 3;  // CharSet.Unicode

// By sequence number; nil where the method has no row.
std::vector<Token> paramRowsOf(types::Method& method, size_t parameterCount) {
  const metadata::Image& image = method.module()->image();
  std::vector<Token> rows(parameterCount + 1);
  if (method.kind() != types::MethodKind::Defined) return rows;
  for (const Token row : image.paramsOf(method.token())) {
    const uint32_t sequence = image.param(row).sequence;
    if (sequence < rows.size()) rows[sequence] = row;
  }
  return rows;
}

// A converted struct that packing has misaligned.
bool isSmallYetInMemory(const NativeParameter& parameter) {
  const Marshaller& marshaller = *parameter.marshaller;
  if (parameter.isByRef || marshaller.isBlittable()) return false;
  const NativeLayout layout = marshaller.layout();
  return layout.size <= NativeLayout::kMaxSizeInRegisters && layout.classify().count == 0;
}

Type& withoutByRef(Type& type) { return type.kind() == types::TypeKind::ByRef ? *type.element() : type; }

bool isInteger(Type& type) {
  using metadata::ElementType;
  const ElementType element = type.underlyingType().elementType();
  return (element >= ElementType::I1 && element <= ElementType::U8) || element == ElementType::I ||
         element == ElementType::U;
}

}  // namespace

bool marshalsAtRunTime(types::Module& module) {
  const metadata::Image& manifest = module.assembly().manifestModule().image();
  return !metadata::hasAttribute(manifest, {metadata::Table::Assembly, 1}, kCompilerServices,
                                 "DisableRuntimeMarshallingAttribute");
}

CallOptions CallOptions::ofImport(types::Method& import) {
  const metadata::Image& image = import.module()->image();
  const uint32_t flags = image.implMapOf(import.token()).value_or(metadata::ImplMapRow{}).flags;
  return {
      .marshals = marshalsAtRunTime(*import.module()),
      .isUnicode = (flags & PInvokeAttributes::kCharSetMask) == PInvokeAttributes::kCharSetUnicode,
      .setsLastError = (flags & PInvokeAttributes::kSupportsLastError) != 0,
      .preservesSignature = (import.implAttributes() & metadata::MethodImplAttributes::kPreserveSig) != 0,
      .suppressesTransition =
          metadata::hasAttribute(image, import.token(), kInteropServices, "SuppressGCTransitionAttribute"),
  };
}

CallOptions CallOptions::ofDelegate(Type& delegateType) {
  const metadata::Image& image = delegateType.module()->image();
  CallOptions options{.marshals = marshalsAtRunTime(*delegateType.module())};
  const Token attribute =
      metadata::findAttribute(image, delegateType.token(), kInteropServices, "UnmanagedFunctionPointerAttribute");
  if (attribute.isNil()) return options;
  const metadata::AttributeArguments arguments = metadata::readAttributeArguments(image, attribute);
  if (const auto* charSet = arguments.find("CharSet")) options.isUnicode = charSet->integer == kCharSetUnicode;
  if (const auto* sets = arguments.find("SetLastError")) options.setsLastError = sets->integer != 0;
  return options;
}

NativeSignature::NativeSignature(vm::Thread& thread, types::Method& method, const CallOptions& options)
    : method_(method), managed_(options.site != nullptr ? *options.site : method.signature()), options_(options) {
  if (!options.marshals && (options.setsLastError || !options.preservesSignature)) {
    fail(ErrorKind::MarshalDirective,
         "Cannot marshal {}: SetLastError and PreserveSig = false need the marshalling that its assembly disables.",
         method.displayName());
  }

  Type& pointer = thread.types().core(CoreType::IntPtr);
  const std::vector<Token> rows = paramRowsOf(method, managed_.parameters.size());
  std::vector<size_t> packed;
  for (uint32_t sequence = 1; sequence < rows.size(); ++sequence) {
    const NativeParameter& parameter = parameters_.emplace_back(describe(thread, sequence, rows[sequence]));
    nativeTypes_.push_back(parameter.isByRef ? &pointer : &parameter.marshaller->nativeType());
    if (isSmallYetInMemory(parameter)) packed.push_back(sequence - 1);
  }
  if (managed_.returnType->storage() != types::Storage::Void) {
    result_ = describe(thread, kResultSequence, rows[kResultSequence]);
    if (!options.preservesSignature) nativeTypes_.push_back(&pointer);
  }
  for (size_t index = 0; index < nativeTypes_.size(); ++index) nativeOrder_.emplace_back(index);
  if (!packed.empty()) forceOntoStack(packed);
}

// Their stand-in types would travel in registers. An argument's place depends only on the earlier ones that go the same
// way, so those in registers can come first, then words to fill the remaining registers, and then the stack's.
void NativeSignature::forceOntoStack(const std::vector<size_t>& packed) {
  types::TypeSystem& system = method_.owner().system();
  const std::vector<Type*> declared = nativeTypes_;
  for (const size_t index : packed) nativeTypes_[index] = &blockType(system, kEightbytesNeverInRegisters);
  const types::NativeCallLayout layout = types::layOutNativeCall(native());

  const auto firstOnStack = std::stable_partition(nativeOrder_.begin(), nativeOrder_.end(), [&](const auto& index) {
    return layout.arguments[*index].registers.count != 0;
  });
  nativeOrder_.insert(firstOnStack, kIntegerRegisterCount - layout.integerRegisters, std::nullopt);
  nativeTypes_.clear();
  for (const auto& index : nativeOrder_)
    nativeTypes_.push_back(index ? declared[*index] : &system.core(CoreType::Int64));
}

NativeParameter NativeSignature::describe(vm::Thread& thread, uint32_t sequence, Token row) const {
  const std::string_view name = row.isNil() ? std::string_view() : method_.module()->image().param(row).name;
  NativeParameter parameter;
  if (sequence == kResultSequence) {
    parameter.description = "the return value";
  } else {
    parameter.description = name.empty() ? fmt::format("parameter #{}", sequence) : fmt::format("parameter '{}'", name);
  }
  concerning(parameter, [&] { choose(thread, parameter, sequence, row); });
  return parameter;
}

void NativeSignature::choose(vm::Thread& thread, NativeParameter& parameter, uint32_t sequence, Token row) const {
  const bool isResult = sequence == kResultSequence;
  Type& declared = isResult ? *managed_.returnType : *managed_.parameters[sequence - 1];
  if (!options_.marshals) {
    if (declared.isReferenceType() || declared.kind() == types::TypeKind::ByRef || !declared.pointerSlots().empty()) {
      fail(ErrorKind::MarshalDirective, "it is a {}, and only unmanaged types can be passed without marshalling",
           declared.displayName());
    }
    parameter.marshaller = blittableMarshaller(declared);
    return;
  }

  types::Module& module = *method_.module();
  const bool isByRef = !isResult && declared.kind() == types::TypeKind::ByRef;
  const Position position = isByRef ? Position::ByRef : Position::Value;
  const Site site{thread,
                  isByRef ? *declared.element() : declared,
                  module,
                  isResult ? Position::Result : position,
                  row.isNil() ? metadata::MarshalDescriptor{} : descriptorOf(module, row),
                  options_.isUnicode};
  parameter.marshaller = chooseMarshaller(site);
  if (isByRef && parameter.marshaller->isBlittable()) {
    parameter.marshaller = pinningMarshaller(declared);
    return;
  }

  const uint32_t flags = row.isNil() ? 0 : module.image().param(row).flags;
  const bool hasDirection = (flags & (ParamAttributes::kIn | ParamAttributes::kOut)) != 0;
  const bool isOutByDefault = isByRef || CoreName{"System.Text", "StringBuilder"}.names(declared);
  parameter.isByRef = isByRef;
  parameter.isIn = !hasDirection || (flags & ParamAttributes::kIn) != 0;
  parameter.isOut = hasDirection ? (flags & ParamAttributes::kOut) != 0 : isOutByDefault;
  parameter.lengthIndex = site.descriptor.sizeParamIndex;

  const types::TypeList all = managed_.parameters;
  if (const auto index = parameter.lengthIndex;
      index && (*index >= all.size() || !isInteger(withoutByRef(*all[*index])))) {
    site.refuse("its SizeParamIndex names no integer parameter");
  }
}

types::Signature NativeSignature::native() const {
  types::TypeSystem& system = method_.owner().system();
  Type* returnType = &system.core(CoreType::Int32);
  if (options_.preservesSignature)
    returnType = result_ ? &result_->marshaller->nativeType() : &system.core(CoreType::Void);
  return {options_.suppressesTransition ? types::Convention::UnmanagedNoTransition : types::Convention::Unmanaged,
          false, returnType, nativeTypes_};
}

std::optional<LengthSource> NativeSignature::lengthOf(const NativeParameter& parameter,
                                                      const std::vector<Place>& variables) const {
  if (!parameter.lengthIndex) return {};
  Type& declared = *managed_.parameters[*parameter.lengthIndex];
  const Place& variable = variables[*parameter.lengthIndex];
  return LengthSource{declared.kind() == types::TypeKind::ByRef ? variable.target() : variable,
                      &withoutByRef(declared)};
}

void NativeSignature::concerning(const NativeParameter& parameter, const Stub::Block& step) const {
  try {
    step();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::MarshalDirective) throw;
    fail(ErrorKind::MarshalDirective, "Cannot marshal {} of {}: {}.", parameter.description, method_.displayName(),
         error.what());
  }
}

}  // namespace cilbridge::ffi
