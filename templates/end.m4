m4_define(<|vfm_last_diversion|>, m4_divnum)m4_divert(0)m4_undivert
vfm_last_diversion
