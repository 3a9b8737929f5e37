#include "runtime/verifier/overrides.h"

#include <algorithm>

#include "metadata/error.h"
#include "metadata/image.h"
#include "runtime/types/override_constraints.h"
#include "runtime/types/virtual_methods.h"

namespace cilbridge::verifier {

namespace {

constexpr size_t kMaxOverridden = 4096;

void checkAgainst(Frame& frame, Method& method, Method& overridden) {
  const auto name = [&] { return &method == &frame.method ? "the method" : "the inherited " + method.displayName(); };
  if (!types::acceptsTypeArgumentsOf(method, overridden))
    frame.unverifiable("{} asks more of its type arguments than {} does", name(), overridden.displayName());
  const Contract& actual = frame.members.contractOf(method);
  const Contract& declared = frame.members.contractOf(overridden);
  if (declared.parameters.size() == actual.parameters.size() && !honours(actual, declared, actual.parameters.size()))
    frame.unverifiable("{} does more with its references than {} allows", name(), overridden.displayName());
}

// The methods that one stands in for, directly or through others. Those others may never be verified.
class Overridden {
 public:
  Overridden(Members& members, Method& method) : members_(members), found_{&method} {
    for (; next_ < found_.size(); next_++) {
      Method& overrider = found_[next_]->definition();
      addExplicit(overrider);
      if (overrider.isVirtual() && !overrider.owner().isInterface()) addImplicit(overrider);
    }
  }

  std::span<Method* const> all() const { return std::span(found_).subspan(1); }

 private:
  void add(Method& overridden) {
    if (overridden.kind() != types::MethodKind::Defined) fail(ErrorKind::BadImage, "an array's method is overridden");
    Type& owner = overridden.owner().substitute({found_[next_]->owner().typeArguments(), {}});
    Method* method = &owner.methodFor(overridden.definition());
    if (std::find(found_.begin(), found_.end(), method) != found_.end()) return;
    if (found_.size() == kMaxOverridden)
      fail(ErrorKind::NotSupported, "the method overrides too many others to be verified");
    found_.push_back(method);
  }

  void addExplicit(Method& method) {
    const metadata::Image& image = method.module()->image();
    for (const metadata::Token token : image.methodImplsOf(method.owner().token())) {
      const metadata::MethodImplRow row = image.methodImpl(token);
      if (row.body != method.token()) {
        if (row.body.table() != metadata::Table::MemberRef) continue;
        if (members_.resolve(method, row.body) != types::Member(&method)) continue;
      }
      add(method.module()->resolveMethod(row.declaration, method.genericContext()));
    }
  }

  void addImplicit(Method& method) {
    Type& owner = method.owner();
    if (Type* base = owner.baseType(); base != nullptr && method.slot() < types::virtualSlotCount(*base)) {
      add(types::methodInSlot(*base, method.slot()));
    }
    for (Type* implemented : owner.interfaces()) {
      for (Method* declared : implemented->methods()) {
        if (declared->name() != method.name() || !declared->isVirtual()) continue;
        Method* implementation = types::findImplementation(owner, *declared);
        if (implementation != nullptr && &implementation->definition() == &method) add(*declared);
      }
    }
  }

  Members& members_;
  std::vector<Method*> found_;
  size_t next_ = 0;  // the one whose own overrides are being added
};

// A base class cannot know of the interfaces that an heir implements with its methods. The heir's constructors answer
// for that, since no such object exists without one.
void checkInheritedImplementations(Frame& frame) {
  Type& owner = frame.method.owner();
  if (owner.isValueType() || owner.baseType() == nullptr || owner.baseType()->baseType() == nullptr) return;
  types::Module& module = *owner.module();
  for (const metadata::Token row : module.image().interfaceImplsOf(owner.token())) {
    const metadata::Token listed = module.image().interfaceImpl(row).interface;
    for (Method* declared : module.resolveTypeUnchecked(listed, frame.method.genericContext()).methods()) {
      Method* implementation = declared->isVirtual() ? types::findImplementation(owner, *declared) : nullptr;
      if (implementation != nullptr && &implementation->owner() != &owner)
        checkAgainst(frame, *implementation, *declared);
    }
  }
}

}  // namespace

void checkOverrides(Frame& frame) {
  Method& method = frame.method;
  if (frame.finding) return;
  if (method.isConstructor()) return checkInheritedImplementations(frame);
  const bool mayBreakContract = frame.contract.movesAddresses || !method.methodArguments().empty();
  if (!mayBreakContract || !(method.isVirtual() || method.isStatic())) return;
  const Overridden overridden(frame.members, method);
  for (Method* declared : overridden.all()) checkAgainst(frame, method, *declared);
}

}  // namespace cilbridge::verifier
