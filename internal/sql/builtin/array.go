package builtin

func addArrays(*table) {}
