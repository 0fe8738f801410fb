// Package sealed keeps other modules from implementing a public interface, so that it can gain
// methods without breaking them. They can still wrap a value by embedding the interface.
package sealed

// Interface is embedded in the interfaces that only Barge implements.
type Interface interface{ sealed() }

// Mark is embedded in their implementations. It takes no room as the first field.
type Mark struct{}

func (Mark) sealed() {}
