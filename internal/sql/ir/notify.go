package ir

// Listen subscribes the session to a channel.
type Listen struct{ Channel string }

// Command returns "LISTEN".
func (*Listen) Command() string { return "LISTEN" }

// Unlisten leaves a channel, or all of them if Channel is empty.
type Unlisten struct{ Channel string }

// Command returns "UNLISTEN".
func (*Unlisten) Command() string { return "UNLISTEN" }

// Notify sends a message to those who listen on a channel.
type Notify struct{ Channel, Payload string }

// Command returns "NOTIFY".
func (*Notify) Command() string { return "NOTIFY" }
