module { prefix = "vf" }
