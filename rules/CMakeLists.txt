file(GLOB_RECURSE files CONFIGURE_DEPENDS *.rules)
regraft_add_rules(regraft_rules FILES ${files} FUNCTION regraft::standard_rules OPTIONS -Werror)
add_library(regraft::rules ALIAS regraft_rules)
regraft_configure(regraft_rules)
