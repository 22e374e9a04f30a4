-- Starts `hfc lsp` for .hf files. Put this in ~/.config/nvim/plugin/. Needs Neovim 0.7 or later.
local client

vim.api.nvim_create_autocmd({ "BufRead", "BufNewFile" }, {
  pattern = "*.hf",
  callback = function(event)
    vim.bo[event.buf].filetype = "hf"
    vim.bo[event.buf].syntax = "rust"
    vim.bo[event.buf].commentstring = "// %s"
    vim.bo[event.buf].omnifunc = "v:lua.vim.lsp.omnifunc"
    client = client or vim.lsp.start_client({ name = "hfc", cmd = { "hfc", "lsp" } })
    vim.lsp.buf_attach_client(event.buf, client)
  end,
})
