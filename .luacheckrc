std = "lua53"
max_line_length = 100
include_files = { "**/*.lua", "gen/viewfold", ".luacheckrc" }
exclude_files = { "build*/**" }

-- Descriptions run with these words in scope.
stds.description = { read_globals = { "module", "op", "view", "pointwise" } }
files["gen/ops"] = { std = "+description" }
files["examples"] = { std = "+description" }
files["bench"] = { std = "+description" }
files["tests"] = { std = "+description+busted" }
