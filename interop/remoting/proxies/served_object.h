#pragma once

#include "interop/remoting/proxies/session.h"

namespace cilbridge::remoting {

// Lets one peer call an object through the contracts that it was given the object as, and in no other way.
class ServedObject final : public rpc::Service, public std::enable_shared_from_this<ServedObject> {
 public:
  ServedObject(std::shared_ptr<Session> session, std::shared_ptr<ObjectHandle> object, int32_t hash,
               std::vector<const Contract*> contracts)
      : session_(std::move(session)), object_(std::move(object)), hash_(hash), contracts_(std::move(contracts)) {}
  ServedObject(const ServedObject&) = delete;
  ServedObject& operator=(const ServedObject&) = delete;
  ~ServedObject() override;

  void dispatch(const std::shared_ptr<rpc::Call>& call) override;
  const std::shared_ptr<Session>& session() const { return session_; }
  gc::Object* object() const { return object_->get(); }

 private:
  friend class Session;

  std::vector<const Contract*> contracts() const;
  const MethodPlan& findMethod(vm::Thread& thread, rpc::MethodId method) const;
  void describe(vm::Thread& thread, rpc::Call& call) const;

  const std::shared_ptr<Session> session_;
  const std::shared_ptr<ObjectHandle> object_;
  const int32_t hash_;
  std::optional<ObjectHandle> typeHolder_;  // see Terms
  std::vector<const Contract*> contracts_;  // under the session's lock
  bool isCursor_ = false;                   // into a stream, which must be closed when the peer lets go of it
};

}  // namespace cilbridge::remoting
