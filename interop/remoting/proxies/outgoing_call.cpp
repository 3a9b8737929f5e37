#include "interop/remoting/proxies/outgoing_call.h"

#include "interop/remoting/proxies/call_trace.h"
#include "interop/remoting/proxies/describing.h"
#include "interop/remoting/proxies/faults.h"
#include "interop/remoting/proxies/proxy_class.h"
#include "interop/remoting/serialization/library.h"
#include "interop/remoting/serialization/stored.h"
#include "metadata/error.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/objects.h"

namespace cilbridge::remoting {
namespace {

// A CancellationToken has one field, its source, and travels as that.
gc::Object* tokenOf(const MethodPlan& plan, void* const* values) {
  return plan.token ? *static_cast<gc::Object**>(values[*plan.token]) : nullptr;
}

void readResults(vm::Thread& thread, Session& session, const MethodPlan& plan, void* const* values,
                 const rpc::Received& results) {
  try {
    readPayload(thread, session, plan.results, values, results);
  } catch (const encoding::DataError& error) {
    throw rpc::Failure(rpc::FailureKind::Failed, std::string("its result was refused: ") + error.what());
  }
  traceCall(thread.runtime(), plan, "returned");
}

// A subscriber that has gone must not keep an event from the others. Returns whether this is one.
bool dropIfDeadSubscriber(vm::Thread& thread, const vm::Root& remote, const rpc::Failure& failure) {
  const Library& library = Library::of(thread);
  if (failure.kind() != rpc::FailureKind::Disconnected || vm::fieldOf<void*>(remote, *library.remover) == nullptr)
    return false;
  types::Method& unsubscribe = libraryMethod(*library.remoteObject, "Unsubscribe");
  vm::call(thread, unsubscribe, remote);
  return true;
}

void complete(vm::Thread& thread, Session& session, const MethodPlan& plan, const ObjectHandle& pending,
              rpc::Outcome& outcome) {
  const MethodPlan::Async& async = plan.async.value();
  Values result(thread, {&async.resultType, 1});
  vm::Root exception(thread);
  try {
    if (!outcome.failure) readResults(thread, session, plan, result.addresses(), outcome.results);
  } catch (const rpc::Failure& failure) {
    outcome.failure = failure;
  } catch (const std::exception& error) {
    exception.set(vm::toManagedException(thread, error));
  }
  outcome.results = {};  // what the continuation does not hold must be free to go
  if (outcome.failure) {
    traceCall(thread.runtime(), plan, "failed", outcome.failure->what());
    const vm::Root remote(thread, vm::getReference(pending.get(), "remote"));
    if (!dropIfDeadSubscriber(thread, remote, *outcome.failure))
      exception.set(exceptionFor(thread, *outcome.failure, &session, plan.method));
  }
  if (exception != nullptr) return vm::call(thread, *async.fail, pending.get(), exception);
  vm::call(thread, *async.succeed, pending.get(), result.addresses()[0]);
}

class OutgoingCall {
 public:
  OutgoingCall(vm::Thread& thread, gc::Object* proxy, types::Method& method, void** values)
      : thread_(thread),
        remote_(thread, remoteObjectOf(thread, proxy)),
        plan_(planOf(thread, method)),
        values_(values) {
    if (!plan_.obstacle.empty())
      fail(ErrorKind::NotSupported, "{} cannot be called remotely: {}", method.displayName(), plan_.obstacle);
    types::Field& state = *Library::of(thread).state;
    state_ = remote_ != nullptr ? vm::fieldOf<ProxyState*>(remote_, state) : nullptr;
    if (state_ == nullptr)
      vm::throwManaged(thread, "System", "ObjectDisposedException", "The proxy has been finalized.");
  }

  void run() {
    traceCall(thread_.runtime(), plan_, "calling");
    if (plan_.async) return start(*plan_.async);
    try {
      readResults(thread_, *state_->session, plan_, values_,
                  tokenOf(plan_, values_) != nullptr ? awaitCancellably() : await());
    } catch (const rpc::Failure& failure) {
      traceCall(thread_.runtime(), plan_, "failed", failure.what());
      if (dropIfDeadSubscriber(thread_, remote_, failure)) return;
      if (failure.kind() == rpc::FailureKind::Cancelled) throwIfCancelled();
      vm::throwManaged(thread_, exceptionFor(thread_, failure, state_->session.get(), plan_.method));
    }
    if (plan_.streams == nullptr) return;
    types::Method& bind = libraryMethod(*plan_.streams, "CancelWith");
    result() = vm::call<gc::Object*>(thread_, bind, result(), tokenOf(plan_, values_));
  }

 private:
  gc::Object*& result() { return *static_cast<gc::Object**>(values_[plan_.resultIndex()]); }

  void throwIfCancelled() {
    types::Method& check = libraryMethod(*Library::of(thread_).calls, "ThrowIfCancelled");
    vm::call(thread_, check, tokenOf(plan_, values_));
  }

  rpc::Request makeRequest() {
    const bool isStock = state_->session->audience() == Audience::Stock;
    rpc::Request request{.method = {isStock ? schemaIdOf(thread_, plan_) : plan_.interfaceId},
                         .mayBeCancelled = tokenOf(plan_, values_) != nullptr};
    if (request.mayBeCancelled) throwIfCancelled();
    if (state_->timeout) request.deadline = rpc::Clock::now() + *state_->timeout;
    if (!plan_.async) request.chain = thread_.extension<Chain>().forCall();
    try {
      const bool waitsForSending = !plan_.async && !request.mayBeCancelled && !state_->timeout;
      request.params = writePayload(thread_, *state_->session, plan_.parameters, values_, Borrowing{waitsForSending});
    } catch (const encoding::SizeError& error) {
      throw rpc::Failure(rpc::FailureKind::Failed, error.what());
    } catch (const encoding::DataError& error) {
      throwSerialization(thread_, fmt::format("{}: {}", plan_.method->displayName(), error.what()));
    }
    return request;
  }

  rpc::Asked ask(rpc::Request request) {
    const vm::NativeScope waiting(thread_);
    return state_->import->ask(std::move(request));
  }

  rpc::Received await() {
    rpc::Request request = makeRequest();
    const vm::NativeScope waiting(thread_);
    return state_->import->call(std::move(request));
  }

  rpc::Received awaitCancellably() {
    types::Type& calls = *Library::of(thread_).calls;
    types::Method& watch = libraryMethod(calls, "Watch");
    types::Method& unwatch = libraryMethod(calls, "Unwatch");
    const rpc::Asked asked = ask(makeRequest());
    const vm::Root registration(thread_,
                                vm::call<gc::Object*>(thread_, watch, tokenOf(plan_, values_), remote_, asked.handle));
    rpc::Outcome outcome;
    try {
      const vm::NativeScope waiting(thread_);
      outcome.results = state_->import->await(asked);
    } catch (const rpc::Failure& failure) {
      outcome.failure = failure;
    }
    vm::call(thread_, unwatch, registration);
    if (outcome.failure) throw rpc::Failure(*outcome.failure);
    return std::move(outcome.results);
  }

  // Every failure goes into the task, as an async method's does.
  void start(const MethodPlan::Async& async) {
    auto* started = vm::call<gc::Object*>(thread_, *async.start, remote_, tokenOf(plan_, values_));
    const auto pending = std::make_shared<ObjectHandle>(thread_.runtime(), started);
    try {
      rpc::Request request = makeRequest();
      request.completion = [session = state_->session, &plan = plan_, pending](rpc::Outcome& outcome) {
        runInRuntime(session->runtime(),
                     [&](vm::Thread& thread) { complete(thread, *session, plan, *pending, outcome); });
      };
      const uint64_t handle = ask(std::move(request)).handle;
      if (tokenOf(plan_, values_) != nullptr) vm::call(thread_, *async.watch, pending->get(), handle);
    } catch (const rpc::Failure& failure) {
      rpc::Outcome outcome{.failure = failure};
      complete(thread_, *state_->session, plan_, *pending, outcome);
    } catch (const vm::ManagedException& exception) {
      vm::call(thread_, *async.fail, pending->get(), exception.object());
    }
    auto* task = vm::call<gc::Object*>(thread_, *async.task, pending->get());
    if (async.asValueTask != nullptr) return vm::call(thread_, *async.asValueTask, task, values_[plan_.resultIndex()]);
    result() = task;
  }

  vm::Thread& thread_;
  const vm::Root remote_;  // which keeps the state
  const MethodPlan& plan_;
  void** values_;
  ProxyState* state_ = nullptr;
};

}  // namespace

void callRemotely(vm::Thread& thread, gc::Object* proxy, types::Method* method, void** values) {
  OutgoingCall(thread, proxy, *method, values).run();
}

}  // namespace cilbridge::remoting
