-- Works on the open file as a person would, and prints what Neovim showed.
local seen = {}
local function wait(what, condition)
  assert(vim.wait(180000, condition, 20), "waited in vain for " .. what)
  return condition()
end
local function first_lens()
  return vim.lsp.codelens.get({ bufnr = 0 })[1]
end
local function act(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find(title) end })
end

vim.cmd.edit("src/parser.py")
local line = vim.fn.search("def parser_2")
wait("a lens", first_lens)
seen.lens = first_lens().lens
seen.encoding = vim.lsp.get_clients()[1].offset_encoding

vim.lsp.buf.hover()
local window = wait("the hover", function() return vim.b.lsp_floating_preview end)
seen.hover = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true), "\n")

vim.fn.append(line + 1, "    limit += 1  # größer 🐛")
vim.fn.append(0, { "import os", "" })
seen.diagnostic = wait("a finding", function() return vim.diagnostic.get(0)[1] end)
wait("the lens to move", function() return first_lens() and first_lens().lens.range.start.line == line + 1 end)

vim.fn.cursor(seen.diagnostic.lnum + 1, 1)
act("accept")
wait("the finding to go", function() return #vim.diagnostic.get(0) == 0 end)
seen.accepted = vim.fn.getline(line + 2, line + 3)

act("defect%-prone")
wait("the label", function() return vim.uv.fs_stat(".sdp/labels.csv") end)
io.stdout:write(vim.json.encode(seen))
