-- Rows of cells as lines of text, in which the cells of a column start below each other.

---@param rows string[][]
---@param indent string
---@return string
return function(rows, indent)
  local widths, lines = {}, {}
  for _, row in ipairs(rows) do
    for index, cell in ipairs(row) do
      widths[index] = math.max(widths[index] or 0, #cell)
    end
  end
  for number, row in ipairs(rows) do
    local cells = {}
    for index, cell in ipairs(row) do
      cells[index] = index < #row and cell .. (" "):rep(widths[index] - #cell) or cell
    end
    lines[number] = indent .. table.concat(cells, "  ") .. "\n"
  end
  return table.concat(lines)
end
