package builtin

func addDefinitions(t *table) { addComments(t) }
