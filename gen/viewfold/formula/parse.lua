-- From a formula's text to syntax trees, by precedence climbing. The grammar is that of Lua's
-- expressions, with keywords in calls and subscripts. After a mistake, parsing goes on at the next
-- statement that begins a line, so that one run finds them all.

local diagnostics = require("viewfold.support.diagnostics")

local parse = {}

local MAX_BYTES, MAX_DEPTH = 16384, 100

---@class Token
---@field kind "name"|"number"|"symbol"|"end"
---@field text string
---@field line integer counted from 1 within the formula

---@class Syntax
---@field kind "name"|"number"|"call"|"operator"|"subscript"
---@field text string the name, the digits, the function or the operator
---@field keyword string? of an argument: "where", "else" or an axis
---@field line integer
---@field [integer] Syntax its arguments

---@class Statement
---@field name string? nil if the formula is one bare expression
---@field line integer
---@field value Syntax? nil if it has a mistake

---@alias Complain fun(line: integer, format: string, ...: any): nil

-- How tightly each operator holds its left and its right operand.
local BINARY = { ["^"] = { 11, 10 } }
for power, symbols in ipairs({
  "or",
  "and",
  "< <= > >= == ~=",
  "|",
  "~",
  "&",
  "<< >>",
  "+ -",
  "* / // %",
}) do
  local hold = { power, power }
  for symbol in symbols:gmatch("%S+") do
    BINARY[symbol] = hold
  end
end
local COMPARISON = BINARY["<"]
local UNARY, UNARY_POWER = { ["-"] = true, ["not"] = true, ["#"] = true, ["~"] = true }, 10

-- What other languages spell differently.
local ADVICE = {
  ["**"] = 'a power is "^"',
  ["&&"] = 'write "and"',
  ["||"] = 'write "or"',
  ["!"] = 'write "not"',
  ["?"] = "write where(condition, a, b)",
  [":"] = "there are no slices, so give the result an axis o and write x[o + START]",
  ["="] = 'assign to a bare name, which gets the axes of its value, and compare with "=="',
  ["["] = "only a name takes a subscript, so assign this value to one first",
  ["else"] = "it follows a comma in a subscript, as in x[t - 1, else 0]",
}

-- Tried in this order. A number takes in the letters after it, so that "2x" is one mistake.
local PATTERNS = {
  { "name", "^[%a_][%w_]*" },
  { "number", "^%.?%d[%d.]*[eE][-+][%w_.]*" },
  { "number", "^%.?%d[%w_.]*" },
  { "symbol", "^[<>=~!]=" },
  { "symbol", "^([*/&|<>])%1" },
  { "symbol", "^" .. utf8.charpattern },
}

---@param text string one line, without its comment
---@param at integer
---@return Token
local function token_at(text, at)
  for _, pattern in ipairs(PATTERNS) do
    local _, last = text:find(pattern[2], at)
    if last then
      local spelling = text:sub(at, last)
      local kind = (BINARY[spelling] or UNARY[spelling]) and "symbol" or pattern[1]
      return { kind = kind, text = spelling, line = 0 }
    end
  end
  error("every character is a symbol")
end

---@param text string
---@return Token[]
local function tokenize(text)
  local tokens, number = {}, 0
  for line in (text:gsub("\r\n?", "\n") .. "\n"):gmatch("(.-)\n") do
    local code = line:gsub("%-%-.*", "")
    local at = code:find("%S")
    number = number + 1
    while at do
      local token = token_at(code, at)
      at = code:find("%S", at + #token.text)
      token.line, token.text = number, token.text == "!=" and "~=" or token.text
      tokens[#tokens + 1] = token
    end
  end
  local last_line = #tokens > 0 and tokens[#tokens].line or 1
  tokens[#tokens + 1] = { kind = "end", text = "", line = last_line }
  return tokens
end

---@class Parser
---@field tokens Token[]
---@field at integer
---@field depth integer
local Parser = {}
Parser.__index = Parser

---@return boolean
function Parser:at_statement()
  return self.tokens[self.at].kind == "name" and self.tokens[self.at + 1].text == "="
end

---@return boolean
function Parser:at_boundary()
  return self.tokens[self.at].kind == "end" or self:at_statement()
end

---@return boolean
function Parser:at_new_line()
  return self.at > 1 and self.tokens[self.at].line > self.tokens[self.at - 1].line
end

--- Gives up on the statement. What is missing at its end is blamed on its last line.
---@param wanted string
function Parser:refuse(wanted)
  local token = self.tokens[self.at]
  if self:at_boundary() then
    local line = self.tokens[math.max(self.at - 1, 1)].line
    error({ line = line, text = ("expected %s, but the expression ends"):format(wanted) })
  end
  local advice = ADVICE[token.text] or self:at_new_line() and "each line is name = expression"
  local text = ("expected %s, but found %s"):format(wanted, diagnostics.show(token.text))
  error({ line = token.line, text = advice and text .. ": " .. advice or text })
end

---@param text string
---@return boolean
function Parser:accept(text)
  local found = self.tokens[self.at].text == text
  self.at = self.at + (found and 1 or 0)
  return found
end

--- Takes the keyword of an argument, if it has one. What looks like one at the start of a line in a
--- call is more likely the next statement, after a missing bracket.
---@param is_subscript boolean
---@return string?
function Parser:keyword(is_subscript)
  local token = self.tokens[self.at]
  if is_subscript and self:accept("else") then
    self:accept("=")
    return "else"
  elseif not self:at_statement() then
    return nil
  elseif is_subscript or token.text == "where" then
    self.at = self.at + 2
    return token.text
  elseif not self:at_new_line() then
    local text = "a function takes no keywords, and a reduction only where: write sum(x, AXIS)"
    error({ line = token.line, text = text })
  end
end

---@param whole Syntax a call or a subscript
---@param closing string
---@return Syntax
function Parser:arguments(whole, closing)
  while not self:accept(closing) do
    if #whole > 0 and not self:accept(",") then
      self:refuse(('"," or "%s"'):format(closing))
    end
    local keyword = self:keyword(closing == "]")
    whole[#whole + 1] = self:expression(0)
    whole[#whole].keyword = keyword
  end
  return whole
end

---@return Syntax
function Parser:operand()
  local token = self.tokens[self.at]
  local is_value = (token.kind == "name" or token.kind == "number") and not self:at_statement()
  if not is_value and not UNARY[token.text] and token.text ~= "(" then
    self:refuse("a value")
  elseif token.kind == "number" and not tonumber(token.text) then
    self:refuse("a number")
  end
  self.at = self.at + 1
  if UNARY[token.text] then
    return { kind = "operator", text = token.text, line = token.line, self:expression(UNARY_POWER) }
  elseif token.text == "(" then
    local inner = self:expression(0)
    if not self:accept(")") then
      self:refuse('")"')
    end
    return inner
  elseif token.kind == "name" and self:accept("(") then
    return self:arguments({ kind = "call", text = token.text, line = token.line }, ")")
  elseif token.kind == "name" and self:accept("[") then
    return self:arguments({ kind = "subscript", text = token.text, line = token.line }, "]")
  end
  return { kind = token.kind, text = token.text, line = token.line }
end

--- An expression whose operators all hold tighter than `power`.
---@param power integer
---@return Syntax
function Parser:expression(power)
  self.depth = self.depth + 1
  if self.depth > MAX_DEPTH then
    local text = ("it is nested deeper than the limit of %d"):format(MAX_DEPTH)
    error({ line = self.tokens[self.at].line, text = text })
  end
  local is_negation = self.tokens[self.at].text == "not"
  local left = self:operand()
  local token = self.tokens[self.at]
  while BINARY[token.text] and BINARY[token.text][1] > power do
    if is_negation and BINARY[token.text] == COMPARISON then
      local text = '"not" binds tighter than "%s": write not (a %s b), or (not a) %s b'
      error({ line = token.line, text = text:format(token.text, token.text, token.text) })
    end
    self.at = self.at + 1
    local right = self:expression(BINARY[token.text][2])
    left = { kind = "operator", text = token.text, line = token.line, left, right }
    token = self.tokens[self.at]
    if BINARY[token.text] == COMPARISON and BINARY[left.text] == COMPARISON then
      error({ line = token.line, text = "comparisons do not chain: write a < b and b < c" })
    end
  end
  self.depth = self.depth - 1
  return left
end

---@return Syntax
function Parser:whole_expression()
  self.depth = 0
  local value = self:expression(0)
  self:accept(";")
  if not self:at_boundary() then
    self:refuse("an operator")
  end
  return value
end

---@param complain Complain
---@return Statement
function Parser:statement(complain)
  local first = self.tokens[self.at]
  local statement = { line = first.line, name = self:at_statement() and first.text or nil }
  self.at = self.at + (statement.name and 2 or 0)
  local ok, outcome = pcall(self.whole_expression, self)
  if ok then
    statement.value = outcome
    return statement
  elseif type(outcome) ~= "table" then
    error(outcome, 0)
  end
  complain(outcome.line, "%s", outcome.text)
  while self.tokens[self.at].kind ~= "end" and not (self:at_statement() and self:at_new_line()) do
    self.at = self.at + 1
  end
  return statement
end

---@param text string
---@param complain Complain
---@return Statement[] statements at least one
function parse.statements(text, complain)
  if #text > MAX_BYTES then
    complain(1, "it has %d bytes, but the limit is %d", #text, MAX_BYTES)
    return { { line = 1 } }
  end
  local parser = setmetatable({ tokens = tokenize(text), at = 1, depth = 0 }, Parser)
  local statements = {}
  repeat
    statements[#statements + 1] = parser:statement(complain)
  until parser.tokens[parser.at].kind == "end"
  return statements
end

return parse
