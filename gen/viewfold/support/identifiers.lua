-- Which words may become C identifiers.

local tables = require("viewfold.support.tables")

local identifiers = {}

local MAX_LENGTH = 63

-- Keywords of C23 and C++20, and lowercase macros and types of the standard headers and compilers.
local RESERVED = tables.set([[
  alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
  char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
  constinit continue decltype default delete do double dynamic_cast else enum explicit export extern
  false float for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr
  operator or or_eq private protected public register reinterpret_cast requires restrict return
  short signed sizeof static static_assert static_cast struct switch template this thread_local
  throw true try typedef typeid typename typeof typeof_unqual union unsigned using virtual void
  volatile wchar_t while xor xor_eq
  complex imaginary errno noreturn stdin stdout stderr linux unix i386 math_errhandling
  size_t ptrdiff_t max_align_t intptr_t uintptr_t NULL NAN INFINITY EOF FILE I
  BUFSIZ SIZE_MAX HUGE_VAL M_E M_PI M_LN2 M_SQRT2
]])

local RESERVED_PATTERNS = { "__", "^_[A-Z]", "^u?int%d+_t$", "^U?INT%d+_M[AI][XN]$" }

--- Why a word is not an identifier; nil if it is one.
---@param word any
---@return string?
function identifiers.malformed(word)
  if type(word) ~= "string" or not word:find("^[A-Za-z_][A-Za-z0-9_]*$") then
    return "must be made of ASCII letters, digits and _, with no digit first"
  end
  return #word > MAX_LENGTH and ("must be at most %d characters long"):format(MAX_LENGTH) or nil
end

--- A message if C, C++ or their standard headers reserve this identifier; otherwise nil.
---@param word string
---@return string?
function identifiers.reserved(word)
  local taken = RESERVED[word]
  for _, pattern in ipairs(RESERVED_PATTERNS) do
    taken = taken or word:find(pattern) ~= nil
  end
  return taken and "is reserved in C or C++" or nil
end

--- A message if the identifier has the runtime's prefix; otherwise nil.
---@param word string
---@return string?
function identifiers.of_runtime(word)
  return word:find("^[Vv][Ff]_") and "starts with vf_, which the runtime reserves" or nil
end

--- Why a word cannot name a parameter or a result; nil if it can.
---@param word any
---@return string?
function identifiers.unusable(word)
  return identifiers.malformed(word) or identifiers.reserved(word) or identifiers.of_runtime(word)
end

--- Any text as a part of an identifier.
---@param text string
---@return string
function identifiers.from_text(text)
  return (text:gsub("[^A-Za-z0-9]+", "_"):gsub("^_", ""):gsub("_$", ""))
end

return identifiers
