package builtin

func addWindows(*table) {}
