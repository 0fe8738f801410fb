package builtin

func addNetworks(*table) {}
