#include "runtime/vm/il_source.h"

#include "metadata/attributes.h"
#include "metadata/error.h"
#include "metadata/image.h"
#include "runtime/vm/delegate_bodies.h"
#include "runtime/vm/il_builder.h"
#include "runtime/vm/lifetimes.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_state.h"
#include "runtime/vm/wrapping.h"

namespace cilbridge::vm {
namespace {

using metadata::MethodImplAttributes;
using metadata::Opcode;

class ImageSource final : public IlSource {
 public:
  explicit ImageSource(types::Method& method)
      : home_(method.loadContext()),
        module_(*method.module()),
        context_(method.genericContext()),
        body_(module_.image().methodBody(method.token())) {
    if (!body_.localSignature.isNil()) locals_ = module_.resolveLocals(body_.localSignature, context_);
  }

  Origin origin() const override { return Origin::Image; }
  const metadata::MethodBody& body() const override { return body_; }
  std::span<const types::Module::Local> locals() const override { return locals_; }
  bool checksAccess() const override { return !module_.assembly().isFramework(); }

  types::Type& resolveType(metadata::Token token) const override { return module_.resolveType(token, context_); }
  types::Method& resolveMethod(metadata::Token token) const override { return module_.resolveMethod(token, context_); }
  types::Field& resolveField(metadata::Token token) const override { return module_.resolveField(token, context_); }
  types::Member resolveMember(metadata::Token token) const override { return module_.resolveMember(token, context_); }
  const types::Signature& resolveSignature(metadata::Token token) const override {
    return module_.resolveCallSignature(token, context_);
  }
  gc::Object* resolveString(Thread& thread, metadata::Token token) const override {
    return internLiteral(thread, home_, module_.image().userString(token));
  }

 private:
  types::LoadContext& home_;
  types::Module& module_;
  types::GenericContext context_;
  metadata::MethodBody body_;
  std::span<const types::Module::Local> locals_;
};

size_t argumentCountOf(const types::Signature& signature) {
  return signature.parameters.size() + (signature.hasThis ? 1 : 0);
}

// ECMA-335 II.15.4.3.3: holds the monitor of `this`, or of the Type, around the method's own body.
std::unique_ptr<IlSource> synchronizedBody(Thread& thread, types::Method& method) {
  const types::Signature& signature = method.signature();
  types::Method& inner = method.loadContext().makeSyntheticMethod(method.owner(), method.name(), signature);
  attachBody(thread, inner, imageBodyOf(method), &method);
  stateOf(thread, method).isWrapper = true;

  types::Type& monitor = thread.types().coreType("System.Threading", "Monitor");
  IlBuilder il(thread);
  const IlBuilder::Local lock = il.addLocal(il.core(types::CoreType::Object));
  std::optional<IlBuilder::Local> result;
  if (signature.returnType->storage() != types::Storage::Void) result = il.addLocal(*signature.returnType);

  (signature.hasThis ? il.loadArgument(0) : il.loadRuntimeType(method.owner())).storeLocal(lock);
  il.loadLocal(lock).emit(Opcode::Call, methodNamed(monitor, "Enter", 1));
  il.beginTry().loadArguments(0, argumentCountOf(signature)).emit(Opcode::Call, inner);
  if (result) il.storeLocal(*result);
  il.beginFinally().loadLocal(lock).emit(Opcode::Call, methodNamed(monitor, "Exit", 1)).endTry();
  if (result) il.loadLocal(*result);
  return il.emit(Opcode::Ret).finish();
}

[[noreturn]] void failForLackOfBody(types::Method& method) {
  if (method.isAbstract()) fail(ErrorKind::BadImage, "The abstract method {} was called.", method.displayName());
  if (method.isInternalCall() || method.isPInvoke()) {
    fail(ErrorKind::EntryPointNotFound, "The runtime has no implementation of {}.", method.displayName());
  }
  fail(ErrorKind::InvalidProgram, "The method {} has no body.", method.displayName());
}

std::unique_ptr<IlSource> ownBodyFor(Thread& thread, types::Method& method) {
  if (method.kind() != types::MethodKind::Defined) failForLackOfBody(method);
  const uint32_t flags = method.implAttributes();
  if ((flags & MethodImplAttributes::kCodeTypeMask) == MethodImplAttributes::kRuntime && method.owner().isDelegate()) {
    return delegateBodyFor(thread, method);
  }
  if ((flags & MethodImplAttributes::kSynchronized) == 0) return imageBodyOf(method);
  if (method.owner().isValueType() && !method.isStatic()) {
    fail(ErrorKind::TypeLoad, "{} is synchronized, but a value has no monitor.", method.displayName());
  }
  return synchronizedBody(thread, method);
}

std::unique_ptr<IlSource> findBody(Thread& thread, types::Method& method) {
  for (const std::unique_ptr<BodyProvider>& provider : thread.shared().bodyProviders) {
    if (std::unique_ptr<IlSource> body = provider->bodyFor(thread, method)) return body;
  }
  return ownBodyFor(thread, method);
}

}  // namespace

const IlSource& ilSourceOf(Thread& thread, types::Method& method) {
  OwnedOnce<IlSource>& source = stateOf(thread, method).source;
  if (const IlSource* known = source.get()) return *known;
  return source.publish(findBody(thread, method));
}

void attachBody(Thread& thread, types::Method& synthetic, std::unique_ptr<IlSource> body, types::Method* shownAs) {
  MethodState& state = stateOf(thread, synthetic);
  CILBRIDGE_CHECK(state.source.get() == nullptr, synthetic.displayName() + " has a body already");
  state.shownAs = shownAs;
  state.source.publish(std::move(body));
}

types::Method& wrapOwnBody(Thread& thread, types::Method& method) {
  types::Method& inner = method.loadContext().makeSyntheticMethod(method.owner(), method.name(), method.signature());
  const bool isWrapperItself = (method.implAttributes() & MethodImplAttributes::kSynchronized) != 0;
  attachBody(thread, inner, ownBodyFor(thread, method), isWrapperItself ? nullptr : &method);
  stateOf(thread, method).isWrapper = true;
  return inner;
}

std::unique_ptr<IlSource> imageBodyOf(types::Method& method) {
  if (!method.hasBody()) failForLackOfBody(method);
  return std::make_unique<ImageSource>(method);
}

}  // namespace cilbridge::vm
