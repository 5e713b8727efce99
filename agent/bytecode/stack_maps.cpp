#include "agent/bytecode/stack_maps.hpp"

#include <utility>

namespace hotseam::agent {
namespace {

// The first of each range of frame types.
constexpr uint8_t kOneItem = 64, kReserved = 128, kOneItemFar = 247, kChop = 248, kSameFar = 251, kFull = 255;

void read_types(ByteReader& in, size_t count, std::vector<VerifierType>& types) {
  for (; count != 0 && in.ok(); --count) {
    const auto tag = in.fixed<uint8_t>();
    if (tag > VerifierType::uninitialized) return in.fail();
    types.push_back({VerifierType::Tag{tag}, tag >= VerifierType::object ? static_cast<uint32_t>(read_u2(in)) : 0});
  }
}

std::string counted_types(const std::vector<VerifierType>& types) {
  std::string bytes = u2(types.size());
  for (const auto& [tag, operand] : types) {
    bytes += static_cast<char>(tag);
    if (tag >= VerifierType::object) bytes += u2(operand);
  }
  return bytes;
}

}  // namespace

std::vector<VerifierType> parameter_types(std::string_view signature, NewConstants& constants) {
  std::vector<VerifierType> types;
  for (size_t at = 1; at < signature.size() && signature[at] != ')';) {
    const size_t element = std::min(signature.find_first_not_of('[', at), signature.size() - 1);
    const size_t last = signature[element] == 'L' ? std::min(signature.find(';', element), signature.size()) : element;
    const char letter = signature[at];
    if (letter == 'L' || letter == '[') {
      const std::string_view name =
          letter == 'L' ? signature.substr(at + 1, last - at - 1) : signature.substr(at, last + 1 - at);
      types.push_back({VerifierType::object, static_cast<uint32_t>(constants.type(name))});
    } else {
      using enum VerifierType::Tag;
      types.push_back({letter == 'J' ? wide_integer : letter == 'D' ? wide_float : letter == 'F' ? single : integer});
    }
    at = last + 1;
  }
  return types;
}

std::optional<std::vector<StackMap>> read_stack_maps(std::string_view attribute, std::vector<VerifierType> locals) {
  constexpr size_t kMostTypes = 1 << 20;
  ByteReader in(attribute);
  std::vector<StackMap> maps;
  size_t types = 0;
  uint32_t next_bci = 0;
  for (size_t left = read_u2(in); left != 0 && in.ok(); --left) {
    const auto type = in.fixed<uint8_t>();
    if (type >= kReserved && type < kOneItemFar) return std::nullopt;
    StackMap map{static_cast<uint32_t>(next_bci + (type < kReserved ? type % kOneItem : read_u2(in)))};
    if (type == kFull) {
      locals.clear();
      read_types(in, read_u2(in), locals);
      read_types(in, read_u2(in), map.stack);
    } else if (type >= kSameFar) {
      read_types(in, type - kSameFar, locals);
    } else if (type >= kChop) {
      if (locals.size() + type < kSameFar) return std::nullopt;
      locals.resize(locals.size() + type - kSameFar);
    } else if (type >= kOneItem) {
      read_types(in, 1, map.stack);
    }
    if ((types += locals.size()) > kMostTypes || map.bci > UINT16_MAX) return std::nullopt;
    map.locals = locals;
    next_bci = map.bci + 1;
    maps.push_back(std::move(map));
  }
  return in.ok() ? std::optional(std::move(maps)) : std::nullopt;
}

std::string write_stack_maps(const std::vector<StackMap>& maps) {
  std::string bytes = u2(maps.size());
  uint32_t next_bci = 0;
  for (const StackMap& map : maps) {
    bytes += static_cast<char>(kFull) + u2(map.bci - std::exchange(next_bci, map.bci + 1));
    bytes += counted_types(map.locals) + counted_types(map.stack);
  }
  return bytes;
}

}  // namespace hotseam::agent
