package builtin

func addExtensions(*table) {}
