-- A view that only a back end can give.
module { prefix = "probe" }

view "bytes" {
  doc = "The bytes of a tensor's buffer, from one of them on.",
  params = { { "int first = 0", min = 0 } },
  geometry = false,
}
