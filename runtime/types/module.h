#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string_view>
#include <variant>

#include "runtime/types/signature.h"
#include "runtime/types/type.h"

namespace cilbridge::metadata {
class Image;
struct AssemblyName;
}  // namespace cilbridge::metadata

namespace cilbridge::types {

class Assembly;
class NameIndex;

enum class LetterCase : uint8_t { Exact, Ignored };  // only ASCII letters are folded

using Member = std::variant<Type*, Method*, Field*>;

// An image and the meaning of its tokens. A token that is bad or names something missing throws Error.
class Module {
 public:
  Module(Assembly& assembly, std::unique_ptr<metadata::Image> image);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  Assembly& assembly() const { return assembly_; }
  LoadContext& loadContext() const;
  const metadata::Image& image() const { return *image_; }
  Type& globalType();  // <Module>
  Type* findType(std::string_view nameSpace, std::string_view name, LetterCase letterCase = LetterCase::Exact);
  Type* findNestedType(Type& enclosing, std::string_view name, LetterCase letterCase = LetterCase::Exact);

  Assembly& resolveAssembly(metadata::Token token);
  // Outside the framework, these four refuse closed instantiations that break their constraints.
  Type& resolveType(metadata::Token token, const GenericContext& context = {});
  Method& resolveMethod(metadata::Token token, const GenericContext& context = {});
  Field& resolveField(metadata::Token token, const GenericContext& context = {});
  Member resolveMember(metadata::Token token, const GenericContext& context = {});
  // A StandAloneSig; or a MemberRef, which for a vararg call lists the extra arguments too.
  const Signature& resolveCallSignature(metadata::Token token, const GenericContext& context = {});

  struct Local {
    Type* type;
    bool isPinned;
  };
  std::span<const Local> resolveLocals(metadata::Token token, const GenericContext& context = {});

  // Without constraint checks, which the loader cannot make while the types involved are incomplete.
  Type& resolveTypeUnchecked(metadata::Token token, const GenericContext& context = {});
  Member resolveMemberUnchecked(metadata::Token token, const GenericContext& context = {});

  std::atomic<void*> vmState{};  // for the layer that runs code

 private:
  friend class Assembly;
  struct ResolvedReference;

  // The cache's entry for a token's row, after checking that there is such a row.
  template <class T>
  T& entryFor(std::span<T> cache, metadata::Token token) const {
    if (token.isNil() || token.row() > cache.size()) rejectToken(token, "row");
    return cache[token.row() - 1];
  }
  [[noreturn]] void rejectToken(metadata::Token token, std::string_view expected) const;

  const NameIndex& names();
  Type& typeDefinition(metadata::Token token);
  Type& findReferencedType(metadata::Token token);
  Type& typeSpecification(metadata::Token token, const GenericContext& context, bool& usesContext);
  Type& parentOfReference(metadata::Token parent, const GenericContext& context, bool& usesContext);
  Member memberReference(metadata::Token token, const GenericContext& context, bool& usesContext);
  Method& methodSpecification(metadata::Token token, const GenericContext& context);

  Assembly& assembly_;
  std::unique_ptr<metadata::Image> image_;
  std::atomic<const NameIndex*> names_{};
  // By row. Specifications are kept only if they mean the same in every generic context.
  std::span<std::atomic<Assembly*>> assemblyRefs_;
  std::span<std::atomic<Type*>> typeDefs_;
  std::span<std::atomic<Type*>> typeRefs_;
  std::span<std::atomic<Type*>> typeSpecs_;
  std::span<std::atomic<const ResolvedReference*>> memberRefs_;
  std::span<std::atomic<Method*>> methodSpecs_;
};

class Assembly {
 public:
  Assembly(LoadContext& context, std::unique_ptr<metadata::Image> image, bool isFramework);

  const metadata::AssemblyName& name() const { return *name_; }
  LoadContext& loadContext() const { return context_; }
  Module& manifestModule() const { return *module_; }
  bool isFramework() const { return isFramework_; }  // trusted: not subject to access or constraint checks
  // Follows forwarders.
  Type* findType(std::string_view nameSpace, std::string_view name, LetterCase letterCase = LetterCase::Exact);

  // The simple names in its InternalsVisibleTo and IgnoresAccessChecksTo attributes.
  struct Friendships {
    std::span<const std::string_view> internalsVisibleTo;
    std::span<const std::string_view> ignoresAccessChecksTo;
  };
  const Friendships& friendships();

  std::atomic<void*> vmState{};  // for the layer that runs code

 private:
  LoadContext& context_;
  const metadata::AssemblyName* name_;
  Module* module_ = nullptr;
  bool isFramework_;
  std::atomic<const Friendships*> friendships_{};
};

inline LoadContext& Module::loadContext() const { return assembly_.loadContext(); }

}  // namespace cilbridge::types
