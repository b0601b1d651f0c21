#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/files.hpp"

namespace twin_test {
namespace {

using npy = with_files;
using doubles = std::vector<double>;

template <class T>
std::string bytes_of(const std::vector<T>& values, bool big_endian = false) {
  std::string bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
  for (auto part = bytes.begin(); big_endian && part != bytes.end(); part += sizeof(T)) {
    std::reverse(part, part + sizeof(T));
  }
  return bytes;
}

std::string with_header(const std::string& header, const std::string& data, char version = 1) {
  const std::string length = bytes_of<std::size_t>({header.size()}).substr(0, version == 1 ? 2 : 4);
  return "\x93NUMPY" + std::string{version, '\0'} + length + header + data;
}

std::string file(const std::string& descr, const std::string& shape, const std::string& data,
                 bool fortran = false) {
  return with_header("{'descr': '" + descr + "', 'fortran_order': " + (fortran ? "True" : "False") +
                         ", 'shape': (" + shape + "), }\n",
                     data);
}

TEST_F(npy, every_version_and_spelling_of_the_header) {
  const std::string data = bytes_of<double>({1, 2});
  for (const char version : {char{1}, char{2}, char{3}}) {
    for (const char* header : {"{'descr': '<f8', 'fortran_order': False, 'shape': (2,), }   \n",
                               R"({"shape":(1,2),"fortran_order":True,"descr":"=f8"})",
                               "{ u'descr' : u'f8', 'fortran_order': False, 'shape': (2L, 1L)}"}) {
      const std::string content = with_header(header, data, version);
      EXPECT_EQ(values_of(content), (doubles{1, 2})) << header;
      EXPECT_EQ(values_of(gzipped(content)), (doubles{1, 2}));
      EXPECT_EQ(twin::inspect(folder_.write("a.mtx", content)).version, version);
    }
  }
}

TEST_F(npy, every_type_in_either_byte_order) {
  for (const bool big : {false, true}) {
    const auto check = [&]<class T>(const char* type, const std::vector<T>& raw,
                                    const doubles& expected) {
      const std::string descr = (big ? ">" : "<") + std::string(type);
      EXPECT_EQ(values_of(file(descr, "2,", bytes_of(raw, big))), expected) << descr;
    };
    check("b1", std::vector<std::uint8_t>{0, 7}, {0, 1});
    check("i1", std::vector<std::int8_t>{-128, 127}, {-128, 127});
    check("u1", std::vector<std::uint8_t>{255, 1}, {255, 1});
    check("i2", std::vector<std::int16_t>{-300, 2}, {-300, 2});
    check("u2", std::vector<std::uint16_t>{65000, 2}, {65000, 2});
    check("i4", std::vector<std::int32_t>{-70000, 2}, {-70000, 2});
    check("u4", std::vector<std::uint32_t>{4'000'000'000, 2}, {4e9, 2});
    check("i8", std::vector<std::int64_t>{INT64_MIN, 2}, {-0x1p63, 2});
    check("u8", std::vector<std::uint64_t>{3ULL << 62U, 2}, {0x3p62, 2});
    check("f2", std::vector<std::uint16_t>{0xc100, 0x7bff}, {-2.5, 65504});
    check("f2", std::vector<std::uint16_t>{0x0001, 0xfc00}, {0x1p-24, -HUGE_VAL});
    check("f4", std::vector<float>{0.1F, -2}, {0.1F, -2});
    check("f8", doubles{0.1, -2}, {0.1, -2});
    EXPECT_EQ(
        values_of<complex>(file(big ? ">c8" : "<c8", "2,", bytes_of<float>({1, 2, 3, 4}, big))),
        (std::vector<complex>{{1, 2}, {3, 4}}));
  }
  EXPECT_EQ(values_of<complex>(file("<i2", "2,", bytes_of<std::int16_t>({1, 2}))),
            (std::vector<complex>{1, 2}));
}

TEST_F(npy, a_type_may_be_spelled_by_its_code_or_its_name) {
  for (const auto& [descr, type] :
       {std::pair("<d", "float64"), std::pair("<i", "int32"), std::pair("|B", "uint8"),
        std::pair("b", "int8"), std::pair("b1", "bool"), std::pair("float64", "float64"),
        std::pair("float", "float64"), std::pair("f", "float32"), std::pair("()<F", "complex64")}) {
    EXPECT_EQ(twin::inspect(folder_.write("a", file(descr, "0,", ""))).type, type) << descr;
  }
  EXPECT_EQ(values_of(file(">d", "2,", bytes_of<double>({0.1, -2}, true))), (doubles{0.1, -2}));
  for (const char* descr : {"", "<", "c", "g", "d8", ">float64", "2f8", "(11,)f8", "(f8", "f8,"}) {
    EXPECT_TRUE(mentions(refusal(file(descr, "0,", "")), "is not bool, an integer")) << descr;
  }
}

TEST_F(npy, either_order_loads_in_the_layout_that_is_asked_for) {
  constexpr int planes = 7;
  constexpr int rows = 211;
  constexpr int columns = 199;
  std::vector<std::int32_t> numbers(planes * rows * columns);
  std::iota(numbers.begin(), numbers.end(), 0);
  const std::string content = file(">i4", "7, 211, 199", bytes_of(numbers, true), true);
  const std::string plain = folder_.write("plain", content);
  const std::string packed = folder_.write("packed", gzipped(content));

  for (const auto& [path, layout] :
       {std::pair(plain, twin::layout::row_major), std::pair(plain, twin::layout::column_major),
        std::pair(packed, twin::layout::row_major)}) {
    double last_told = 0;
    const auto progress = [&](double done) { EXPECT_GE(done, std::exchange(last_told, done)); };
    const auto a = twin::load<double, 3>(path, {.layout = layout, .progress = progress});
    EXPECT_EQ(a.layout(), layout);
    EXPECT_EQ(last_told, 1);
    const auto values = a.read(twin::host);
    EXPECT_TRUE(std::ranges::all_of(numbers, [&](int k) {
      return values(k % planes, k / planes % rows, k / planes / rows) == k;
    }));
  }
}

TEST_F(npy, a_value_that_would_change_is_refused_with_its_position) {
  const auto real = [](double value) {
    return file("<f8", "2, 2", bytes_of<double>({0, value, 0, 0}), true);
  };
  EXPECT_TRUE(mentions(refusal<std::int64_t>(real(1.5)), "1.5 at [1, 0] is not a whole number"));
  EXPECT_TRUE(mentions(refusal<std::int64_t>(real(1.5), {.allow_rounding = true}), "not a whole"));
  EXPECT_TRUE(mentions(refusal<std::int64_t>(real(NAN)), "not a whole number"));
  EXPECT_TRUE(mentions(refusal<std::int64_t>(real(0x1p63)), "out of the range of int64"));
  EXPECT_TRUE(mentions(refusal<std::uint64_t>(real(-1)), "out of the range of uint64"));
  EXPECT_TRUE(mentions(refusal<float>(real(0.1)), "more digits than float32 holds"));
  EXPECT_TRUE(mentions(refusal<float>(real(1e300), {.allow_rounding = true}), "range of float32"));
  EXPECT_EQ(values_of<std::int64_t>(real(-0x1p63)).at(2), INT64_MIN);
  EXPECT_EQ(values_of<float>(real(0.1), {.allow_rounding = true}).at(2), 0.1F);
  EXPECT_EQ(values_of<float>(real(HUGE_VAL)).at(2), HUGE_VALF);

  const std::string largest = file("<i8", "", bytes_of<std::int64_t>({INT64_MAX}));
  EXPECT_TRUE(mentions(refusal(largest), "more digits than float64 holds"));
  EXPECT_TRUE(mentions(refusal<std::int8_t>(largest), "out of the range of int8"));
  EXPECT_TRUE(mentions(refusal(file("<c16", "", bytes_of<double>({1, 0}))), "imaginary parts"));
}

TEST_F(npy, a_bad_file_gets_its_cause) {
  const std::string two = bytes_of<double>({1, 2});
  for (const auto& [content, expected] : std::vector<std::pair<std::string, std::string>>{
           {with_header("{}", "", 4), "expected .npy version 1.0, 2.0 or 3.0, got 4.0"},
           {std::string("\x93NUMPY\2\0\xff\xff\xff\xff", 12), "claims a header of 4 GiB"},
           {with_header("{'descr': '<f8', 'shape': ()}", two), "has no 'fortran_order'"},
           {with_header("{'shape': (), 'shape': ()}", two), "repeated key, \"shape\""},
           {with_header("{'descr': [('a', '<i4')]}", two), "structured dtype"},
           {with_header("{'descr", two), "expected a string"},
           {file("|O", "2,", two), "Python objects"},
           {file("<U2", "2,", two), "dtype \"<U2\" is not"},
           {file("<f16", "1,", two), "dtype \"<f16\" is not"},
           {file("<c4", "4,", two), "dtype \"<c4\" is not"},
           {file("<c17", "1,", two), "dtype \"<c17\" is not"},
           {file("<f8", "-2,", two), "expected an extent"},
           {file("<f8", "1,1,1,1,1,1,1,1,2", two), "rank 9, and the most is 8"},
           {file("<f8", "4294967296, 4294967296", two), "more than 8 EiB"},
           {file("<f8", "1073741824,", two), "takes 8589934592 bytes (8 GiB), but it has 16"},
           {gzipped(file("<f8", "3,", two)), "takes 24 bytes (24 B), but it has 16"},
           {file("<f8", "1,", two), "more data than the 8 bytes"}}) {
    EXPECT_TRUE(mentions(refusal(content), expected));
  }
  const std::string good = file("<f8", "2,", two);
  for (std::size_t length = 6; length < good.size(); ++length) {
    EXPECT_TRUE(mentions(refusal(good.substr(0, length)), "truncated"));
  }
  EXPECT_TRUE(
      mentions(refusal_of([&] { std::ignore = twin::load<double, 2>(folder_.write("b", good)); }),
               "expected rank 2, but it holds 2, of rank 1"));
}

TEST_F(npy, of_arrays_appended_to_one_file_the_first_is_read) {
  const std::string first = file("<f8", "1,", bytes_of<double>({5}));
  EXPECT_EQ(values_of(first + file("<i1", "", "x")), doubles{5});
}

}  // namespace
}  // namespace twin_test
