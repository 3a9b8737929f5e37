/* The C API of cilbridge: .NET components in this process or in another. docs/embedding.md is its manual.
 *
 * - A function that can fail returns an error, or NULL for success. The caller releases the error.
 * - Arguments are borrowed. A result belongs to the caller, who frees it. A result pointer may be NULL.
 * - Text is UTF-8.
 * - Any thread may call any function. A handle that is stale, or another runtime's, gives CILBRIDGE_ERROR_HANDLE.
 */
#ifndef CILBRIDGE_H
#define CILBRIDGE_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CILBRIDGE_API __attribute__((visibility("default")))
#define CILBRIDGE_FALLIBLE CILBRIDGE_API __attribute__((warn_unused_result))

#ifdef __cplusplus
extern "C" {
#endif

/* Handles. All zeros is never a valid one. */
typedef struct cilbridge_runtime {
  uint64_t id;
} cilbridge_runtime;

typedef struct cilbridge_object {
  uint64_t owner; /* the id of its runtime, or of its connection */
  uint64_t id;
} cilbridge_object;

typedef struct cilbridge_error cilbridge_error;
typedef struct cilbridge_function cilbridge_function;

/* ---- Values ---- */

typedef enum cilbridge_kind {
  CILBRIDGE_NULL, /* also the result of a void method */
  CILBRIDGE_BOOL,
  CILBRIDGE_INT,
  CILBRIDGE_UINT, /* as a result, only for numbers above INT64_MAX */
  CILBRIDGE_FLOAT,
  CILBRIDGE_STRING,
  CILBRIDGE_DECIMAL, /* held as a string, such as "-12.50" */
  CILBRIDGE_BUFFER,  /* numbers side by side in memory */
  CILBRIDGE_LIST,
  CILBRIDGE_TUPLE, /* a method's result, if it has one, then its ref and out parameters */
  CILBRIDGE_MAP,   /* a list of keys and values in turn */
  CILBRIDGE_OBJECT,
  CILBRIDGE_FUNCTION
} cilbridge_kind;

typedef enum cilbridge_element {
  CILBRIDGE_UINT8,
  CILBRIDGE_INT8,
  CILBRIDGE_UINT16,
  CILBRIDGE_INT16,
  CILBRIDGE_UINT32,
  CILBRIDGE_INT32,
  CILBRIDGE_UINT64,
  CILBRIDGE_INT64,
  CILBRIDGE_FLOAT32,
  CILBRIDGE_FLOAT64,
  CILBRIDGE_WRITABLE = 0x100 /* added to one of the above: the callee's changes come back */
} cilbridge_element;

typedef struct cilbridge_value {
  uint32_t kind;
  /* Of a buffer, its cilbridge_element. In a result: of an object, a number that stands for its type, or 0 if it is a
   * type; of a map, 1 if it holds the fields of a remote struct or class. */
  uint32_t detail;
  union {
    bool boolean;
    int64_t integer;
    uint64_t unsigned_integer;
    double real;
    struct {
      const char* data; /* a result's ends with a zero, which size leaves out */
      size_t size;
    } string;
    struct {
      void* data;
      size_t size; /* in bytes */
    } buffer;
    struct {
      const struct cilbridge_value* items;
      size_t size;
    } list;
    cilbridge_object object;
    cilbridge_function* function;
  } as;
} cilbridge_value;

CILBRIDGE_API cilbridge_value cilbridge_bool(bool value);
CILBRIDGE_API cilbridge_value cilbridge_int(int64_t value);
CILBRIDGE_API cilbridge_value cilbridge_float(double value);
CILBRIDGE_API cilbridge_value cilbridge_string(const char* text); /* NULL gives null */
CILBRIDGE_API cilbridge_value cilbridge_list(const cilbridge_value* items, size_t size);
CILBRIDGE_API cilbridge_value cilbridge_object_value(cilbridge_object object);
CILBRIDGE_API cilbridge_value cilbridge_function_value(cilbridge_function* function);

/* A deep copy, with handles of its own. It is a result. */
CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_value_copy(const cilbridge_value* value, cilbridge_value* copy);
/* Frees a result, with all the handles in it, and leaves it null. */
CILBRIDGE_API void cilbridge_value_free(cilbridge_value* result);
/* Ends one handle. */
CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_release(cilbridge_object object);

/* ---- Errors ---- */

typedef enum cilbridge_code {
  CILBRIDGE_ERROR_USAGE = 1, /* a null pointer, a malformed value, or a request that the target cannot serve */
  CILBRIDGE_ERROR_HANDLE,
  CILBRIDGE_ERROR_NOT_FOUND, /* no such type or member */
  CILBRIDGE_ERROR_ARGUMENTS, /* no overload takes them, or two do equally well */
  CILBRIDGE_ERROR_EXCEPTION, /* managed code threw */
  CILBRIDGE_ERROR_HOST,      /* made by cilbridge_error_create */
  CILBRIDGE_ERROR_RUNTIME,   /* the runtime could not start, or could not stop */
  CILBRIDGE_ERROR_CONNECTION,
  CILBRIDGE_ERROR_TIMEOUT
} cilbridge_code;

/* What these return lasts as long as the error. */
CILBRIDGE_API cilbridge_code cilbridge_error_code(const cilbridge_error* error);
CILBRIDGE_API const char* cilbridge_error_message(const cilbridge_error* error);
CILBRIDGE_API const char* cilbridge_error_type(const cilbridge_error* error);  /* of the exception; otherwise "" */
CILBRIDGE_API const char* cilbridge_error_trace(const cilbridge_error* error); /* likewise */
/* The exception as an object, if it was thrown in this process; otherwise null. */
CILBRIDGE_API const cilbridge_value* cilbridge_error_exception(const cilbridge_error* error);

/* For a host function to return. `cause` is any data of the host's; `release`, unless NULL, is called with it last. */
CILBRIDGE_API cilbridge_error* cilbridge_error_create(const char* message, void* cause, void (*release)(void*));
/* For a host function to return: it throws a managed exception. */
CILBRIDGE_API cilbridge_error* cilbridge_error_from_exception(cilbridge_object exception);
/* The cause, if the error was created with this `release`; otherwise NULL. */
CILBRIDGE_API void* cilbridge_error_cause(const cilbridge_error* error, void (*release)(void*));
CILBRIDGE_API cilbridge_error* cilbridge_error_retain(cilbridge_error* error);
CILBRIDGE_API void cilbridge_error_release(cilbridge_error* error); /* takes NULL too */

/* ---- Runtimes and components ---- */

typedef struct cilbridge_options {
  const char* framework;   /* a .NET root, or a framework's own folder; NULL looks for one */
  const char* application; /* an assembly whose runtimeconfig.json and deps.json the runtime adopts; may be NULL */
  bool verify;             /* refuse methods from outside the framework that do not verify */
  bool gc_stress;
} cilbridge_options;

CILBRIDGE_API const char* cilbridge_version(void);
CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_runtime_create(const cilbridge_options* options, /* may be NULL */
                                                             cilbridge_runtime* runtime);
/* Ends the runtime's threads, calls and handles, and frees all that it holds. If a thread stays in the user's native
 * code, the error names it. The runtime then takes no more calls but this one, which may be repeated. */
CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_runtime_destroy(cilbridge_runtime runtime);

typedef enum cilbridge_isolation {
  CILBRIDGE_SHARED, /* for the life of the runtime, with the other shared assemblies */
  CILBRIDGE_CONTEXT /* with its own statics and dependencies, until cilbridge_unload */
} cilbridge_isolation;

CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_load(cilbridge_runtime runtime, const char* path,
                                                   cilbridge_isolation isolation, cilbridge_object* assembly);
/* Ends every handle to the component's objects and types, and frees it. If something else still holds it, the error
 * gives the path to it, and the call may be repeated. Otherwise `assembly` is released too. */
CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_unload(cilbridge_object assembly);
/* Stands for the class library and all the shared assemblies, where an assembly is asked for. */
CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_shared_assemblies(cilbridge_runtime runtime, cilbridge_object* assembly);

/* ---- Types ---- */

/* By its full name, such as "Bank.Branch" or "System.Collections.Generic.List`1[System.Int32]". */
CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_find_type(cilbridge_object assembly, const char* name,
                                                        cilbridge_object* type);
/* A list of the public types' and the namespaces' names in a namespace. The latter end with a dot. */
CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_list_namespace(cilbridge_object assembly, const char* name_space,
                                                             cilbridge_value* names);
CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_type_of(cilbridge_object object, cilbridge_object* type);
/* Of a type, or of an object's type: a map with "name", "number", "form", "base" and "members". Each member
 * is a map with "name", "kind", "static" and "signature". */
CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_describe(cilbridge_object target, cilbridge_value* description);

/* ---- Members. The target is an object or, for static members, a type. ---- */

CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_new(cilbridge_object type, const cilbridge_value* arguments, size_t count,
                                                  cilbridge_object* object);
CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_call(cilbridge_object target, const char* method,
                                                   const cilbridge_value* arguments, size_t count,
                                                   cilbridge_value* result);

typedef struct cilbridge_call_options {
  const cilbridge_object* type_arguments; /* of a generic method, where they cannot be inferred */
  size_t type_argument_count;
  const char* const* names; /* the parameters that the last arguments are for */
  size_t name_count;
} cilbridge_call_options;

/* The method ".ctor" constructs. */
CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_call_with(cilbridge_object target, const char* method,
                                                        const cilbridge_call_options* options,
                                                        const cilbridge_value* arguments, size_t count,
                                                        cilbridge_value* result);

/* A property or a field. */
CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_get(cilbridge_object target, const char* name, cilbridge_value* result);
CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_set(cilbridge_object target, const char* name,
                                                  const cilbridge_value* value);
/* An element of an array, or an indexer. */
CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_get_item(cilbridge_object target, const cilbridge_value* indices,
                                                       size_t count, cilbridge_value* result);
CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_set_item(cilbridge_object target, const cilbridge_value* indices,
                                                       size_t count, const cilbridge_value* value);

/* The handler is a function, a delegate, or an earlier subscription to an event of the same type. */
CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_subscribe(cilbridge_object target, const char* event,
                                                        const cilbridge_value* handler, cilbridge_value* subscription);
CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_unsubscribe(cilbridge_object target, const char* event,
                                                          const cilbridge_value* subscription);

/* The contents of a dictionary as a map, of any other enumerable as a list, and of an enum as a number.
 * A type gives its System.Type. */
CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_unpack(cilbridge_object object, cilbridge_value* result);
/* The memory of an array of numbers, which stays in place until `pin` is released. Do not free `buffer`. */
CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_pin(cilbridge_object array, cilbridge_value* buffer,
                                                  cilbridge_object* pin);

/* ---- Functions ---- */

/* It may run on any thread. `result` starts null: fill in a number, or use cilbridge_value_copy. An error that it
 * returns is thrown in managed code and, if nothing catches it, comes back as itself. */
typedef cilbridge_error* (*cilbridge_callback)(void* context, const cilbridge_value* arguments, size_t count,
                                               cilbridge_value* result);

/* A host function, which converts to any delegate with `arity` parameters; -1 accepts any number. `release`, unless
 * NULL, is called with the context, on any thread, when neither the host nor managed code holds the function. */
CILBRIDGE_API cilbridge_function* cilbridge_function_create(cilbridge_callback callback, int arity, void* context,
                                                            void (*release)(void*));
CILBRIDGE_API void cilbridge_function_release(cilbridge_function* function);

/* A C function that runs a static method, for as long as that is loaded. `signature` picks the overload, and must be
 * exact: "double(int32,pointer)". Its words are void, bool, int8 to uint64, float, double and pointer. An exception
 * that leaves the method ends the process. */
CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_function_pointer(cilbridge_object type, const char* method,
                                                               const char* signature, void (**function)(void));

/* ---- Remote objects. They need neither a runtime nor an assembly. ---- */

typedef struct cilbridge_connect_options {
  double timeout_seconds; /* for each call; 0 is no limit */
  /* Where one is NULL, CILBRIDGE_TOKEN, CILBRIDGE_TLS_CERT, CILBRIDGE_TLS_KEY or CILBRIDGE_TLS_CA stands in. */
  const char* token;
  const char* certificate_file;
  const char* key_file;
  const char* authority_file;
} cilbridge_connect_options;

/* The address is unix:PATH, tcp://HOST:PORT or tls://HOST:PORT. The options may be NULL. */
CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_connect(const char* address, const cilbridge_connect_options* options,
                                                      cilbridge_object* object);
/* Closes the connection that an object came through. Releasing its last handle does so too. */
CILBRIDGE_FALLIBLE cilbridge_error* cilbridge_disconnect(cilbridge_object object);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
