package builtin

func addTimes(*table) {}
