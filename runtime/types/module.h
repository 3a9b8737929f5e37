#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "runtime/types/signature.h"
#include "runtime/types/type.h"

namespace cilbridge::metadata {
class FileBytes;
class Image;
struct AssemblyName;
}  // namespace cilbridge::metadata

namespace cilbridge::types {

class Assembly;
class Module;
class NameIndex;

enum class LetterCase : uint8_t { Exact, Ignored };  // only ASCII letters are folded

using Member = std::variant<Type*, Method*, Field*>;

// Hears that a dynamic module's type is needed before it has been finished. No loader lock is held, so it may run
// managed code, which may finish the type.
class UnfinishedTypeHook {
 public:
  virtual ~UnfinishedTypeHook() = default;
  virtual void typeIsNeeded(Module& module, metadata::Token typeDef) = 0;
};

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
  std::vector<Assembly*> boundAssemblies() const;  // those that it has resolved so far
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

  // A dynamic module is one whose image grows. Until one of its types is finished, the type's rows may change, so it is
  // not found by name and its token throws TypeLoad.
  bool isDynamic() const { return growth_ != nullptr; }
  bool isFinished(metadata::Token typeDef) const;
  void finish(metadata::Token typeDef);
  void setHook(UnfinishedTypeHook& hook);
  // An AssemblyRef of a dynamic module that stands for this very assembly, whatever its name would bind to.
  metadata::Token referTo(Assembly& assembly);

  std::atomic<void*> vmState{};  // for the layer that runs code

 private:
  friend class Assembly;
  struct Growth;
  struct ResolvedReference;

  // The cache's entry for a token's row, after checking that there is such a row.
  template <class T>
  T& entryFor(std::span<T> cache, metadata::Token token) const;
  [[noreturn]] void rejectToken(metadata::Token token, std::string_view expected) const;

  NameIndex& names();
  metadata::Token findName(metadata::Table table, metadata::Token enclosing, std::optional<std::string_view> nameSpace,
                           std::string_view name, LetterCase letterCase);
  [[noreturn]] void retryWhenFinished(metadata::Token typeDef);
  Module& resolveModule(metadata::Token moduleRef);
  Type& typeDefinition(metadata::Token token);
  Type& findReferencedType(metadata::Token token);
  Type& typeSpecification(metadata::Token token, const GenericContext& context, bool& usesContext);
  Type& parentOfReference(metadata::Token parent, const GenericContext& context, bool& usesContext);
  Member memberReference(metadata::Token token, const GenericContext& context, bool& usesContext);
  Method& methodSpecification(metadata::Token token, const GenericContext& context);

  Assembly& assembly_;
  std::unique_ptr<metadata::Image> image_;
  std::unique_ptr<Growth> growth_;
  std::atomic<NameIndex*> names_{};
  // By row; empty in a dynamic module. Specifications are kept only if they mean the same in every generic context.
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

  // The other files of the assembly (ECMA-335 II.6.2.3), by their rows in the manifest's File table. They lie beside
  // the manifest, and are opened when first needed.
  Module& moduleIn(metadata::Token file);
  std::span<const uint8_t> contentOf(metadata::Token file);
  Module* findModule(std::string_view name);  // null if the manifest lists none
  std::vector<Module*> modules();             // the manifest's first

  Method* entryPoint();  // null in a library
  // Follows forwarders, and looks in other modules for the types that the manifest exports.
  Type* findType(std::string_view nameSpace, std::string_view name, LetterCase letterCase = LetterCase::Exact);

  // The simple names in its InternalsVisibleTo and IgnoresAccessChecksTo attributes.
  struct Friendships {
    std::span<const std::string_view> internalsVisibleTo;
    std::span<const std::string_view> ignoresAccessChecksTo;
  };
  const Friendships& friendships();
  void rereadFriendships();  // after an attribute has been added to a dynamic assembly

  std::atomic<void*> vmState{};  // for the layer that runs code

 private:
  const Friendships& readFriendships();
  std::string pathOf(metadata::Token file) const;

  LoadContext& context_;
  const metadata::AssemblyName* name_;
  Module* module_ = nullptr;
  bool isFramework_;
  std::atomic<const Friendships*> friendships_{};
  std::span<std::atomic<Module*>> modulesByFile_;
  std::span<std::atomic<metadata::FileBytes*>> contentsByFile_;
};

inline LoadContext& Module::loadContext() const { return assembly_.loadContext(); }

}  // namespace cilbridge::types
