-- udev and Hog also have .rules files. Ours are told apart by what starts a line, and a new file is taken for ours.
local starts = { "^use ", "^dialect ", "^pattern ", "^fn ", "^extern fn ", "^%l+ rule ", "^set ", "^pipeline ", "^//" }

vim.filetype.add({
  pattern = {
    [".*%.rules"] = {
      function(_, buffer)
        local lines = vim.api.nvim_buf_get_lines(buffer, 0, 50, false)
        for _, line in ipairs(lines) do
          for _, start in ipairs(starts) do
            if line:find(start) then return "regraft" end
          end
        end
        return table.concat(lines) == "" and "regraft" or nil
      end,
      { priority = 10 },
    },
  },
})
