package builtin

func addOrderedSets(*table) {}
