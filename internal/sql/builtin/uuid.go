package builtin

func addUUIDs(*table) {}
