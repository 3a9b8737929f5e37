#pragma once

#include "runtime/types/type_system.h"

namespace cilbridge::resolver {
struct Resolution;
}

namespace cilbridge::types {

// Hooks of this kind also hear how each assembly was chosen. They may be called under the loader lock, and run no code.
class BindingObserver : public BindingHooks {
 public:
  virtual void resolved(LoadContext& context, const metadata::AssemblyName& wanted, Assembly* requester,
                        const resolver::Resolution& resolution) = 0;
  virtual void loadedDirectly(Assembly& assembly) = 0;  // from a path or from bytes
  virtual void failed(LoadContext& context, std::string_view reason) = 0;
};

}  // namespace cilbridge::types
