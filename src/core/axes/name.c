#include "core/axes/name.h"

#include "core/error.h"

static bool is_letter(unsigned char c) {
  return c == '_' || c >= 0x80 || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

vf_status vf_check_name(const char *name, size_t length) {
  if (length > VF_MAX_NAME_BYTES)
    return vf_error(VF_ERR_NAME, "the name \"%.32s...\" has %zu bytes, but the limit is %d", name,
                    length, VF_MAX_NAME_BYTES);
  bool valid = length > 0;
  for (size_t i = 0; i < length; i++)
    valid &= is_letter((unsigned char)name[i]) || (i > 0 && name[i] >= '0' && name[i] <= '9');
  if (valid) return VF_OK;
  return vf_error(VF_ERR_NAME,
                  "\"%.*s\" is not a name: use letters, digits and _, with no digit first",
                  (int)length, name);
}
