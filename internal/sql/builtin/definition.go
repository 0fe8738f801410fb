package builtin

func addDefinitions(*table) {}
