// gRPC at its quickest: the asynchronous API on one thread, with bare bytes in place of Protocol Buffers. Its server
// sends each request back.

#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>

#include "measure.h"

namespace {

struct ServerCall {
  enum class Step { Accepted, Read, Finished };

  grpc::GenericServerContext context;
  grpc::GenericServerAsyncReaderWriter stream{&context};
  grpc::ByteBuffer message;
  Step step = Step::Accepted;
};

void serve(const std::string& address) {
  grpc::AsyncGenericService service;
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address, grpc::InsecureServerCredentials()).RegisterAsyncGenericService(&service);
  const auto queue = builder.AddCompletionQueue();
  const auto server = builder.BuildAndStart();
  const auto accept = [&] {
    auto* call = new ServerCall;
    service.RequestCall(&call->context, &call->stream, queue.get(), queue.get(), call);
  };
  for (int i = 0; i < kInFlight; ++i) accept();
  announce();
  void* tag = nullptr;
  for (bool isOk = false; queue->Next(&tag, &isOk);) {
    auto* call = static_cast<ServerCall*>(tag);
    if (!isOk || call->step == ServerCall::Step::Finished) {
      delete call;
    } else if (call->step == ServerCall::Step::Accepted) {
      call->step = ServerCall::Step::Read;
      call->stream.Read(&call->message, call);
      accept();
    } else {
      call->step = ServerCall::Step::Finished;
      call->stream.WriteAndFinish(call->message, {}, grpc::Status::OK, call);
    }
  }
}

struct ClientCall {
  grpc::ClientContext context;
  grpc::ByteBuffer reply;
  grpc::Status status;
  std::unique_ptr<grpc::GenericClientAsyncResponseReader> reader;
};

void echo(grpc::GenericStub& stub, grpc::CompletionQueue& queue, const std::string& bytes, int calls) {
  const auto start = [&] {
    auto* call = new ClientCall;
    const grpc::Slice slice(bytes);
    call->reader = stub.PrepareUnaryCall(&call->context, "/Bench/Echo", grpc::ByteBuffer(&slice, 1), &queue);
    call->reader->StartCall();
    call->reader->Finish(&call->reply, &call->status, call);
  };
  for (int i = 0; i < std::min(calls, kInFlight); ++i) start();
  for (int left = calls; left > 0; --left) {
    void* tag = nullptr;
    bool isOk = false;
    require(queue.Next(&tag, &isOk) && isOk, "the queue");
    const std::unique_ptr<ClientCall> call(static_cast<ClientCall*>(tag));
    require(call->status.ok() && call->reply.Length() == bytes.size(), "the echo");
    if (left > kInFlight) start();
  }
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::string address = std::string("unix:") + argv[2];
  if (std::string(argv[1]) == "serve") {
    serve(address);
    return 0;
  }
  grpc::GenericStub stub(grpc::CreateChannel(address, grpc::InsecureChannelCredentials()));
  grpc::CompletionQueue queue;
  const std::string small(2 * sizeof(int32_t), 1);
  const std::string large(kEchoBytes, 1);
  report([&] { echo(stub, queue, small, 1); }, [&](int calls) { echo(stub, queue, small, calls); },
         [&] { echo(stub, queue, large, 1); });
}
