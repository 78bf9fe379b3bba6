// regraft fmt
#include "grammar/format.hpp"
#include "support/output_file.hpp"
#include "tools/front.hpp"
#include "tools/regraft/rewriting.hpp"

namespace regraft::tools {

int format(const FormatArguments& arguments) {
  int status = 0;
  for (const std::string& file : rule_files(arguments.paths)) {
    const std::string text = grammar::read_text(file);
    try {
      const std::string formatted = grammar::format(text, file, wants_colour(stderr));
      if (formatted == text) continue;
      if (arguments.check) {
        fmt::print("{} is not formatted\n", file);
        status = kBadInput;
      } else {
        // Through a link, it is the file that changes, not the link.
        OutputFile output(std::filesystem::canonical(file));
        output.sync_if_it_is(file);
        output.write(formatted);
        output.commit();
      }
    } catch (const grammar::CompileError& error) {
      fmt::print(stderr, "{}", error.what());
      status = kBadInput;
    }
  }
  return status;
}

}  // namespace regraft::tools
