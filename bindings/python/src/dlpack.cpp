// DLPack capsules, both ways. The package's Python files agree on streams and devices.

#include <algorithm>
#include <array>
#include <twin/detail/promotion.hpp>
#include <utility>

#include "dlpack_abi.hpp"
#include "scope_object.hpp"

namespace twin::python {

namespace {

using kind_code = std::pair<detail::element_kind, dlpack::type_code>;

/// DLPack's code for each element_kind that has one.
constexpr auto type_codes = std::to_array<kind_code>({
    {detail::element_kind::boolean, dlpack::type_code::boolean},
    {detail::element_kind::signed_integer, dlpack::type_code::signed_integer},
    {detail::element_kind::unsigned_integer, dlpack::type_code::unsigned_integer},
    {detail::element_kind::real, dlpack::type_code::real},
    {detail::element_kind::brain_float, dlpack::type_code::brain_float},
    {detail::element_kind::complex, dlpack::type_code::complex},
});

template <class Managed>
struct exported {
  Managed managed;
  detail::geometry elements;
  std::shared_ptr<void> hold;
};

/// A consumer may call this on any thread, with or without the lock, even after Python has ended.
template <class Managed>
void delete_export(Managed* managed) {
  std::optional<gil_released> unlocked;
  if (holds_lock()) unlocked.emplace();
  delete static_cast<exported<Managed>*>(managed->context);
}

/// Calls the deleter of the tensor in `capsule`, unless it has been renamed.
template <class Managed>
void delete_if_named(PyObject* capsule, const char* name) noexcept {
  if (PyCapsule_IsValid(capsule, name) == 0) return;
  const nb::error_scope pending;
  auto* const managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule, name));
  if (managed->deleter != nullptr) managed->deleter(managed);
}

template <class Managed>
nb::object capsule_of(Managed managed, const open_scope& scope, std::shared_ptr<void> hold) {
  auto made = std::make_unique<exported<Managed>>(
      exported<Managed>{managed, scope.access().elements(), std::move(hold)});
  made->managed.contents.shape = made->elements.extents.data();
  made->managed.contents.strides = made->elements.strides.data();
  made->managed.context = made.get();
  made->managed.deleter = delete_export<Managed>;
  PyObject* const capsule = PyCapsule_New(&made->managed, Managed::capsule_name, [](PyObject* it) {
    delete_if_named<Managed>(it, Managed::capsule_name);
  });
  if (capsule == nullptr) throw nb::python_error();
  made.release();  // NOLINT(bugprone-unused-return-value): the capsule has it
  return nb::steal(capsule);
}

/// With `takes_scope` the scope stays open until the deleter runs; otherwise only the memory stays.
nb::object export_scope(const scope_object& given, int device_type, int device_id, bool versioned,
                        bool takes_scope, bool copied) {
  const scope_handle own = given.share();
  const open_scope& scope = *own.scope;
  const element_type type = scope.type();
  const auto found = std::ranges::find(type_codes, type.kind, &kind_code::first);
  if (found == type_codes.end() ||
      type.size > (detail::element_kind::complex == type.kind ? 16 : 8)) {
    throw nb::buffer_error("DLPack has no name for this array's dtype");
  }
  const dlpack::tensor contents{.data = scope.access().data(),
                                .device_type = device_type,
                                .device_id = device_id,
                                .rank = scope.access().elements().rank,
                                .code = found->second,
                                .bits = static_cast<std::uint8_t>(8 * type.size)};
  std::shared_ptr<void> hold = own.scope;
  if (!takes_scope) hold = run_unlocked([&](source_line) { return scope.keep_memory(); });
  if (!versioned) return capsule_of(dlpack::legacy_tensor{contents}, scope, std::move(hold));
  const std::uint64_t flags = (scope.is_read_only() ? dlpack::versioned_tensor::read_only : 0) |
                              (copied ? dlpack::versioned_tensor::is_copied : 0);
  return capsule_of(dlpack::versioned_tensor{.flags = flags, .contents = contents}, scope,
                    std::move(hold));
}

nb::object dtype_of_tensor(const dlpack::tensor& contents) {
  const auto found = std::ranges::find(type_codes, contents.code, &kind_code::second);
  const element_type type{found != type_codes.end() ? found->first : detail::element_kind::other,
                          contents.bits / 8};
  if (!detail::is_numeric(type) || contents.lanes != 1 || contents.bits % 8 != 0) {
    const std::string text = "NumPy has no dtype for this tensor's elements: DLPack type code " +
                             std::to_string(static_cast<int>(contents.code)) + " of " +
                             std::to_string(contents.bits) + " bits; convert it first";
    throw nb::buffer_error(text.c_str());
  }
  try {
    return nb::borrow(dtype_of(class_of(type)));
  } catch (const nb::python_error& cause) {
    if (!cause.matches(PyExc_ImportError)) throw;
    throw nb::buffer_error(nb::str(cause.value()).c_str());
  }
}

/// Until the capsule is renamed, an error leaves the tensor to the capsule's own destructor.
template <class Managed>
nb::tuple take_tensor(nb::handle capsule, Managed& managed, std::uint64_t flags) {
  static constexpr const char* owner_name = "twinarray.imported_tensor";
  const dlpack::tensor& contents = managed.contents;
  const nb::object dtype = dtype_of_tensor(contents);
  if (contents.rank < 0) throw nb::buffer_error("the tensor's rank is negative");
  const auto rank = static_cast<std::size_t>(contents.rank);
  const nb::tuple shape = tuple_of({contents.shape, rank});
  nb::object strides = nb::none();
  if (contents.strides != nullptr) strides = tuple_of({contents.strides, rank}, contents.bits / 8);

  const nb::object owner = nb::steal(PyCapsule_New(
      &managed, owner_name, [](PyObject* it) { delete_if_named<Managed>(it, owner_name); }));
  if (!owner.is_valid()) throw nb::python_error();
  PyCapsule_SetName(capsule.ptr(), Managed::used_capsule_name);
  return nb::make_tuple(reinterpret_cast<std::uintptr_t>(contents.data) + contents.byte_offset,
                        shape, strides, dtype, (flags & dlpack::versioned_tensor::read_only) != 0,
                        (flags & dlpack::versioned_tensor::is_copied) != 0, owner);
}

template <class Managed>
Managed* tensor_in(nb::handle capsule) noexcept {
  if (PyCapsule_IsValid(capsule.ptr(), Managed::capsule_name) == 0) return nullptr;
  return static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), Managed::capsule_name));
}

nb::tuple import_capsule(nb::handle capsule) {
  if (auto* legacy = tensor_in<dlpack::legacy_tensor>(capsule)) {
    return take_tensor(capsule, *legacy, 0);
  }
  auto* const managed = tensor_in<dlpack::versioned_tensor>(capsule);
  if (managed == nullptr) throw nb::buffer_error("__dlpack__ gave no capsule, or a used one");
  if (managed->major_version != 1) throw nb::buffer_error("the tensor is not of DLPack version 1");
  return take_tensor(capsule, *managed, managed->flags);
}

}  // namespace

void add_dlpack(nb::module_& core) {
  core.def("export_scope", export_scope, nb::arg(), nb::arg(), nb::arg(), nb::arg("versioned"),
           nb::arg("takes_scope"), nb::arg("copied"));
  core.def("import_capsule", import_capsule);
}

}  // namespace twin::python
