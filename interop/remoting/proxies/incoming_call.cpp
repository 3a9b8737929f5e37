#include "interop/remoting/proxies/incoming_call.h"

#include <cstdio>

#include "interop/remoting/proxies/call_trace.h"
#include "interop/remoting/proxies/endpoints.h"
#include "interop/remoting/proxies/faults.h"
#include "interop/remoting/proxies/outgoing_call.h"
#include "interop/remoting/proxies/proxy_class.h"
#include "interop/remoting/proxies/served_object.h"
#include "interop/remoting/serialization/library.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/dispatch.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/objects.h"

namespace cilbridge::remoting {
namespace {

// A peer decides how deep callbacks nest, so it must not be able to use up the stack.
constexpr ptrdiff_t kStackForOneCall = ptrdiff_t{256} << 10;

class ServingChain {
 public:
  ServingChain(vm::Thread& thread, uint64_t id)
      : chain_(thread.extension<Chain>()), outer_(std::exchange(chain_.served, id)) {}
  ServingChain(const ServingChain&) = delete;
  ServingChain& operator=(const ServingChain&) = delete;
  ~ServingChain() { chain_.served = outer_; }

 private:
  Chain& chain_;
  uint64_t outer_;
};

}  // namespace

class IncomingCall {
 public:
  IncomingCall(std::shared_ptr<ServedObject> target, std::shared_ptr<rpc::Call> call, const MethodPlan& plan)
      : target_(std::move(target)), session_(*target_->session()), call_(std::move(call)), plan_(plan) {
    if (session_.terms().logsCalls) start_ = rpc::Clock::now();
  }

  void run(vm::Thread& thread) {
    traceCall(thread.runtime(), plan_, "serving");
    answerFailureOf(thread, [&] {
      if (static_cast<const std::byte*>(__builtin_frame_address(0)) - thread.stackLimit() < kStackForOneCall) {
        throw rpc::Failure(rpc::FailureKind::Overloaded, "callbacks are nested too deep for the thread's stack");
      }
      const ServingChain chain(thread, call_->chain);
      Values values(thread, plan_.values);
      readArguments(thread, values);
      invoke(thread, values);
      if (plan_.async) return awaitTask(thread, *plan_.async, values);
      reply(thread, values);
    });
  }

  void finish(vm::Thread& thread, const vm::Root& task) {
    answerFailureOf(thread, [&] {
      const MethodPlan::Async& async = plan_.async.value();
      Values result(thread, {&async.resultType, 1});
      vm::call(thread, *async.take, task, result.addresses()[0]);
      reply(thread, result);
    });
  }

 private:
  template <class Work>
  void answerFailureOf(vm::Thread& thread, Work work) {
    std::optional<rpc::Failure> failure;
    try {
      try {
        return work();
      } catch (const vm::ManagedException& exception) {
        failure = describeException(thread, exception.object());
      }
    } catch (const vm::ShutdownRequested&) {
      throw;
    } catch (...) {
      failure = rpc::currentFailure();
    }
    const vm::NativeScope sending(thread);
    log("failed");
    traceCall(thread.runtime(), plan_, "answered with a failure", failure->what());
    call_->fail(*failure);
  }

  void readArguments(vm::Thread& thread, Values& values) {
    try {
      readPayload(thread, session_, plan_.parameters, values.addresses(), call_->params);
    } catch (const encoding::DataError& error) {
      throw rpc::Failure(rpc::FailureKind::Failed, std::string("an argument was refused: ") + error.what());
    }
    call_->params = {};
    if (!plan_.token) return;
    // A CancellationToken's one field is its source.
    const Library& library = Library::of(thread);
    gc::Object* source = values.referenceAt(*plan_.token) = vm::call<gc::Object*>(thread, *library.newSource);
    rpc::Task cancel = [&runtime = thread.runtime(), &library,
                        handle = std::make_shared<ObjectHandle>(thread.runtime(), source)] {
      runInRuntime(runtime, [&](vm::Thread& worker) { vm::call(worker, *library.cancelSource, handle->get()); });
    };
    const vm::NativeScope locking(thread);
    call_->whenCancelled(std::move(cancel));
  }

  void invoke(vm::Thread& thread, Values& values) {
    if (plan_.remover != nullptr && values.referenceAt(0) != nullptr) markSubscriber(thread, values.referenceAt(0));
    types::Method& method = vm::resolveVirtual(thread, target_->object(), *plan_.method);
    void* self = method.owner().isValueType() ? static_cast<void*>(vm::dataOf(target_->object())) : target_->object();
    vm::invoke(thread, method, self, values.addresses(), values.addresses()[plan_.resultIndex()]);
    if (plan_.streams == nullptr) return;
    types::Method& bind = libraryMethod(*plan_.streams, "Cancelling");
    gc::Object*& stream = values.referenceAt(plan_.resultIndex());
    stream = vm::call<gc::Object*>(thread, bind, stream, values.referenceAt(plan_.token.value()));
  }

  void markSubscriber(vm::Thread& thread, gc::Object* handler) {
    const vm::Root remote(thread, remoteObjectOf(thread, handler));
    if (remote == nullptr) return;
    types::Method& subscribed = libraryMethod(*Library::of(thread).remoteObject, "Subscribed");
    vm::call(thread, subscribed, remote, target_->object(), plan_.remover);
  }

  void awaitTask(vm::Thread& thread, const MethodPlan::Async& async, Values& values) {
    const size_t index = plan_.resultIndex();
    const vm::Root task(thread, async.asTask != nullptr
                                    ? vm::call<gc::Object*>(thread, *async.asTask, values.addresses()[index])
                                    : values.referenceAt(index));
    const Library& library = Library::of(thread);
    if (vm::call<bool>(thread, *library.hasEnded, task)) return finish(thread, task);
    IncomingCall* kept = &Endpoints::of(thread).keep(std::make_shared<IncomingCall>(*this));
    vm::call(thread, *library.finishLater, task, kept);
  }

  void reply(vm::Thread& thread, Values& values) {
    rpc::Payload results = writePayload(thread, session_, plan_.results, values.addresses(), Borrowing{!plan_.async});
    const vm::NativeScope sending(thread);
    log("ok");
    traceCall(thread.runtime(), plan_, "answered");
    call_->reply(std::move(results));
  }

  // Arguments and messages stay out of it: they may be secret, and are the peer's to choose.
  void log(std::string_view outcome) const {
    if (!session_.terms().logsCalls) return;
    const std::chrono::duration<double, std::milli> time = rpc::Clock::now() - start_;
    std::fputs(fmt::format("{} {} {:.3f} ms\n", plan_.method->displayName(), outcome, time.count()).c_str(), stderr);
  }

  std::shared_ptr<ServedObject> target_;  // which keeps the plan loaded
  Session& session_;
  std::shared_ptr<rpc::Call> call_;
  const MethodPlan& plan_;
  rpc::Clock::time_point start_;
};

void serveCall(vm::Thread& thread, ServedObject& target, const std::shared_ptr<rpc::Call>& call,
               const MethodPlan& plan) {
  IncomingCall(target.shared_from_this(), call, plan).run(thread);
}

void finishCall(vm::Thread& thread, IncomingCall* call, gc::Object* task) {
  call->finish(thread, vm::Root(thread, task));
  Endpoints::of(thread).release(thread, call);
}

}  // namespace cilbridge::remoting
