package toast

import (
	"context"

	"github.com/barge/barge/pgerr"
)

// Each of these is a placeholder.

func (s *store) Vacuum(context.Context) error { return pgerr.Unsupported("placeholder") }
