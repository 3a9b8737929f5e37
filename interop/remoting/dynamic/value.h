#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

// A client that has no assembly: it learns a service's methods and types from the service.
namespace cilbridge::remoting {

class DynamicObject;

// An argument or a result. docs/remoting.md says which alternative each .NET type takes.
struct Value {
  using Null = std::monostate;
  using Bytes = std::vector<uint8_t>;
  using List = std::vector<Value>;
  using Object = std::shared_ptr<DynamicObject>;
  // Stands for a delegate. The same pointer is the same delegate, so it can be removed from an event. It runs on the
  // thread of the call that caused it, or on a worker; what it throws reaches the peer as a failure.
  using Function = std::shared_ptr<const std::function<Value(const List&)>>;

  struct Decimal {
    std::string digits;  // such as "-12.50"
  };
  struct Field;
  // A struct, a class, or a dictionary whose keys are strings.
  struct Record {
    const Value* find(std::string_view name) const;

    std::string type;  // as an argument it may be empty, or a subtype's short name; empty for a dictionary
    std::vector<Field> fields;
    bool isSubtype = false;  // in a result: it is not of the declared type
  };
  // In a result that refers to itself: the list or record that is this many levels out.
  struct Cycle {
    size_t levels;
  };

  template <class T>
  const T* as() const {
    return std::get_if<T>(&data);
  }

  std::variant<Null, bool, int64_t, uint64_t, double, Decimal, std::string, Bytes, List, Record, Cycle, Object,
               Function>
      data;
};

struct Value::Field {
  std::string name;
  Value value;
};

inline const Value* Value::Record::find(std::string_view name) const {
  for (const Field& field : fields) {
    if (field.name == name) return &field.value;
  }
  return nullptr;
}

inline constexpr size_t kMaxValueDepth = 512;

// There is no such method, or a value does not fit its parameter. Nothing has been sent.
class UsageError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

}  // namespace cilbridge::remoting
