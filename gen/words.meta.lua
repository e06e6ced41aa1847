---@meta
-- The words of a description, for lua-language-server. check/schema.lua lists their fields.
-- luacheck: ignore 111 212

---@param fields table
function module(fields) end

---@param name string
---@return fun(fields: table)
function op(name) end

---@param name string
---@return fun(fields: table)
function pointwise(name) end

---@param name string
---@return fun(fields: table)
function view(name) end
