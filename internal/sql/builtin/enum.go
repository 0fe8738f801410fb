package builtin

func addEnums(*table) {}
