package barge

import (
	"context"

	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/session"
	"github.com/barge/barge/internal/work"
)

// Check verifies the data directory dir, which must not be open: its checksums, its structures,
// and the agreement of tables with their indexes, maps and large values. It changes nothing there,
// even if the database needs recovery. Give it the access methods that [Open] would need.
//
// The result is nil, or joins one *pgerr.Error for each finding as [errors.Join] does. Damage has
// the code XX001 and comes first. Any other code says why something could not be checked.
func Check(ctx context.Context, dir string, opts ...Option) (err error) {
	defer work.Recover(&err)
	o := options{}.with(opts)
	settings, err := o.config()
	if err != nil {
		return err
	}
	source := engine.Options{Dir: dir, MemoryLimit: settings.MemoryLimit(), Methods: o.methods, Logger: o.logger}
	return engine.CheckDirectory(ctx, source, session.Evaluator(settings))
}
