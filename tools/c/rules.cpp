// The C API: loading rules, and their options.
#include "tools/c/handles.hpp"

using namespace regraft;     // NOLINT(google-build-using-namespace): C's names are global
using namespace regraft::c;  // NOLINT(google-build-using-namespace)

namespace {

template <class Change>
RegraftError* reload(RegraftRules* rules, const Change& change) {
  return attempt([&] {
    const auto held = object_of<HeldRules>(rules);
    HeldRules::Recipe recipe = held->recipe;
    change(recipe);
    HeldRules fresh(recipe);
    held->recipe = std::move(fresh.recipe);
    held->loaded = std::move(fresh.loaded);
  });
}

}  // namespace

RegraftError* regraft_rules_create(RegraftFormat format, RegraftRules** rules) {
  return attempt([&] {
    required(rules, "the place for the rules") = nullptr;
    if (format != REGRAFT_FORMAT_ONNX && format != REGRAFT_FORMAT_PNNX) throw Error("there is no such format");
    *rules = open_handle<HeldRules>(HeldRules::Recipe{format == REGRAFT_FORMAT_PNNX ? Format::pnnx : Format::onnx});
  });
}

void regraft_rules_free(RegraftRules* rules) { close_handle<HeldRules>(rules); }

RegraftError* regraft_rules_add(RegraftRules* rules, const char* source) {
  return reload(rules, [&](HeldRules::Recipe& recipe) {
    recipe.sources.push_back(tasks::rule_source(std::string(text_of(source, "`source`"))));
  });
}

RegraftError* regraft_rules_add_text(RegraftRules* rules, const char* text) {
  return reload(rules, [&](HeldRules::Recipe& recipe) {
    recipe.sources.emplace_back(grammar::Root{"<rules>", std::string(text_of(text, "`text`"))});
  });
}

RegraftError* regraft_rules_add_folder(RegraftRules* rules, const char* folder) {
  return reload(rules,
                [&](HeldRules::Recipe& recipe) { recipe.loading.folders.emplace_back(text_of(folder, "`folder`")); });
}

RegraftError* regraft_rules_add_plugin(RegraftRules* rules, const char* file) {
  return reload(rules,
                [&](HeldRules::Recipe& recipe) { recipe.loading.plugins.emplace_back(text_of(file, "`file`")); });
}

RegraftError* regraft_rules_set_target(RegraftRules* rules, const char* target) {
  return reload(rules, [&](HeldRules::Recipe& recipe) {
    recipe.target = tasks::rule_source(std::string(text_of(target, "`target`")));
  });
}

RegraftError* regraft_rules_set(RegraftRules* rules, const char* parameter, const char* value) {
  return attempt([&] {
    object_of<HeldRules>(rules)->options.settings.insert_or_assign(std::string(text_of(parameter, "`parameter`")),
                                                                   std::string(text_of(value, "`value`")));
  });
}

RegraftError* regraft_rules_disable(RegraftRules* rules, const char* rule) {
  return attempt([&] { object_of<HeldRules>(rules)->options.disabled.emplace_back(text_of(rule, "`rule`")); });
}

RegraftError* regraft_rules_allow_lossy(RegraftRules* rules, bool is_allowed) {
  return attempt([&] { object_of<HeldRules>(rules)->options.lossy = is_allowed; });
}

RegraftError* regraft_rules_define(RegraftRules* rules, const char* name, RegraftFunction function, void* context) {
  return attempt([&] {
    const std::string_view wanted = text_of(name, "`name`");
    required(function, "`function`");
    std::vector<std::string> known;
    const auto held = object_of<HeldRules>(rules);
    for (const auto& unit : held->loaded.book.libraries()) {
      for (const grammar::ExternalEntry& declared : unit->library.catalog.externals) {
        known.emplace_back(declared.name);
        if (declared.name != wanted) continue;
        held->functions.insert_or_assign(name, HeldRules::Function{declared, unit, function, context});
        return;
      }
    }
    throw Error("the rules declare no `extern fn {}`{}", wanted, grammar::did_you_mean(wanted, known));
  });
}
