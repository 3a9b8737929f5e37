#include "interop/remoting/rpc/tls.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "interop/remoting/rpc/failure.h"

namespace cilbridge::rpc {

// The functions that we use, found at run time. The library is never unloaded.
struct OpenSsl {
  static void* open() {
    constexpr const char* kName = "libssl.so.3";
    void* library = ::dlopen(kName, RTLD_LAZY);
    if (library == nullptr) throw Failure(FailureKind::Failed, fmt::format("TLS needs {}, which does not load", kName));
    return library;
  }

  std::string takeError() const {
    const auto code = ERR_get_error();
    ERR_clear_error();
    if (ERR_SYSTEM_ERROR(code)) return std::generic_category().message(ERR_GET_REASON(code));
    const char* reason = ERR_reason_error_string(code);
    return reason != nullptr ? reason : "the peer closed the connection";
  }

  void* library = open();
#define CILBRIDGE_IMPORT(name) decltype(&::name) name = reinterpret_cast<decltype(&::name)>(::dlsym(library, #name))
  CILBRIDGE_IMPORT(BIO_ctrl_pending);
  CILBRIDGE_IMPORT(BIO_new);
  CILBRIDGE_IMPORT(BIO_read);
  CILBRIDGE_IMPORT(BIO_s_mem);
  CILBRIDGE_IMPORT(BIO_write);
  CILBRIDGE_IMPORT(ERR_clear_error);
  CILBRIDGE_IMPORT(ERR_get_error);
  CILBRIDGE_IMPORT(ERR_reason_error_string);
  CILBRIDGE_IMPORT(SSL_CTX_ctrl);
  CILBRIDGE_IMPORT(SSL_CTX_free);
  CILBRIDGE_IMPORT(SSL_CTX_load_verify_file);
  CILBRIDGE_IMPORT(SSL_CTX_new);
  CILBRIDGE_IMPORT(SSL_CTX_set_default_verify_paths);
  CILBRIDGE_IMPORT(SSL_CTX_set_num_tickets);
  CILBRIDGE_IMPORT(SSL_CTX_set_verify);
  CILBRIDGE_IMPORT(SSL_CTX_use_PrivateKey_file);
  CILBRIDGE_IMPORT(SSL_CTX_use_certificate_chain_file);
  CILBRIDGE_IMPORT(SSL_ctrl);
  CILBRIDGE_IMPORT(SSL_do_handshake);
  CILBRIDGE_IMPORT(SSL_free);
  CILBRIDGE_IMPORT(SSL_get_error);
  CILBRIDGE_IMPORT(SSL_get_verify_result);
  CILBRIDGE_IMPORT(SSL_new);
  CILBRIDGE_IMPORT(SSL_pending);
  CILBRIDGE_IMPORT(SSL_read_ex);
  CILBRIDGE_IMPORT(SSL_set1_host);
  CILBRIDGE_IMPORT(SSL_set_accept_state);
  CILBRIDGE_IMPORT(SSL_set_bio);
  CILBRIDGE_IMPORT(SSL_set_connect_state);
  CILBRIDGE_IMPORT(SSL_write_ex);
  CILBRIDGE_IMPORT(TLS_method);
  CILBRIDGE_IMPORT(X509_verify_cert_error_string);
#undef CILBRIDGE_IMPORT
};

namespace {

constexpr size_t kCipherChunkBytes = size_t{64} << 10;

bool isNumericHost(const std::string& host) {
  return host.find(':') != std::string::npos || host.find_first_not_of("0123456789.") == std::string::npos;
}

}  // namespace

TlsContext::TlsContext(Role role, const Credentials& credentials)
    : ssl_(std::make_shared<OpenSsl>()), context_(ssl_->SSL_CTX_new(ssl_->TLS_method()), ssl_->SSL_CTX_free) {
  SSL_CTX* context = context_.get();
  const auto check = [&](int result, std::string_view what, const std::string& file) {
    if (result != 1) throw AddressError(fmt::format("cannot use '{}' as the {}: {}", file, what, ssl_->takeError()));
  };
  if (context == nullptr) throw Failure(FailureKind::Failed, "cannot start OpenSSL: " + ssl_->takeError());
  ssl_->SSL_CTX_ctrl(context, SSL_CTRL_SET_MIN_PROTO_VERSION, TLS1_3_VERSION, nullptr);
  ssl_->SSL_CTX_set_num_tickets(context, 0);
  if (!credentials.certificate.empty()) {
    const std::string& key = credentials.key.empty() ? credentials.certificate : credentials.key;
    check(ssl_->SSL_CTX_use_certificate_chain_file(context, credentials.certificate.c_str()), "certificate",
          credentials.certificate);
    check(ssl_->SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM), "certificate's key", key);
  }
  if (!credentials.authority.empty()) {
    check(ssl_->SSL_CTX_load_verify_file(context, credentials.authority.c_str()), "authority", credentials.authority);
  } else if (role == Role::Client) {
    ssl_->SSL_CTX_set_default_verify_paths(context);
  }
  if (role == Role::Client || !credentials.authority.empty()) {
    ssl_->SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  }
}

TlsSession::TlsSession(const TlsContext& context, const Socket& socket, const std::string& host,
                       Clock::time_point deadline)
    : ssl_(context.ssl_),
      session_(ssl_->SSL_new(context.context_.get()), ssl_->SSL_free),
      incoming_(ssl_->BIO_new(ssl_->BIO_s_mem())),
      outgoing_(ssl_->BIO_new(ssl_->BIO_s_mem())) {
  if (!session_ || incoming_ == nullptr || outgoing_ == nullptr) throw std::bad_alloc();
  ssl_->SSL_set_bio(session_.get(), incoming_, outgoing_);
  if (host.empty()) {
    ssl_->SSL_set_accept_state(session_.get());
  } else {
    ssl_->SSL_set_connect_state(session_.get());
    if (ssl_->SSL_set1_host(session_.get(), host.c_str()) != 1) throw Failure(FailureKind::Disconnected, lastError());
    if (!isNumericHost(host)) {
      ssl_->SSL_ctrl(session_.get(), SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
                     const_cast<char*>(host.c_str()));
    }
  }
  shakeHands(socket, deadline);
}

void TlsSession::shakeHands(const Socket& socket, Clock::time_point deadline) {
  for (bool isInTime = true; isInTime; isInTime = isInTime && feed(socket, deadline) && Clock::now() < deadline) {
    ssl_->ERR_clear_error();
    const int result = ssl_->SSL_do_handshake(session_.get());
    const bool hasFailed = result != 1 && ssl_->SSL_get_error(session_.get(), result) != SSL_ERROR_WANT_READ;
    takeEncrypted();  // after a failure, the alert that tells the peer why
    while (isInTime && !drain(socket)) isInTime = socket.awaitWritable(deadline);
    if (hasFailed) throw Failure(FailureKind::Disconnected, lastError());
    if (result == 1) return;
  }
  throw Failure(FailureKind::Disconnected, "the TLS handshake did not finish in time");
}

std::string TlsSession::lastError() const {
  const auto verdict = ssl_->SSL_get_verify_result(session_.get());
  const std::string reason = "TLS: " + ssl_->takeError();
  return verdict == X509_V_OK ? reason : reason + ": " + ssl_->X509_verify_cert_error_string(verdict);
}

bool TlsSession::feed(const Socket& socket, Clock::time_point deadline) {
  std::array<std::byte, SSL3_RT_MAX_PACKET_SIZE> cipher;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const auto size = static_cast<int>(socket.receive(cipher, deadline));
  const std::lock_guard lock(mutex_);
  if (size != 0 && ssl_->BIO_write(incoming_, cipher.data(), size) != size) throw std::bad_alloc();
  return size != 0;
}

size_t TlsSession::receive(const Socket& socket, std::span<std::byte> space, Clock::time_point deadline) {
  do {
    const std::lock_guard lock(mutex_);
    size_t size = 0;
    ssl_->ERR_clear_error();
    if (ssl_->SSL_read_ex(session_.get(), space.data(), space.size(), &size) == 1) return size;
    if (ssl_->SSL_get_error(session_.get(), 0) != SSL_ERROR_WANT_READ)
      throw Failure(FailureKind::Disconnected, lastError());
  } while (feed(socket, deadline));
  return 0;
}

bool TlsSession::hasReceived() {
  const std::lock_guard lock(mutex_);
  return ssl_->SSL_pending(session_.get()) > 0 || ssl_->BIO_ctrl_pending(incoming_) > 0;
}

size_t TlsSession::send(const Socket& socket, std::span<iovec> pieces) {
  if (!drain(socket)) return 0;
  size_t size = 0;
  {
    const std::lock_guard lock(mutex_);
    if (ssl_->SSL_write_ex(session_.get(), pieces[0].iov_base, std::min(pieces[0].iov_len, kCipherChunkBytes), &size) !=
        1) {
      throw Failure(FailureKind::Disconnected, lastError());
    }
    takeEncrypted();
  }
  drain(socket);
  return size;
}

void TlsSession::takeEncrypted() {
  const size_t start = unsent_.size();
  const size_t size = ssl_->BIO_ctrl_pending(outgoing_);
  unsent_.resize(start + size);
  ssl_->BIO_read(outgoing_, unsent_.data() + start, static_cast<int>(size));
}

bool TlsSession::drain(const Socket& socket) {
  if (unsent_.empty()) return true;
  iovec piece{unsent_.data(), unsent_.size()};
  unsent_.erase(unsent_.begin(), unsent_.begin() + static_cast<ptrdiff_t>(socket.send({&piece, 1})));
  return unsent_.empty();
}

}  // namespace cilbridge::rpc
