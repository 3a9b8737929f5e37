#include "interop/remoting/proxies/contract.h"

#include <algorithm>

#include "interop/remoting/description/description.h"
#include "interop/remoting/serialization/library.h"
#include "metadata/error.h"
#include "metadata/image.h"
#include "runtime/types/field.h"
#include "runtime/vm/delegates.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::remoting {
namespace {

constexpr std::string_view kTasks = "System.Threading.Tasks";

std::string wireNameOf(types::Method& method) {
  std::string name = method.owner().displayName() + "::" + std::string(method.name());
  if (method.isGenericDefinition()) name += fmt::format("`{}", method.methodArguments().size());
  name += '(';
  for (types::Type* parameter : method.signature().parameters) {
    if (name.back() != '(') name += ',';
    name += parameter->displayName();
  }
  return name + ')' + method.signature().returnType->displayName();
}

std::optional<metadata::ParamRow> parameterRowOf(types::Method& method, size_t index) {
  const metadata::Image& image = method.module()->image();
  for (const metadata::Token token : image.paramsOf(method.token())) {
    if (image.param(token).sequence == index + 1) return image.param(token);
  }
  return std::nullopt;
}

bool isStream(types::Type& type) { return isFrameworkType(type, "System.Collections.Generic", "IAsyncEnumerable`1"); }

class Planner {
 public:
  Planner(vm::Thread& thread, types::Method& method) : thread_(thread), method_(method) {
    plan_.method = &method;
    plan_.name = wireNameOf(method);
    plan_.interfaceId = interfaceIdOf(plan_.name);
  }

  MethodPlan make() && {
    const types::Signature& signature = method_.signature();
    if (!isPublic(method_) || (method_.owner().isInterface() && !isPublic(method_.owner()))) {
      plan_.obstacle = "it is not public";
    } else if (!method_.methodArguments().empty()) {
      plan_.obstacle = "it is a generic method";
    } else if (signature.convention != types::Convention::Managed) {
      plan_.obstacle = "it takes variable arguments";
    } else {
      plan_.values.resize(signature.parameters.size() + 1);
      addResult(*signature.returnType);
      for (size_t i = 0; i < signature.parameters.size(); ++i) addParameter(i, *signature.parameters[i]);
      if (plan_.token && isStream(*signature.returnType)) {
        plan_.streams = &libraryType(thread_, "Streams`1", signature.returnType->typeArguments());
      }
      findRemover();
    }
    return std::move(plan_);
  }

 private:
  void add(Row& row, std::string_view name, types::Type& type, size_t index) {
    row.add(std::string(name), type, index);
    const Shape& shape = row.members().back().shape(thread_);
    if (shape.kind == Kind::Refused) plan_.obstacle = shape.name + " is " + shape.refusal;
  }

  void addResult(types::Type& type) {
    if (type.elementType() == metadata::ElementType::Void) return;
    plan_.values.back() = &type;
    const bool isValueTask = isFrameworkType(type, kTasks, "ValueTask") || isFrameworkType(type, kTasks, "ValueTask`1");
    if (!isValueTask && !isFrameworkType(type, kTasks, "Task") && !isFrameworkType(type, kTasks, "Task`1")) {
      return add(plan_.results, kResultName, type, plan_.resultIndex());
    }
    const bool hasResult = !type.typeArguments().empty();
    const std::array result{hasResult ? type.typeArguments()[0] : &thread_.types().core(types::CoreType::Object)};
    if (hasResult) add(plan_.results, kResultName, *result[0], 0);
    types::Type& helper = libraryType(thread_, "Async`1", result);
    types::Type& pending = libraryType(thread_, "PendingCall`1", result);
    plan_.async = {
        .resultType = result[0],
        .asTask = isValueTask ? &libraryMethod(helper, hasResult ? "AsTask" : "AsPlainTask") : nullptr,
        .asValueTask = isValueTask ? &libraryMethod(helper, hasResult ? "AsValueTask" : "AsPlainValueTask") : nullptr,
        .take = &libraryMethod(helper, "Take"),
        .start = &libraryMethod(pending, "Start"),
        .succeed = &libraryMethod(pending, "Succeed"),
        .fail = &libraryMethod(pending, "Fail"),
        .watch = &libraryMethod(pending, "Watch"),
        .task = &libraryMethod(pending, "get_Task")};
  }

  void addParameter(size_t index, types::Type& declared) {
    types::Type& type = declared.kind() == types::TypeKind::ByRef ? *declared.element() : declared;
    plan_.values[index] = &type;
    const Direction direction = directionOf(method_, index);
    if (!plan_.token && direction == Direction::In && isFrameworkType(type, "System.Threading", "CancellationToken")) {
      plan_.token = index;
      return;
    }
    const auto row = parameterRowOf(method_, index);
    const std::string name = row && !row->name.empty() ? std::string(row->name) : fmt::format("argument{}", index);
    if (direction != Direction::Out) add(plan_.parameters, name, type, index);
    const bool isTaken = name == kResultName && plan_.values.back() != nullptr;  // as in TryParse(text, out result)
    if (direction != Direction::In) add(plan_.results, isTaken ? name + "2" : name, type, index);
    if (direction != Direction::In && plan_.async) plan_.obstacle = "it has a ref or out parameter, and returns a task";
  }

  void findRemover() {
    constexpr std::string_view kAdd = "add_";
    const types::TypeList parameters = method_.signature().parameters;
    if (!method_.name().starts_with(kAdd) || parameters.size() != 1 || !parameters[0]->isDelegate()) return;
    plan_.remover = method_.owner().findMethod("remove_" + std::string(method_.name().substr(kAdd.size())), parameters);
  }

  vm::Thread& thread_;
  types::Method& method_;
  MethodPlan plan_;
};

bool isMember(const types::Method& method) {
  if (method.isStatic() || method.isConstructor()) return false;
  // A final method of an interface overrides another's, and is not a member of its own.
  if (method.owner().isInterface() && (!method.isVirtual() || method.isFinal())) return false;
  return isPublic(method) || method.isAbstract();
}

// Nothing can catch an access to a proxy's field.
void checkHasNoPublicField(types::Type& level) {
  using metadata::FieldAttributes;
  for (types::Field* field : level.fields()) {
    if (field->isStatic() || (field->attributes() & FieldAttributes::kFieldAccessMask) != FieldAttributes::kPublic)
      continue;
    fail(ErrorKind::NotSupported, "{} cannot be reached through a proxy: make it a property", field->displayName());
  }
}

}  // namespace

Direction directionOf(types::Method& method, size_t parameter) {
  using metadata::ParamAttributes;
  if (method.signature().parameters[parameter]->kind() != types::TypeKind::ByRef) return Direction::In;
  const auto row = parameterRowOf(method, parameter);
  const uint32_t flags = row ? row->flags & (ParamAttributes::kIn | ParamAttributes::kOut) : 0;
  if (flags == ParamAttributes::kIn) return Direction::In;
  return flags == ParamAttributes::kOut ? Direction::Out : Direction::InOut;
}

const MethodPlan& planOf(vm::Thread& thread, types::Method& method) {
  vm::Extensions& extensions = vm::extensionsOf(thread, method);
  if (const auto* known = extensions.find<MethodPlan>()) return *known;
  return extensions.get<MethodPlan>(Planner(thread, method).make());
}

Contract::Contract(vm::Thread& thread, types::Type& type) : type_(type) {
  if (type.isDelegate()) {
    parts_.push_back(&type);
    add(planOf(thread, vm::invokeMethodOf(type)));
    return;
  }
  if (!type.isInterface() && !isMarshalByRef(type)) {
    fail(ErrorKind::Argument, "{} is not an interface, a delegate or a MarshalByRefObject", type.displayName());
  }
  if (type.isInterface() && !isPublic(type))
    fail(ErrorKind::Argument, "the interface {} is not public", type.displayName());
  for (types::Type* level = &type; !type.isInterface() && !isFrameworkType(*level); level = level->baseType()) {
    checkHasNoPublicField(*level);
    parts_.push_back(level);
  }
  for (types::Type* interface : interfacesOf(type)) parts_.push_back(interface);
  for (types::Type* part : parts_) {
    for (types::Method* method : part->methods()) {
      if (isMember(*method)) add(planOf(thread, *method));
    }
  }
}

void Contract::add(const MethodPlan& plan) {
  methods_.push_back(&plan);
  if (!plan.obstacle.empty()) return;
  const auto [other, isNew] = byId_.emplace(plan.interfaceId, &plan);
  if (!isNew)
    fail(ErrorKind::NotSupported, "{} and {} have the same id on the wire; rename one", other->second->name, plan.name);
}

const Contract& Contract::of(vm::Thread& thread, types::Type& type) {
  return vm::extensionsOf(thread, type).get<Contract>(thread, type);
}

bool Contract::includes(const types::Type& other) const {
  return std::find(parts_.begin(), parts_.end(), &other) != parts_.end();
}

const MethodPlan* Contract::find(uint64_t interfaceId) const {
  const auto found = byId_.find(interfaceId);
  return found != byId_.end() ? found->second : nullptr;
}

std::vector<types::Type*> servedContractsOf(types::Type& type) {
  if (type.isDelegate() || isMarshalByRef(type)) return {&type};
  std::vector<types::Type*> interfaces = interfacesOf(type);
  // The object is shared, so ending it is for its server, unless one of its interfaces says otherwise.
  std::erase_if(interfaces, [](types::Type* interface) {
    return !isPublic(*interface) || isFrameworkType(*interface, "System", "IDisposable") ||
           isFrameworkType(*interface, "System", "IAsyncDisposable");
  });
  if (interfaces.empty()) {
    fail(ErrorKind::Argument, "{} cannot be served: it implements no public interface, and is not a MarshalByRefObject",
         type.displayName());
  }
  return interfaces;
}

types::Type& wireContractOf(vm::Thread& thread, types::Type& type) {
  return isStream(type) ? libraryType(thread, "IRemoteStream`1", type.typeArguments()) : type;
}

bool isPublic(types::Type& type) {
  using metadata::TypeAttributes;
  if (type.isArray()) return isPublic(*type.element());
  const auto arguments = type.typeArguments();
  if (!std::all_of(arguments.begin(), arguments.end(), [](types::Type* argument) { return isPublic(*argument); })) {
    return false;
  }
  types::Type* level = &type.definition();
  while ((level->attributes() & TypeAttributes::kVisibilityMask) == TypeAttributes::kNestedPublic &&
         level->enclosingType() != nullptr) {
    level = level->enclosingType();
  }
  return (level->attributes() & TypeAttributes::kVisibilityMask) == TypeAttributes::kPublic;
}

std::vector<types::Type*> interfacesOf(types::Type& type) {
  std::vector<types::Type*> all(type.interfaces().begin(), type.interfaces().end());
  if (type.isInterface()) all.insert(all.begin(), &type);
  return all;
}

}  // namespace cilbridge::remoting
