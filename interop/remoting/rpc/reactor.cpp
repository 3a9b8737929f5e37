#include "interop/remoting/rpc/reactor.h"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <csignal>
#include <thread>

namespace cilbridge::rpc {
namespace {

namespace asio = boost::asio;
using Executor = asio::io_context::executor_type;

// Lends a descriptor to Asio for one wait. Left registered, a busy socket would wake the reactor for every message.
struct Watch {
  Watch(asio::io_context& context, Task task) : task(std::move(task)), stream(context) {}
  ~Watch() { stream.release(); }

  Task task;
  asio::posix::basic_stream_descriptor<Executor> stream;
};

}  // namespace

struct Reactor::Loop {
  asio::io_context context;
  asio::executor_work_guard<Executor> keepRunning{context.get_executor()};
  std::thread thread{[this] { context.run(); }};
};

Reactor::Reactor(Task afterWorkerTask) : workers_(std::move(afterWorkerTask)), loop_(std::make_unique<Loop>()) {}

Reactor::~Reactor() {
  loop_->context.stop();
  loop_->thread.join();
  workers_.join();
}

void Reactor::whenReadable(int descriptor, Task task) {
  // Asio's objects are not thread-safe, so this one stays on the reactor's thread from start to end.
  asio::post(loop_->context, [&context = loop_->context, descriptor, task = std::move(task)] {
    boost::system::error_code error;
    auto watch = std::make_shared<Watch>(context, task);
    if (watch->stream.assign(descriptor, error)) return task();
    watch->stream.async_wait(asio::posix::descriptor_base::wait_read, [watch](const auto& /*error*/) {
      watch->stream.release();  // first, so that the task can ask for another wait
      watch->task();
    });
  });
}

void Reactor::after(std::chrono::milliseconds delay, Task task) {
  using Timer =
      asio::basic_waitable_timer<std::chrono::steady_clock, asio::wait_traits<std::chrono::steady_clock>, Executor>;
  auto timer = std::make_shared<Timer>(loop_->context, delay);
  timer->async_wait([timer, task = std::move(task)](const auto& /*error*/) { task(); });
}

struct TerminationSignals::Set {
  asio::io_context context;
  asio::basic_signal_set<Executor> signals{context, SIGTERM, SIGINT};
};

TerminationSignals::TerminationSignals() : set_(std::make_unique<Set>()) {}

TerminationSignals::~TerminationSignals() = default;

void TerminationSignals::wait() {
  set_->signals.async_wait([](const auto& /*error*/, int /*signal*/) {});
  set_->context.restart();
  set_->context.run();
}

}  // namespace cilbridge::rpc
