-- Drives the language server through Neovim's own client, and prints what it saw as JSON.
vim.opt.runtimepath:prepend(arg[1])
vim.cmd("syntax on | filetype plugin on | runtime! ftdetect/regraft.lua")
vim.lsp.enable("regraft")

local published = 0
local publish = vim.lsp.handlers["textDocument/publishDiagnostics"]
vim.lsp.handlers["textDocument/publishDiagnostics"] = function(...)
  published = published + 1
  return publish(...)
end

local function after(action)
  local before = published
  action()
  assert(vim.wait(20000, function() return published > before end), "no diagnostics came")
  return vim.tbl_map(function(one)
    local line = vim.api.nvim_buf_get_lines(0, one.lnum, one.lnum + 1, true)[1]
    return { message = one.message, text = line:sub(one.col + 1, one.end_col) }
  end, vim.diagnostic.get(0))
end

-- Asks with the cursor where `\zs` stands in the pattern.
local function ask(method, pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern, "c") > 0, pattern)
  local replies = vim.lsp.buf_request_sync(0, method, vim.lsp.util.make_position_params(0, "utf-16"), 20000)
  return select(2, next(replies)).result or vim.NIL
end

local function labels(pattern)
  return vim.tbl_map(function(item) return item.label end, ask("textDocument/completion", pattern))
end

local function substitute(command) return after(function() vim.cmd("silent %s" .. command) end) end

local seen = { opened = after(function() vim.cmd.edit(vim.fn.fnameescape(arg[2])) end), highlights = {}, hovers = {} }
seen.filetype = vim.bo.filetype
for _, word in ipairs({ "exact", "where", "Pad", "f32", "Größe" }) do
  vim.fn.cursor(1, 1)
  local place = vim.fn.searchpos(word, "c")
  seen.highlights[word] = vim.fn.synIDattr(vim.fn.synID(place[1], place[2], 1), "name")
end
for name, pattern in pairs({ op = [[\zsPad]], binding = [[😀", \.\.).*small(\zsx]], fn = [[\zssmall]], builtin = [[x\.\zsrank]] }) do
  seen.hovers[name] = ask("textDocument/hover", pattern).contents.value
end
seen.imported = ask("textDocument/definition", [[\zssmall]])
seen.built_in = vim.fn.readfile(vim.uri_to_fname(ask("textDocument/definition", [[\zsPad]]).uri))[ask("textDocument/definition", [[\zsPad]]).range.start.line + 1]
seen.symbols = vim.tbl_map(function(one) return one.name end, ask("textDocument/documentSymbol", "use"))

seen.misspelt = substitute("/=> Neg(x)/=> Ngg(x)/")
seen.failing = substitute("/=> Ngg(x)/=> Abs(x)/")
after(function() vim.lsp.buf.format({ timeout_ms = 20000 }) end)
seen.formatted = vim.api.nvim_buf_get_lines(0, 0, -1, true)
seen.half_written = after(function() vim.fn.append("$", { 'exact rule next { Pad(data, mode: "😀") | Softmax(data, ax ' }) end)
seen.in_call = labels([[data, a\zsx]])
seen.after_dot = labels([[x\.\zsrank]])
io.stdout:write(vim.json.encode(seen))
