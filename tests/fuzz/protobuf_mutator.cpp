// Changes one field of a protobuf message and keeps the lengths around it right, which changing bytes seldom does.
#include <random>

#include "dialects/onnx/file/wire.hpp"
#include <regraft/support/error.hpp>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's
extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most);

namespace {

using namespace regraft::onnx;

std::string with_other_bytes(std::string_view old) {
  std::string bytes(old);
  bytes.resize(old.size() + 16);
  bytes.resize(LLVMFuzzerMutate(bytes.data(), old.size(), bytes.size()));
  return bytes;
}

/// None, if the bytes are no message.
std::vector<Field> fields_of(std::string_view message) try {
  std::vector<Field> fields;
  for_each_field(message, [&](const Field& field) { fields.push_back(field); });
  return fields;
} catch (const regraft::Error&) {
  return {};
}

std::string changed(std::string_view message, std::minstd_rand& random) {
  const std::vector<Field> fields = fields_of(message);
  if (fields.empty()) return with_other_bytes(message);
  // Half the time a field is as likely as it is long, which favours the graph.
  const char* place = message.data() + (random() % message.size());
  const Field& field =
      random() % 2 == 0 ? fields[random() % fields.size()] : *std::ranges::upper_bound(fields, place, {}, &Field::end);
  const std::int64_t power = std::int64_t{1} << (random() % 63);
  const std::array<std::int64_t, 8> numbers{0,         1,     -1,     INT64_MIN,
                                            INT64_MAX, power, -power, static_cast<std::int64_t>(random() % 27)};
  Encoder result;
  result.append(message.substr(0, field.begin - message.data()));
  if (random() % 12 == 0) {
    for (auto copies = 2 * (random() % 2); copies > 0; --copies) result.append(field.whole());
  } else if (field.tag == packed(field.tag)) {
    result.add(field.tag, changed(field.bytes(), random));
  } else if (field.tag == varint_tag(field.tag >> 3U)) {
    result.add(field.tag, numbers.at(std::min<std::size_t>(random() % 12, numbers.size() - 1)));
  } else {
    result.append({field.begin, field.payload});
    result.append(with_other_bytes(field.bytes()).append(8, '\0').substr(0, field.bytes().size()));
  }
  result.append(message.substr(field.end - message.data()));
  return result.flatten();
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's
extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  if (random() % 5 == 0) return LLVMFuzzerMutate(data, size, most);
  return changed({data, size}, random).copy(data, most);
}
