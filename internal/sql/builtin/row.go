package builtin

func addRows(*table) {}
