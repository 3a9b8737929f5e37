// A type's fields and methods, each made when it is first named.

#include <algorithm>

#include "metadata/error.h"
#include "metadata/image.h"
#include "runtime/types/field.h"
#include "runtime/types/loader_lock.h"
#include "runtime/types/method_factory.h"
#include "runtime/types/store.h"

namespace cilbridge::types {

using metadata::Token;
using metadata::TokenRange;

namespace {

bool hasMemberRows(const Type& type) { return type.token().table() == metadata::Table::TypeDef; }

TokenRange fieldRows(const Type& type) {
  return hasMemberRows(type) ? type.module()->image().fieldsOf(type.token()) : TokenRange();
}

TokenRange methodRows(const Type& type) {
  return hasMemberRows(type) ? type.module()->image().methodsOf(type.token()) : TokenRange();
}

// Rows are consecutive unless the image has the indirection of uncompressed metadata.
uint32_t positionIn(const TokenRange& rows, Token token, const Type& owner) {
  const uint32_t guess = rows.empty() ? 0 : token.row() - rows[0].row();
  if (guess < rows.size() && rows[guess] == token) return guess;
  for (uint32_t index = 0; index < rows.size(); ++index) {
    if (rows[index] == token) return index;
  }
  fail(ErrorKind::BadImage, "Token 0x{:08X} is not a member of '{}'.", token.value, owner.displayName());
}

template <class T>
std::atomic<T*>& memberSlot(const Type& owner, std::atomic<std::atomic<T*>*>& table, size_t count, uint32_t index) {
  std::atomic<T*>* slots = &owner.system().lock().once(table, [&]() -> std::atomic<T*>& {
    return owner.loadContext().store().arena().makeArray<std::atomic<T*>>(count).front();
  });
  return slots[index];
}

// The first method of that name that `accepts`.
template <class Predicate>
Method* firstMethodNamed(Type& owner, std::string_view name, const Predicate& accepts) {
  if (owner.isArray()) {
    for (Method* method : owner.methods()) {
      if (method->name() == name && accepts(*method)) return method;
    }
  }
  for (const Token token : methodRows(owner)) {
    if (owner.module()->image().methodDef(token).name == name && accepts(owner.method(token)))
      return &owner.method(token);
  }
  return nullptr;
}

// Without resolving the parameters' types.
size_t parameterCountOf(Method& method) {
  if (method.kind() != MethodKind::Defined) return method.signature().parameters.size();
  const metadata::Image& image = method.module()->image();
  return image.signatureReader(image.methodDef(method.token()).signature).readMethodHeader().parameterCount;
}

}  // namespace

Field& Type::field(Token fieldDef) {
  const TokenRange rows = fieldRows(*this);
  const uint32_t index = positionIn(rows, fieldDef, *this);
  return system_->lock().once(memberSlot(*this, fieldsByIndex_, rows.size(), index), [&]() -> Field& {
    return *new (context_->store().arena().allocate(sizeof(Field), alignof(Field))) Field(*this, fieldDef, index);
  });
}

Method& Type::method(Token methodDef) {
  const TokenRange rows = methodRows(*this);
  const uint32_t index = positionIn(rows, methodDef, *this);
  return system_->lock().once(memberSlot(*this, methodsByIndex_, rows.size(), index),
                              [&]() -> Method& { return MethodFactory::defined(*this, methodDef); });
}

std::span<Field* const> Type::fields() {
  using List = std::span<Field* const>;
  return system_->lock().once(allFields_, [&]() -> const List& {
    std::vector<Field*> all;
    for (const Token token : fieldRows(*this)) all.push_back(&field(token));
    Arena& arena = context_->store().arena();
    return *arena.make<List>(arena.copy(List(all)));
  });
}

std::span<Method* const> Type::methods() {
  using List = std::span<Method* const>;
  return system_->lock().once(allMethods_, [&]() -> const List& {
    std::vector<Method*> all = isArray() ? MethodFactory::ofArray(*this) : std::vector<Method*>();
    for (const Token token : methodRows(*this)) all.push_back(&method(token));
    Arena& arena = context_->store().arena();
    return *arena.make<List>(arena.copy(List(all)));
  });
}

Field* Type::findField(std::string_view name) {
  for (const Token token : fieldRows(*this)) {
    if (module_->image().field(token).name == name) return &field(token);
  }
  return nullptr;
}

Method* Type::findMethod(std::string_view name, std::optional<size_t> parameterCount) {
  return firstMethodNamed(
      *this, name, [&](Method& method) { return !parameterCount || parameterCountOf(method) == *parameterCount; });
}

Method* Type::findMethod(std::string_view name, TypeList parameters) {
  return firstMethodNamed(*this, name, [&](Method& method) {
    return parameterCountOf(method) == parameters.size() &&
           std::equal(parameters.begin(), parameters.end(), method.signature().parameters.begin());
  });
}

// A generic method keeps its own arguments.
Method& Type::methodFor(Method& sibling) {
  if (&sibling.owner() == this) return sibling;
  CILBRIDGE_CHECK(&sibling.owner().definition() == definition_, "the method belongs to another type");
  Method& own = method(sibling.token());
  return &sibling.uninstantiated() == &sibling ? own : own.instantiate(sibling.methodArguments());
}

Field& Type::fieldFor(Field& sibling) {
  CILBRIDGE_CHECK(&sibling.owner().definition() == definition_, "the field belongs to another type");
  return field(sibling.token());
}

}  // namespace cilbridge::types
