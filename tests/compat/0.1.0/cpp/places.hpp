#pragma once

// Devices, streams, settings, errors and the report.

#include "expect.hpp"

inline void use_devices() {
  const twin::device sim = twin::device::sim(1);
  expect(sim == twin::device::named("sim:1") && sim.ordinal() == 1 && sim.name() == "sim:1");
  expect(sim.kind() == twin::device_kind::sim && TEXT_OF(sim) == "sim:1");
  expect(!sim.description().empty() && twin::device::cpu().kind() == twin::device_kind::cpu);
  if (twin::device::cuda_count() == 0) {
    expect(throws<twin::device_error>([] { twin::device::cuda(); }));
    expect(throws<twin::device_error>([] { twin::stream::borrow(nullptr); }));
  } else {
    expect(twin::device::cuda(0).kind() == twin::device_kind::cuda);
  }

  const twin::stream stream(sim);
  stream.synchronize();
  CUstream_st* const native = stream;
  expect(native == nullptr && stream.native() == nullptr && stream.device() == sim);
  expect(!(stream == twin::stream::default_of(sim)));

  const twin::host_t host = twin::host;
  expect(twin::place(host).is_host() && twin::place(host).name() == "host");
  expect(twin::place(sim).device() == sim && twin::place(stream).stream() == stream);
  {
    const twin::use guard(stream);
    expect(twin::current_place() == twin::place(stream));
  }
  expect(twin::current_place() == twin::place(twin::default_device()));
}

inline void use_settings() {
  const twin::device sim = twin::device::sim(2);
  twin::set_thread_count(2);
  twin::set_pinned_memory_limit(1 << 26);
  twin::set_memory_budget(sim, 1 << 20);
  expect(twin::thread_count() == 2 && twin::pinned_memory_limit() == 1 << 26);
  expect(twin::memory_budget(sim) == 1 << 20 && twin::memory_in_use(sim) == 0);
  expect(throws<twin::out_of_memory>([&] { reals(1 << 20).fill(1, sim); }));
  expect(throws<twin::error>([] { twin::set_thread_count(0); }));
  twin::trim_caches();
  expect(twin::pinned_memory_in_use() >= 0 && !twin::is_checking() && twin::finish_checks() == 0);
}

inline void use_sim() {
  twin::sim::seed(7);
  const auto fails = [](twin::device sim) {
    return throws<twin::error>([&] { twin::stream(sim).synchronize(); });
  };
  const twin::device passing = twin::device::sim(3);
  const twin::device sticky = twin::device::sim(4);
  const auto calls = twin::sim::call_count(passing);
  twin::sim::fail_call(passing, 1, twin::sim::failure::passing);
  twin::sim::fail_call(sticky, 1, twin::sim::failure::sticky);
  expect(fails(passing) && !fails(passing) && fails(sticky) && fails(sticky));
  expect(twin::sim::call_count(passing) > calls);
}

inline std::string report_in(twin::report_format format) {
  std::ostringstream out;
  twin::print_report(out, format);
  return out.str();
}

inline void use_report() {
  twin::reset_report();
  twin::time_transfers(true);
  const twin::source_line where("named.cpp", 77);
  expect(where.file == std::string("named.cpp") && where.line == 77);
  reals::from({1, 2}).prefetch(twin::device::sim(), where);
  twin::time_transfers(false);
  expect(report_in(twin::report_format::text).find("named.cpp:77") != std::string::npos);
  expect(report_in(twin::report_format::json).starts_with("{"));
  expect(report_in(twin::report_format::html).find("<html") != std::string::npos);
  twin::print_report();
  twin::save_report("report.json");
  expect(std::filesystem::remove("report.json"));
  const twin::link_speed speed = twin::measure_link_speed(twin::device::sim());
  expect(speed.to_device > 0 && speed.to_host > 0);
}
