package builtin

func addJSON(*table) {}
