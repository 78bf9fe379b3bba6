return { cmd = { "regraft", "lsp" }, filetypes = { "regraft" }, root_markers = { ".git" } }
